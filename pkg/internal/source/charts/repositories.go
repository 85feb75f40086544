package charts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const ociScheme = "oci://"

// access is all that is needed to talk to a repository or registry.
type access struct {
	// URL holds no user name or password, and starts with oci:// for a registry.
	URL             string
	Username        string
	Password        string
	TLS             download.TLS
	PassCredentials bool
	PlainHTTP       bool
	RegistryConfig  string
}

func (a access) isOCI() bool { return strings.HasPrefix(a.URL, ociScheme) }

func isWeb(scheme string) bool { return scheme == "http" || scheme == "https" }

// Declare makes a release file's repositories known to the charts of every other file,
// as `helm repo add` would. A file's own come first.
func (r *Resolver) Declare(repositories []spec.Repository) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.declared = InDeclaredOrder(slices.Concat(r.declared, repositories))
}

// InDeclaredOrder sorts repositories by their file, and drops repeats. Files may load in any order, and the run must not depend on it.
func InDeclaredOrder(repositories []spec.Repository) []spec.Repository {
	distinct := []spec.Repository{}
	for _, repository := range repositories {
		if !slices.Contains(distinct, repository) {
			distinct = append(distinct, repository)
		}
	}
	slices.SortStableFunc(distinct, func(a, b spec.Repository) int { return cmp.Compare(a.Source.File, b.Source.File) })
	return distinct
}

// declaredFor returns the repositories that a chart may come from, with those of its own file last.
func (r *Resolver) declaredFor(ref spec.ChartRef) []spec.Repository {
	if ref.Declared != nil {
		return slices.Concat(ref.Declared, ref.Repositories)
	}
	return slices.Concat(r.Declared(), ref.Repositories)
}

// Declared returns the repositories of all release files.
func (r *Resolver) Declared() []spec.Repository {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.declared)
}

// lastNamed finds a repository as helmfile does: a later declaration replaces an earlier one.
func lastNamed(repositories []spec.Repository, name string) (spec.Repository, bool) {
	for _, repository := range slices.Backward(repositories) {
		if repository.Name == name {
			return repository, true
		}
	}
	return spec.Repository{}, false
}

func (r *Resolver) repositoryNamed(ref spec.ChartRef, name string) (spec.Repository, error) {
	declared := r.declaredFor(ref)
	repository, ok := lastNamed(declared, name)
	if ok && repository.Managed != "" {
		r.Log.Warn(fmt.Sprintf("%s: `managed` has no effect: log in to repository %s before the run, or give it credentials.",
			repository.Source, name))
	}
	if ok && repository.URL != "" {
		return repository, nil
	}
	config := r.helmConfig.load()
	if added, ok := lastNamed(config.added, name); ok {
		return added, nil
	}
	if ok {
		return repository, fmt.Errorf("%s: repository %s has no url", repository.Source, name)
	}
	var names []string
	for _, known := range slices.Concat(declared, config.added) {
		names = append(names, known.Name)
	}
	hint := ""
	if len(names) > 0 {
		hint = " (known: " + strings.Join(nearestNames(names, name), ", ") + ")"
	}
	return repository, errors.Join(fmt.Errorf("there is no repository %q%s, nor such a folder; add it under `repositories`", name, hint),
		config.addedErr)
}

// repositoryFor returns the repository whose settings apply to a URL, or else a bare one.
// A registry's login holds for its whole host, and that of any other repository below its URL.
func (r *Resolver) repositoryFor(ref spec.ChartRef, address string) spec.Repository {
	best := spec.Repository{URL: address}
	longest := 0
	for _, candidate := range slices.Concat(r.helmConfig.load().added, r.declaredFor(ref)) {
		home, _, _ := strings.Cut(publicURL(candidate), "?")
		home = strings.TrimSuffix(home, "/") + "/"
		length := 0
		switch {
		case strings.HasPrefix(address+"/", home):
			length = len(home)
		case strings.HasPrefix(home, ociScheme) && strings.HasPrefix(address, ociScheme+registryHost(home)+"/"):
			length = 1
		}
		if length > 0 && length >= longest {
			best = candidate
			longest = length
		}
	}
	return best
}

func registryHost(address string) string {
	host, _, _ := strings.Cut(strings.TrimPrefix(address, ociScheme), "/")
	return host
}

// publicURL gives a repository's URL with its scheme and without a user name or password.
func publicURL(repository spec.Repository) string {
	address, _ := splitUser(repository.URL)
	if !repository.OCI {
		return address
	}
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	return ociScheme + strings.TrimSuffix(address, "/")
}

// splitUser leaves the URLs of plugins alone, where a user may be part of the address, as in git@host.
func splitUser(address string) (string, *url.Userinfo) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil || !isWeb(parsed.Scheme) {
		return address, nil
	}
	user := parsed.User
	parsed.User = nil
	return parsed.String(), user
}

// accessTo reads a repository's credentials, which is put off until a chart needs them.
func (r *Resolver) accessTo(ctx context.Context, repository spec.Repository, ref spec.ChartRef) (access, error) {
	a := access{
		URL: publicURL(repository), PassCredentials: repository.PassCredentials, RegistryConfig: repository.RegistryConfig,
		PlainHTTP: repository.PlainHTTP || ref.PlainHTTP,
		TLS: download.TLS{
			CAFile: repository.CAFile, CertFile: repository.CertFile, KeyFile: repository.KeyFile,
			SkipVerify: repository.SkipTLSVerify || ref.InsecureSkipTLSVerify,
		},
	}
	parsed, err := url.Parse(a.URL)
	if err != nil {
		return a, fmt.Errorf("%q is not a valid URL; a password in it must be percent-encoded", a.URL)
	}
	if parsed.Scheme == "" {
		return a, fmt.Errorf("%q is not the URL of a repository; it needs a scheme such as https://, or `oci: true`", a.URL)
	}
	if isWeb(parsed.Scheme) {
		// Settings that do not affect the request are cleared, so that releases can share it.
		a.PlainHTTP = false
		a.RegistryConfig = ""
		if parsed.RawQuery == "" {
			a.URL = strings.TrimSuffix(a.URL, "/")
		}
	}
	if a.TLS.CertFile != "" {
		a.TLS.CertHost = parsed.Host
	}
	_, user := splitUser(repository.URL)
	password, _ := user.Password()
	var nameErr, passwordErr error
	a.Username, nameErr = r.Secret(ctx, cmp.Or(repository.Username, variable(repository, "USERNAME"), user.Username()), ref.Dir)
	a.Password, passwordErr = r.Secret(ctx, cmp.Or(repository.Password, variable(repository, "PASSWORD"), password), ref.Dir)
	if err := errors.Join(nameErr, passwordErr); err != nil {
		return a, fmt.Errorf("%s: credentials of repository %s: %w", repository.Source, repository.Name, err)
	}
	// A user name without a password is a token.
	if secret := cmp.Or(a.Password, a.Username); secret != "" {
		r.Mask(secret)
	}
	return a, nil
}

// variable reads, for the repository my-shop, MY_SHOP_USERNAME or MY_SHOP_PASSWORD.
func variable(repository spec.Repository, suffix string) string {
	if repository.Name == "" {
		return ""
	}
	return os.Getenv(strings.ToUpper(strings.ReplaceAll(repository.Name, "-", "_")) + "_" + suffix)
}

func describeRepository(repository spec.Repository, err error) error {
	return download.RedactError(fmt.Errorf("%s: repository %s: %w", repository.Source, repository.Name, err))
}
