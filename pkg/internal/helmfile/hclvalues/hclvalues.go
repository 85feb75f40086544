// Package hclvalues evaluates state values that are written in HCL. It does no I/O.
package hclvalues

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

// The names by which an expression reaches the values of all files, and the locals of its own.
const (
	valuesRoot = "hv"
	localsRoot = "local"
)

// secretMark is put on the values of an encrypted file. cty hands it on to whatever is computed from them.
type secretMark struct{}

// variable is a name under hv or local.
type variable struct {
	root, name string
	// definitions are merged in order.
	definitions []definition

	started, done bool
	value         cty.Value
}

func (v *variable) String() string { return v.root + "." + v.name }

type definition struct {
	*hcl.Attribute
	file *file
}

// evaluation works out each variable once, after those that it refers to.
type evaluation struct {
	values map[string]*variable
	// active holds the variables that are being worked out, outermost first.
	active    []*variable
	budget    budget
	work      work
	functions map[string]function.Function
}

// Evaluate returns the values of the files together. As in helmfile, numbers are float64.
// mask is told of each value that comes from a file marked Secret, directly or not.
func Evaluate(texts []*textfile.Text, mask func(secret string)) (map[string]any, error) {
	e := &evaluation{values: map[string]*variable{}}
	e.functions = e.work.functions()
	var variables []*variable
	for _, text := range texts {
		f, err := parse(text, e.values, &e.work)
		if err != nil {
			return nil, err
		}
		variables = append(variables, byName(f.locals)...)
	}
	table := make(map[string]any, len(e.values))
	for _, v := range append(variables, byName(e.values)...) {
		if err := e.resolve(v); err != nil {
			return nil, err
		}
		if v.root == valuesRoot {
			table[v.name] = toGo(v.value, false, mask)
		}
	}
	return table, nil
}

func byName(variables map[string]*variable) []*variable {
	return slices.SortedFunc(maps.Values(variables), func(a, b *variable) int { return strings.Compare(a.name, b.name) })
}

func (e *evaluation) resolve(v *variable) error {
	first := v.definitions[0]
	switch {
	case v.done:
		return nil
	case v.started:
		var names []string
		for _, other := range e.active[slices.Index(e.active, v):] {
			names = append(names, other.String())
		}
		return first.file.errorAt(first.Range, "these refer to each other in a cycle: %s -> %s", strings.Join(names, " -> "), v)
	}
	v.started = true
	e.active = append(e.active, v)
	for i, d := range v.definitions {
		value, err := e.evaluate(v, d)
		if err != nil {
			return err
		}
		if i > 0 {
			value = merge(v.value, value)
		}
		v.value = value
	}
	v.done = true
	e.active = e.active[:len(e.active)-1]
	return nil
}

func (e *evaluation) evaluate(v *variable, d definition) (cty.Value, error) {
	reached := map[string]map[string]cty.Value{valuesRoot: {}, localsRoot: {}}
	for _, reference := range d.Expr.Variables() {
		others, err := e.lookUp(v, d.file, reference)
		if err != nil {
			return cty.NilVal, d.file.errorAt(reference.SourceRange(), "%s: %w", v, err)
		}
		for _, other := range others {
			if err := e.resolve(other); err != nil {
				return cty.NilVal, err
			}
			reached[other.root][other.name] = other.value
		}
	}
	variables := map[string]cty.Value{valuesRoot: cty.ObjectVal(reached[valuesRoot]), localsRoot: cty.ObjectVal(reached[localsRoot])}
	value, problems := cty.NilVal, hcl.Diagnostics(nil)
	if !e.work.exhausted() {
		value, problems = d.Expr.Value(&hcl.EvalContext{Variables: variables, Functions: e.functions})
	}
	// try and can swallow the problem.
	if e.work.exhausted() {
		return cty.NilVal, d.file.errorAt(d.Range, "%s: %w", v, errTooMuchWork)
	}
	if problems.HasErrors() {
		return cty.NilVal, d.file.explain(v.String(), problems, cty.ObjectVal(variables).ContainsMarked())
	}
	if err := e.budget.spend(value, 0); err != nil {
		return cty.NilVal, d.file.errorAt(d.Range, "%s: %w", v, err)
	}
	if d.file.text.Secret {
		value = markLeaves(value)
	}
	return value, nil
}

// lookUp finds what a reference in a definition of from names.
func (e *evaluation) lookUp(from *variable, f *file, reference hcl.Traversal) ([]*variable, error) {
	root := reference.RootName()
	var step hcl.TraverseAttr
	if len(reference) > 1 {
		step, _ = reference[1].(hcl.TraverseAttr)
	}
	switch {
	// A value may take all the locals at once, or pick one by a computed name.
	case step.Name == "" && root == localsRoot && from.root == valuesRoot:
		return byName(f.locals), nil
	case step.Name == "" || root != valuesRoot && root != localsRoot:
		return nil, fmt.Errorf("%s is no reference; write hv.NAME or local.NAME, and put text in double quotes", root)
	case root == valuesRoot && from.root == localsRoot:
		return nil, fmt.Errorf("a local cannot use hv.%s; move it into `values`", step.Name)
	case root == valuesRoot && e.values[step.Name] != nil:
		return []*variable{e.values[step.Name]}, nil
	case root == valuesRoot:
		return nil, fmt.Errorf("no HCL file of this list sets hv.%s", step.Name)
	case f.locals[step.Name] == nil:
		return nil, fmt.Errorf("this file does not set local.%s; to share a value between files, put it in `values`", step.Name)
	}
	return []*variable{f.locals[step.Name]}, nil
}
