package values

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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

func (s Set) apply(table map[string]any, files *textfile.Reader) error {
	var err error
	switch s.Kind {
	case SetJSON:
		err = applyJSON(s.Argument, table)
	case SetTyped:
		err = strvals.ParseInto(s.Argument, table)
	case SetString:
		err = strvals.ParseIntoString(s.Argument, table)
	case SetFile:
		err = strvals.ParseIntoFile(s.Argument, table, func(path []rune) (any, error) {
			content, err := files.ReadBytes(string(path))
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

// applyJSON takes key=JSON, or a whole JSON object as Helm 4 does.
func applyJSON(argument string, table map[string]any) error {
	if !strings.HasPrefix(strings.TrimSpace(argument), "{") {
		return strvals.ParseJSON(argument, table)
	}
	var object map[string]any
	err := json.Unmarshal([]byte(argument), &object)
	maps.Copy(table, Replace.Merge(table, object))
	return err
}

// Layer is one file or inline map of a release's values.
type Layer struct {
	Table map[string]any
	// Node is what Table was read from. It is zero for an empty file.
	Node Node
	// Secret is set if Table came from a secret source.
	Secret bool
	// Documents holds each document by itself, if Table was merged from several.
	Documents []Layer
}

// Stack is everything that makes up a release's values, weakest first.
type Stack struct {
	Layers []Layer
	Sets   []Set
	// Files reads the files of SetFile.
	Files *textfile.Reader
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
		errs = append(errs, set.apply(table, s.Files))
	}
	return table, errors.Join(errs...)
}

func (s Stack) orderedSets() []Set {
	return slices.SortedStableFunc(slices.Values(s.Sets), func(a, b Set) int { return cmp.Compare(a.Kind, b.Kind) })
}
