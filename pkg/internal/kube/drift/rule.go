package drift

import (
	"errors"
	"fmt"
	glob "path"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// CheckRule returns an error for a rule that is malformed.
func CheckRule(rule spec.DriftRule) error {
	if rule == (spec.DriftRule{}) {
		return errors.New("the rule is empty and would ignore everything; give it a kind, a name or a path")
	}
	for _, pattern := range []string{rule.Kind, rule.Name} {
		if _, err := glob.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q is not a glob pattern such as web-*: %w", pattern, err)
		}
	}
	_, err := parsePath(rule.Path)
	return err
}

// Ignored reports whether a rule without a path exempts the whole object.
func Ignored(object manifest.Object, rules []spec.DriftRule) bool {
	return slices.ContainsFunc(rules, func(rule spec.DriftRule) bool { return rule.Path == "" && applies(rule, object) })
}

func applies(rule spec.DriftRule, object manifest.Object) bool {
	return matches(strings.ToLower(rule.Kind), strings.ToLower(object.Kind)) && matches(rule.Name, object.Name)
}

func matches(pattern, text string) bool {
	matched, _ := glob.Match(pattern, text) // CheckRule reports a bad pattern.
	return pattern == "" || matched
}

func ignoredPaths(object manifest.Object, rules []spec.DriftRule) []path {
	var paths []path
	for _, rule := range rules {
		parsed, err := parsePath(rule.Path)
		if err != nil || len(parsed) == 0 || !applies(rule, object) {
			continue
		}
		paths = append(paths, parsed)
		// These are two names for the same entries, and only data is seen in the cluster.
		if isSecret(object) && (parsed[0].text == "data" || parsed[0].text == "stringData") {
			paths = append(paths, slices.Concat(path{{text: "data"}}, parsed[1:]), slices.Concat(path{{text: "stringData"}}, parsed[1:]))
		}
	}
	return paths
}
