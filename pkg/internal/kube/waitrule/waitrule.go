// Package waitrule reads the rules of waitFor, in the syntax of `kubectl wait --for`, and tests objects against them.
// It talks to no cluster.
package waitrule

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"k8s.io/client-go/util/jsonpath"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// longestFor bounds the work of the JSONPath parser, which recurses.
const longestFor = 1000

// Type is one of the four forms of `for`.
type Type int

// The forms.
const (
	Create Type = iota
	Delete
	Condition
	JSONPath
)

// Rule is an entry of waitFor whose syntax has been checked.
type Rule struct {
	spec.WaitRule
	Type Type
	// subject is the type of the condition, or the JSONPath. value is empty if any value of the path will do.
	subject, value string
}

var (
	kindPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*(\.[A-Za-z0-9-]+)*$`)
	// assignment finds the first = that is no part of a filter's ==, !=, <= or >=.
	assignment = regexp.MustCompile(`^(.*?[^=!<>])=([^=].*)?$`)
)

// Parse checks a rule. The error says what is wrong and what to write instead, and leaves the position to the caller.
func Parse(written spec.WaitRule) (Rule, error) {
	rule := Rule{WaitRule: written}
	if !kindPattern.MatchString(written.Kind) {
		return rule, fmt.Errorf("kind must be such as Certificate or Certificate.cert-manager.io, not %q", written.Kind)
	}
	if _, err := path.Match(written.Name, ""); err != nil || strings.ContainsAny(written.Name, "/%") ||
		written.Name == "." || written.Name == ".." {
		return rule, fmt.Errorf("name must be an object's name or a pattern such as db-*, not %q", written.Name)
	}
	if len(written.For) > longestFor {
		return rule, fmt.Errorf("for is longer than %d bytes", longestFor)
	}
	var err error
	form, argument, given := strings.Cut(written.For, "=")
	switch {
	case strings.EqualFold(written.For, "create"):
		rule.Type = Create
	case strings.EqualFold(written.For, "delete"):
		rule.Type = Delete
	case given && form == "condition":
		rule.Type = Condition
		rule.subject, rule.value, err = parseCondition(argument)
	case given && form == "jsonpath":
		rule.Type = JSONPath
		rule.subject, rule.value, err = parseJSONPath(argument)
	default:
		err = errors.New("write create, delete, condition=TYPE, condition=TYPE=STATUS, jsonpath={PATH} or jsonpath={PATH}=VALUE")
	}
	if err != nil {
		return rule, fmt.Errorf("for: %q is not understood: %w", written.For, err)
	}
	return rule, nil
}

func parseCondition(argument string) (name, status string, err error) {
	name, status, given := strings.Cut(argument, "=")
	if name == "" || given && status == "" || strings.ContainsAny(name, " \t\r\n") || status != strings.TrimSpace(status) {
		return "", "", errors.New("write condition=Ready or condition=Ready=False, with no spaces")
	}
	return name, cmp.Or(status, "True"), nil
}

func parseJSONPath(argument string) (expression, value string, err error) {
	expression = argument
	if parts := assignment.FindStringSubmatch(argument); parts != nil {
		expression = parts[1]
		value = strings.TrimSpace(strings.Trim(parts[2], `'"`))
		if value == "" {
			return "", "", errors.New("give a value after the =, or leave the = out to wait for any value")
		}
	}
	// In kubectl's examples the quotes are the shell's, and people copy them.
	expression = strings.Trim(expression, `'"`)
	if strings.HasPrefix(expression, "{") && strings.HasSuffix(expression, "}") {
		expression = expression[1 : len(expression)-1]
	}
	expression = strings.TrimPrefix(expression, ".")
	if expression == "" || strings.ContainsAny(expression, "{}") {
		return "", "", errors.New("write one path, as in jsonpath={.status.phase}=Running")
	}
	expression = "{." + expression + "}"
	_, err = compile(expression)
	return expression, value, err
}

// compile is called for each use, because a JSONPath keeps state while it searches.
func compile(expression string) (*jsonpath.JSONPath, error) {
	compiled := jsonpath.New("waitFor").AllowMissingKeys(true)
	return compiled, compiled.Parse(expression)
}

// String gives the rule as it would be written in a file.
func (r Rule) String() string {
	if r.Name == "" {
		return fmt.Sprintf("{kind: %s, for: %s}", r.Kind, r.For)
	}
	return fmt.Sprintf("{kind: %s, name: %s, for: %s}", r.Kind, r.Name, r.For)
}

// Exact reports whether the rule names one object, which the chart then need not render.
func (r Rule) Exact() bool { return r.Name != "" && !strings.ContainsAny(r.Name, `*?[\`) }

// MatchesKind reports whether the rule is about a kind. Case does not count, and a rule with no group fits all groups.
func (r Rule) MatchesKind(group, kind string) bool {
	wantedKind, wantedGroup, qualified := strings.Cut(r.Kind, ".")
	return strings.EqualFold(wantedKind, kind) && (!qualified || strings.EqualFold(wantedGroup, group))
}

// Matches reports whether the rule is about an object.
func (r Rule) Matches(group, kind, name string) bool {
	named, _ := path.Match(cmp.Or(r.Name, "*"), name)
	return named && r.MatchesKind(group, kind)
}
