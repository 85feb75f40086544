package spec

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/phrase"
)

// Stages holds the state of each environment of a run. Those of one stage run side by side, after the stage before.
type Stages [][]*State

// States lists the states of all stages, in order.
func (s Stages) States() []*State { return slices.Concat(s...) }

// String names the environments as -e would, such as "staging,eu+us".
func (s Stages) String() string {
	names := make([][]string, len(s))
	for i, stage := range s {
		for _, state := range stage {
			names[i] = append(names[i], state.Environment)
		}
	}
	return JoinStages(names)
}

// JoinStages is the reverse of ParseStages.
func JoinStages(names [][]string) string {
	stages := make([]string, len(names))
	for i, stage := range names {
		stages[i] = strings.Join(stage, "+")
	}
	return strings.Join(stages, ",")
}

// ErrNoEnvironment is the error of a pattern that stands for nothing.
var ErrNoEnvironment = errors.New("matches no environment")

const patternSigns = "*?["

// MayBeStages reports whether the argument of -e is more than a name, unless an environment is called so.
func MayBeStages(text string) bool { return strings.ContainsAny(text, ",+"+patternSigns) }

// FirstPlainName returns the first part of the argument of -e that is no pattern, or "".
func FirstPlainName(text string) string {
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '+' }) {
		if !MayBeStages(name) {
			return strings.TrimSpace(name)
		}
	}
	return ""
}

// ParseStages reads the argument of -e: a comma means "then", a plus "side by side", and a pattern the defined names that match.
// A text that is itself a defined name is not split.
func ParseStages(text string, defined []string) ([][]string, error) {
	var stages [][]string
	named := map[string]bool{}
	for _, part := range splitUnlessDefined(text, ",", defined) {
		var stage []string
		for _, term := range splitUnlessDefined(part, "+", defined) {
			names, err := environmentsOf(term, defined)
			if err != nil {
				return nil, err
			}
			stage = append(stage, names...)
		}
		for _, name := range stage {
			if named[name] {
				return nil, fmt.Errorf("the environment %s is named twice; give each one place in the list", name)
			}
			named[name] = true
		}
		stages = append(stages, stage)
	}
	return stages, nil
}

func splitUnlessDefined(text, separator string, defined []string) []string {
	if slices.Contains(defined, text) {
		return []string{text}
	}
	parts := strings.Split(text, separator)
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return parts
}

func environmentsOf(term string, defined []string) ([]string, error) {
	if term == "" {
		return nil, fmt.Errorf("a name is missing; write the list as in %q", "staging,eu+us")
	}
	if slices.Contains(defined, term) || !strings.ContainsAny(term, patternSigns) {
		return []string{term}, nil
	}
	var names []string
	for _, name := range defined {
		matches, err := path.Match(term, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", term, err)
		}
		if matches {
			names = append(names, name)
		}
	}
	switch {
	case len(defined) == 0:
		return nil, fmt.Errorf("%s %w, as none is known", term, ErrNoEnvironment)
	case len(names) == 0:
		return nil, fmt.Errorf("%s %w; there are %s", term, ErrNoEnvironment, phrase.List(defined, 10))
	}
	return names, nil
}

// NameIn is how a release is named in a run of several environments.
func NameIn(environment, release string) string { return "[" + environment + "] " + release }
