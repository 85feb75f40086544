package gotmpl

import (
	"strings"
	"text/template/parse"
)

// parsed is a template's text, parsed once however often it is rendered.
type parsed struct {
	// trees holds the text's own tree under its name, and those that it defines.
	trees map[string]*parse.Tree
	// calls holds the functions that it names, which are all that a render has to set up.
	calls map[string]bool
	// lines gives the line on which each run of literal text starts, by the address of its first byte.
	// text/template hands those very bytes to the writer, which is how output is traced to its source.
	lines map[*byte]int
}

// The functions that are put around each {{ template }} to bound its depth.
const (
	enterFunc = "_enter"
	leaveFunc = "_leave"
)

func parseText(name, body string) (*parsed, error) {
	p := &parsed{trees: map[string]*parse.Tree{}, calls: map[string]bool{}, lines: map[*byte]int{}}
	if _, err := parse.New(name).Parse(body, "", "", p.trees, knownNames()); err != nil {
		return nil, err
	}
	for _, tree := range p.trees {
		(&walker{parsed: p, body: body, line: 1}).walk(tree.Root)
	}
	return p, nil
}

// walker visits one tree in the order of its text.
type walker struct {
	*parsed
	body     string
	position int
	line     int
}

func (w *walker) walk(node parse.Node) {
	switch n := node.(type) {
	case *parse.ListNode:
		w.walkList(n)
	case *parse.TextNode:
		if len(n.Text) > 0 {
			w.line += strings.Count(w.body[w.position:n.Pos], "\n")
			w.position = int(n.Pos)
			w.lines[&n.Text[0]] = w.line
		}
	case *parse.IdentifierNode:
		w.calls[n.Ident] = true
	case *parse.ActionNode:
		w.walk(n.Pipe)
	case *parse.TemplateNode:
		w.walk(n.Pipe)
	case *parse.ChainNode:
		w.walk(n.Node)
	case *parse.PipeNode:
		w.walkPipe(n)
	case *parse.IfNode:
		w.walkBranch(&n.BranchNode)
	case *parse.RangeNode:
		w.walkBranch(&n.BranchNode)
	case *parse.WithNode:
		w.walkBranch(&n.BranchNode)
	}
}

func (w *walker) walkList(list *parse.ListNode) {
	if list == nil {
		return
	}
	nodes := make([]parse.Node, 0, len(list.Nodes))
	for _, node := range list.Nodes {
		if _, ok := node.(*parse.TemplateNode); ok {
			nodes = append(nodes, callAt(enterFunc, node.Position()), node, callAt(leaveFunc, node.Position()))
		} else {
			nodes = append(nodes, node)
		}
	}
	list.Nodes = nodes
	for _, node := range nodes {
		w.walk(node)
	}
}

func (w *walker) walkPipe(pipe *parse.PipeNode) {
	if pipe == nil {
		return
	}
	for _, command := range pipe.Cmds {
		for _, argument := range command.Args {
			w.walk(argument)
		}
	}
}

func (w *walker) walkBranch(branch *parse.BranchNode) {
	w.walkPipe(branch.Pipe)
	w.walkList(branch.List)
	w.walkList(branch.ElseList)
}

// callAt builds the action {{ function }}.
func callAt(function string, pos parse.Pos) parse.Node {
	command := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: pos, Args: []parse.Node{parse.NewIdentifier(function).SetPos(pos)}}
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Pos: pos, Cmds: []*parse.CommandNode{command}}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: pos, Pipe: pipe}
}

func (p *parsed) callsAny(functions ...string) bool {
	for _, function := range functions {
		if p.calls[function] {
			return true
		}
	}
	return false
}
