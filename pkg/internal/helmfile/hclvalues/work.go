package hclvalues

import (
	"errors"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// HCL evaluates an expression to its end, however long that takes. So the work is counted on the way,
// in units of one value that is handed to a loop, a function or a template.
const (
	maxWork      = 10_000_000
	workPerRound = 20
	bytesPerUnit = 8
	// maxExponent is beyond that of any float64. Spelling a number takes time in proportion to it.
	maxExponent = 2000
)

var errTooMuchWork = errors.New("the expressions go past the limit of 500,000 rounds of `for`, " +
	"or of 10,000,000 values handled on the way; repeat less")

// work is a float so that no product overflows.
type work struct{ done float64 }

func (w *work) exhausted() bool { return w.done > maxWork }

// handle counts a value, and stops at the limit.
func (w *work) handle(marked cty.Value) {
	value, _ := marked.Unmark()
	w.done++
	switch {
	case w.exhausted(), !value.IsKnown(), value.IsNull():
	case value.Type() == cty.String:
		w.done += float64(len(value.AsString())) / bytesPerUnit
	case value.Type() == cty.Number:
		if exponent := value.AsBigFloat().MantExp(nil); max(exponent, -exponent) > maxExponent {
			w.done += maxWork
		}
	case value.CanIterateElements():
		for _, item := range value.Elements() {
			w.handle(item)
			if w.exhausted() {
				return
			}
		}
	}
}

// counted is an expression whose value counts as work. The parentheses let HCL walk to what is inside.
type counted struct {
	*hclsyntax.ParenthesesExpr
	work *work
	// perItem is the work that each item of the value will cause.
	perItem float64
}

func (c counted) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if !c.work.exhausted() {
		value, problems := c.Expression.Value(ctx)
		c.work.handle(value)
		c.work.done += c.perItem * lengthOf(value)
		if !c.work.exhausted() {
			return value, problems
		}
	}
	return cty.DynamicVal, hcl.Diagnostics{{Severity: hcl.DiagError, Summary: errTooMuchWork.Error()}}
}

// watch changes an expression so that it counts its work.
func (w *work) watch(root hclsyntax.Node) {
	count := func(inner *hclsyntax.Expression, perItem float64) {
		*inner = counted{&hclsyntax.ParenthesesExpr{Expression: *inner, SrcRange: (*inner).Range()}, w, perItem}
	}
	// The function finds no problems.
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			w.handle(e.Val) // a number such as 1e99999999 is too much by itself
		case *hclsyntax.ForExpr:
			count(&e.CollExpr, workPerRound)
			count(&e.ValExpr, 0)
		case *hclsyntax.FunctionCallExpr:
			for i := range e.Args {
				count(&e.Args[i], 0)
			}
		case *hclsyntax.TemplateExpr:
			for i, part := range e.Parts {
				if _, literal := part.(*hclsyntax.LiteralValueExpr); !literal {
					count(&e.Parts[i], 0)
				}
			}
		}
		return nil
	})
}

// growth foretells the work of the functions that can make much of small arguments.
var growth = map[string]func(args []cty.Value) float64{
	"setproduct": func(args []cty.Value) float64 {
		product := float64(workPerRound)
		for _, arg := range args {
			product *= lengthOf(arg)
		}
		return product
	},
	"distinct": func(args []cty.Value) float64 { return lengthOf(args[0]) * lengthOf(args[0]) / 10 },
	"indent":   func(args []cty.Value) float64 { return numberOf(args[0]) * linesOf(args[1]) / bytesPerUnit },
	"join": func(args []cty.Value) float64 {
		return float64(len(textOf(args[0]))) * totalLength(args[1:]) / bytesPerUnit
	},
	"format":     formatWork,
	"formatlist": func(args []cty.Value) float64 { return formatWork(args) * max(1, totalLength(args[1:])) },
}

var (
	formatVerb = regexp.MustCompile(`%[^%a-zA-Z]*[%a-zA-Z]`)
	digits     = regexp.MustCompile(`\d+`)
)

// formatWork takes each verb to print the longest text among the arguments, padded to its width.
func formatWork(args []cty.Value) float64 {
	longest := 0
	for _, arg := range args[1:] {
		longest = max(longest, len(textOf(arg)))
	}
	size := float64(len(textOf(args[0])))
	for _, verb := range formatVerb.FindAllString(textOf(args[0]), -1) {
		size += float64(longest)
		for _, number := range digits.FindAllString(verb, -1) {
			width, _ := strconv.ParseFloat(number, 64) // too large a number gives infinity
			size += width
		}
	}
	return size / bytesPerUnit
}

// functions returns the functions of a file, of which those that grow their arguments are refused before they begin.
func (w *work) functions() map[string]function.Function {
	all := maps.Clone(functions)
	for name, foretell := range growth {
		inner := functions[name]
		spec := &function.Spec{Type: function.StaticReturnType(cty.DynamicPseudoType)}
		for _, parameter := range inner.Params() {
			spec.Params = append(spec.Params, takingAnything(parameter))
		}
		if rest := inner.VarParam(); rest != nil {
			spec.VarParam = new(takingAnything(*rest))
		}
		spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			w.done += foretell(args)
			if w.exhausted() {
				return cty.NilVal, errTooMuchWork
			}
			return inner.Call(args)
		}
		all[name] = function.New(spec)
	}
	return all
}

// takingAnything leaves marks, nulls and unknown values to the function that is wrapped.
func takingAnything(parameter function.Parameter) function.Parameter {
	parameter.AllowMarked = true
	parameter.AllowNull = true
	parameter.AllowUnknown = true
	parameter.AllowDynamicType = true
	return parameter
}

// concrete returns a value without its marks, and whether it has content.
func concrete(marked cty.Value) (cty.Value, bool) {
	value, _ := marked.Unmark()
	return value, value.IsKnown() && !value.IsNull()
}

func lengthOf(marked cty.Value) float64 {
	if value, ok := concrete(marked); ok && value.CanIterateElements() {
		return float64(value.LengthInt())
	}
	return 0
}

func totalLength(lists []cty.Value) (total float64) {
	for _, list := range lists {
		total += lengthOf(list)
	}
	return total
}

func textOf(marked cty.Value) string {
	if value, ok := concrete(marked); ok && value.Type() == cty.String {
		return value.AsString()
	}
	return ""
}

func linesOf(text cty.Value) float64 { return float64(1 + strings.Count(textOf(text), "\n")) }

func numberOf(marked cty.Value) float64 {
	if value, ok := concrete(marked); ok && value.Type() == cty.Number {
		return max(0, toFloat(value))
	}
	return 0
}
