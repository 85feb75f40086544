package unused

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// Past these limits the analysis stops, and counts the values that it was following as read.
const (
	maxSteps       = 2_000_000
	maxDepth       = 50
	maxLiteralSize = 200
)

// value is the set of things that an expression may evaluate to. It is empty if the expression has nothing from the chart's dot.
type value []source

// source is a *place, or a literal that a template made with `dict` or `list`.
type source any

type literal struct {
	fields map[string]value
	// size counts the sources in it, at any depth.
	size int
}

func (v value) size() int {
	size := len(v)
	for _, s := range v {
		if made, ok := s.(*literal); ok {
			size += made.size
		}
	}
	return size
}

func (v value) field(name string) value {
	var result value
	for _, s := range v {
		switch s := s.(type) {
		case *place:
			if slices.Contains(valuesMethods, name) {
				s.markAllRead()
			}
			result = result.union(value{s.field(name)})
		case *literal:
			result = result.union(s.fields[name])
		}
	}
	return result
}

// valuesMethods are those of Helm's type for .Values.
var valuesMethods = []string{"AsMap", "PathValue", "Table", "YAML"}

func (v value) at(path []string) value {
	for _, name := range path {
		v = v.field(name)
	}
	return v
}

func (v value) union(other value) value {
	v = slices.Clip(v)
	for _, s := range other {
		if !slices.Contains(v, s) {
			v = append(v, s)
		}
	}
	return v
}

func (v value) markAllRead() {
	for _, s := range v {
		switch s := s.(type) {
		case *place:
			s.markAllRead()
		case *literal:
			for _, field := range s.fields {
				field.markAllRead()
			}
		}
	}
}

// key is the same for two values that stand for the same places.
func (v value) key() string {
	var text strings.Builder
	for _, s := range v {
		if made, ok := s.(*literal); ok {
			for _, name := range slices.Sorted(maps.Keys(made.fields)) {
				fmt.Fprintf(&text, "%q(%s)", name, made.fields[name].key())
			}
		} else {
			fmt.Fprintf(&text, "%p,", s)
		}
	}
	return text.String()
}

// analysis follows the dot and the variables through every branch of a chart's templates.
type analysis struct {
	entries []entry
	// defined holds every definition of each name, as any of them may win.
	defined map[string][]*parse.Tree
	// texts is what `tpl` may render, and tplContexts what it may be given as the dot.
	texts       []string
	parsedTexts map[string]*parse.Tree
	tplContexts map[*place]bool

	visited      map[call]bool
	steps, depth int
}

type call struct {
	tree *parse.Tree
	dot  string
}

// scope is one run of a template. Variables of one name are merged, and keep every value that they were set to.
type scope struct {
	*analysis
	variables map[string]value
}

func (a *analysis) run(tree *parse.Tree, dot value) {
	if a.depth >= maxDepth || a.steps > maxSteps {
		dot.markAllRead()
		return
	}
	if this := (call{tree, dot.key()}); !a.visited[this] {
		a.visited[this] = true
		a.depth++
		scope{a, map[string]value{"$": dot}}.walk(tree.Root, dot)
		a.depth--
	}
}

func (a *analysis) include(name string, dot value) {
	for _, tree := range a.defined[name] {
		a.run(tree, dot)
	}
}

func (s scope) walk(list *parse.ListNode, dot value) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		s.steps++
		switch n := node.(type) {
		case *parse.ActionNode:
			printed := s.pipeline(n.Pipe, dot)
			if len(n.Pipe.Decl) == 0 {
				printed.markAllRead()
			}
		case *parse.IfNode:
			s.pipeline(n.Pipe, dot)
			s.walk(n.List, dot)
			s.walk(n.ElseList, dot)
		case *parse.WithNode:
			s.walk(n.List, s.pipeline(n.Pipe, dot))
			s.walk(n.ElseList, dot)
		case *parse.RangeNode:
			s.commands(n.Pipe, dot).markAllRead()
			s.walk(n.List, nil)
			s.walk(n.ElseList, dot)
		case *parse.TemplateNode:
			s.include(n.Name, s.pipeline(n.Pipe, dot))
		}
	}
}

func (s scope) pipeline(pipe *parse.PipeNode, dot value) value {
	if pipe == nil {
		return nil
	}
	result := s.commands(pipe, dot)
	for _, variable := range pipe.Decl {
		// A loop may read the variable above this assignment.
		if pipe.IsAssign {
			result.markAllRead()
		}
		s.variables[variable.Ident[0]] = s.variables[variable.Ident[0]].union(result)
	}
	return result
}

func (v value) withoutContexts() value {
	return slices.DeleteFunc(slices.Clone(v), func(s source) bool { p, ok := s.(*place); return ok && p.isContext })
}

// argument is an expression, and what it stands for. The node is nil for what comes through a pipe.
type argument struct {
	node parse.Node
	value
}

func (a argument) text() (string, bool) {
	text, ok := a.node.(*parse.StringNode)
	if !ok {
		return "", false
	}
	return text.Text, true
}

func (s scope) commands(pipe *parse.PipeNode, dot value) (result value) {
	for i, command := range pipe.Cmds {
		var arguments []argument
		for _, node := range command.Args[1:] {
			arguments = append(arguments, argument{node, s.operand(node, dot)})
		}
		if i > 0 {
			arguments = append(arguments, argument{value: result})
		}
		if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
			result = s.call(function.Ident, arguments)
		} else {
			// With arguments it is a method, such as .Files.Get.
			joined(arguments).markAllRead()
			result = s.operand(command.Args[0], dot)
		}
	}
	return result
}

func (s scope) operand(node parse.Node, dot value) value {
	switch n := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return dot.at(n.Ident)
	case *parse.VariableNode:
		return s.variables[n.Ident[0]].at(n.Ident[1:])
	case *parse.ChainNode:
		return s.operand(n.Node, dot).at(n.Field)
	case *parse.PipeNode:
		return s.pipeline(n, dot)
	case *parse.StringNode:
		if strings.Contains(n.Text, "{{") && !slices.Contains(s.texts, n.Text) {
			s.texts = append(s.texts, n.Text)
		}
	}
	return nil
}

func joined(arguments []argument) (all value) {
	for _, a := range arguments {
		all = all.union(a.value)
	}
	return all
}

// call follows a function. One that is not named here may read all of its arguments.
func (s scope) call(function string, arguments []argument) value {
	switch {
	case slices.Contains([]string{"and", "or", "default", "coalesce", "ternary", "required"}, function):
		return joined(arguments)
	case slices.Contains([]string{"not", "empty", "kindIs", "typeIs"}, function):
		return nil
	case function == "dict":
		return dictOf(arguments)
	case function == "list":
		return listOf(arguments)
	case function == "first" && len(arguments) == 1:
		return arguments[0].item("0")
	case (function == "index" || function == "get" || function == "hasKey") && len(arguments) > 0:
		return index(arguments[0].value, arguments[1:])
	case function == "include" && len(arguments) == 2:
		s.includeByName(arguments[0], arguments[1].value)
	case function == "tpl" && len(arguments) == 2:
		arguments[0].markAllRead()
		arguments[1].withoutContexts().markAllRead()
		for _, dot := range arguments[1].value {
			if context, ok := dot.(*place); ok && context.isContext {
				s.tplContexts[context] = true
			}
		}
	default:
		joined(arguments).markAllRead()
	}
	return nil
}

func (s scope) includeByName(name argument, dot value) {
	if text, ok := name.text(); ok {
		s.include(text, dot)
		return
	}
	name.markAllRead()
	// A name that is built from .Template.BasePath is a file's, which is followed with the chart's context anyway.
	if name.node != nil && strings.Contains(name.node.String(), ".Template.BasePath") && !strings.Contains(name.node.String(), "/_") {
		dot.withoutContexts().markAllRead()
	} else {
		dot.markAllRead()
	}
}

func dictOf(arguments []argument) value {
	made := &literal{fields: map[string]value{}}
	for pair := range slices.Chunk(arguments, 2) {
		if name, ok := pair[0].text(); !ok || len(pair) == 1 || made.size+pair[1].size() > maxLiteralSize {
			joined(pair).markAllRead()
		} else if len(pair[1].value) > 0 {
			made.fields[name] = pair[1].value
			made.size += pair[1].size()
		}
	}
	if len(made.fields) == 0 {
		return nil
	}
	return value{made}
}

// listOf is a dict whose keys are the positions.
func listOf(items []argument) value {
	var pairs []argument
	for i, item := range items {
		pairs = append(pairs, argument{node: &parse.StringNode{Text: strconv.Itoa(i)}}, item)
	}
	return dictOf(pairs)
}

// item follows a position in a list that a template made. A list in the values counts as one value.
func (v value) item(position string) (result value) {
	for _, s := range v {
		if made, ok := s.(*literal); ok {
			result = result.union(made.fields[position])
		} else {
			value{s}.markAllRead()
		}
	}
	return result
}

func index(container value, keys []argument) value {
	for _, key := range keys {
		if number, ok := key.node.(*parse.NumberNode); ok {
			container = container.item(strconv.FormatInt(number.Int64, 10))
			continue
		}
		name, ok := key.text()
		if !ok {
			container.union(joined(keys)).markAllRead()
			return nil
		}
		container = container.field(name)
	}
	return container
}
