package values

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// SetKind is one of Helm's set flags. Helm applies them kind by kind, in this order.
type SetKind int

// The kinds stand for --set-json, --set, --set-string, --set-file and --set-literal.
const (
	SetJSON SetKind = iota
	SetTyped
	SetString
	SetFile
	SetLiteral
)

// Set is the argument of one set flag.
type Set struct {
	Kind     SetKind
	Argument string
	Source   spec.Position
	// Secret is set if the argument holds a value from a secret source.
	Secret bool
}

func (s Set) apply(table map[string]any) error {
	var err error
	switch s.Kind {
	case SetJSON:
		err = strvals.ParseJSON(s.Argument, table)
	case SetTyped:
		err = strvals.ParseInto(s.Argument, table)
	case SetString:
		err = strvals.ParseIntoString(s.Argument, table)
	case SetFile:
		err = strvals.ParseIntoFile(s.Argument, table, func(path []rune) (any, error) {
			content, err := textfile.ReadBytes(string(path))
			return string(content), err
		})
	case SetLiteral:
		err = strvals.ParseLiteralInto(s.Argument, table)
	}
	if err != nil {
		return fmt.Errorf("%s: cannot set this value: %w", s.Source, err)
	}
	return nil
}

// Layer is one file or inline map of a release's values.
type Layer struct {
	Table map[string]any
	// Node is what Table was read from. It is zero for an empty file.
	Node Node
	// Secret is set if Table came from a secret source.
	Secret bool
}

// Stack is everything that makes up a release's values, weakest first.
type Stack struct {
	Layers []Layer
	Sets   []Set
}

// Merge gives the values as Helm stores them, in a table that the caller owns.
func (s Stack) Merge() (map[string]any, error) {
	table := map[string]any{}
	for _, layer := range s.Layers {
		table = Replace.Merge(table, layer.Table)
	}
	table = Clone(table)
	var errs []error
	for _, set := range s.orderedSets() {
		errs = append(errs, set.apply(table))
	}
	return table, errors.Join(errs...)
}

func (s Stack) orderedSets() []Set {
	return slices.SortedStableFunc(slices.Values(s.Sets), func(a, b Set) int { return cmp.Compare(a.Kind, b.Kind) })
}
