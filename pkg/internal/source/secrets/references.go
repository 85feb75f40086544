package secrets

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/helmfile/vals/pkg/expansion"
	"github.com/mitchellh/copystructure"

	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Expand returns values with each reference resolved, and leaves its argument as it is.
// Relative paths in references start at dir.
func (s *Store) Expand(ctx context.Context, values map[string]any, dir string) (map[string]any, error) {
	if !s.Skip && hasText(values, Placeholder) {
		return nil, errPlaceholder
	}
	if !hasReference(values) {
		return values, nil
	}
	copied, err := copystructure.Copy(values)
	if err != nil {
		return nil, err
	}
	table, _ := copied.(map[string]any)
	if s.Skip {
		dropReferenceKeys(table)
	}
	var failure error
	expanded, err := s.expander(ctx, dir, &failure).InMap(table)
	return expanded, s.withAdvice(explain(failure, err))
}

// Fetch resolves the references in one string.
func (s *Store) Fetch(ctx context.Context, ref, dir string) (string, error) {
	var failure error
	text, err := s.expander(ctx, dir, &failure).InString(ref)
	return text, s.withAdvice(explain(failure, err))
}

// expander finds references as vals does. A lookup's own error is left in failure,
// because vals repeats the whole reference in its message, credentials included.
func (s *Store) expander(ctx context.Context, dir string, failure *error) *expansion.ExpandRegexMatch {
	return &expansion.ExpandRegexMatch{Target: expansion.DefaultRefRegexp, Lookup: func(ref string) (any, error) {
		value, err := s.lookup(ctx, withAbsolutePath(ref, dir))
		if err != nil {
			*failure = fmt.Errorf("cannot resolve ref+%s: %w", ref, err)
			return nil, err
		}
		if value == nil {
			return nil, nil
		}
		return copystructure.Copy(value)
	}}
}

func (s *Store) lookup(ctx context.Context, ref string) (any, error) {
	if s.Skip {
		return Placeholder, nil
	}
	if s.InContext != nil {
		ref = s.InContext(ref, spec.KubeContext(ctx))
	}
	return s.generationSince(spec.SecretsReadSince(ctx)).references.Do(ctx, ref, func() (any, error) {
		if s.Backend == nil {
			return nil, errNoBackend
		}
		value, err := interruptible(ctx, func() (any, error) { return s.Backend.Lookup(ref) })
		if err == nil {
			s.Masker.AddValues(value)
		}
		return value, err
	})
}

// quotedContent matches where the messages of vals and its YAML parser quote a secret.
var quotedContent = regexp.MustCompile("(?s)(cannot unmarshal !!\\w+) `.*`|(expected a map), got .*|(invalid map key): .*")

func explain(failure, err error) error {
	if failure != nil {
		err = failure
	}
	if err != nil && quotedContent.MatchString(err.Error()) {
		err = errors.New(quotedContent.ReplaceAllString(err.Error(), "$1$2$3"))
	}
	err = download.RedactError(err)
	if failure != nil && !errors.Is(failure, errNoBackend) {
		return unresolvedError{err}
	}
	return err
}

// unresolvedError is the failure of a lookup.
type unresolvedError struct{ error }

func (e unresolvedError) Unwrap() []error { return []error{e.error, spec.ErrUnresolvedReference} }

// withAbsolutePath makes the path of a reference to a local file absolute, as vals would start at the working directory.
func withAbsolutePath(ref, dir string) string {
	scheme, location, _ := strings.Cut(ref, "://")
	onDisk := scheme == "file" || scheme == "tfstate" || scheme == "sops" && !strings.Contains(location, "key_type=base64")
	if !onDisk || dir == "" || strings.HasPrefix(location, "/") || filepath.IsAbs(location) {
		return ref
	}
	// A plus sign would end the reference.
	folder := strings.ReplaceAll((&url.URL{Path: filepath.ToSlash(dir)}).EscapedPath(), "+", "%2B")
	return scheme + "://" + folder + "/" + location
}

func hasReference(value any) bool { return hasText(value, "ref+") }

func hasText(value any, text string) bool {
	switch v := value.(type) {
	case string:
		return strings.Contains(v, text)
	case map[string]any:
		return anyEntryHasText(v, text)
	case map[any]any:
		return anyEntryHasText(v, text)
	case []any:
		return anyItemHasText(v, text)
	case []string:
		return anyItemHasText(v, text)
	}
	return false
}

// anyEntryHasText looks at keys too: one that is a reference stands for the entries of the map that it names.
func anyEntryHasText[K comparable](table map[K]any, text string) bool {
	for key, item := range table {
		if hasText(key, text) || hasText(item, text) {
			return true
		}
	}
	return false
}

func anyItemHasText[T any](list []T, text string) bool {
	for _, item := range list {
		if hasText(item, text) {
			return true
		}
	}
	return false
}
