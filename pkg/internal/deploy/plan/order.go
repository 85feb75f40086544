package plan

import (
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/spec/graph"
)

// NoStep is the Step of a Node that only passes its needs on, as an unselected release does.
const NoStep = -1

// Order says what has to be done before what. Each node stands after the nodes that it needs.
type Order []Node

// Node is a release, or the start or end of a release file.
type Node struct {
	// Step is an index into the plan's Steps, or NoStep.
	Step int
	// Needs holds indexes into the Order.
	Needs []int
}

// OrderOf turns the graph of a run's releases into an Order. steps gives the index of each release that has a step.
func OrderOf(releases *graph.Graph[spec.Node], steps map[*spec.Release]int) Order {
	order := make(Order, len(releases.Order()))
	indexes := make(map[spec.Node]int, len(order))
	for i, node := range releases.Order() {
		indexes[node] = i
		order[i].Step = NoStep
		if step, selected := steps[node.Release]; selected {
			order[i].Step = step
		}
		for _, need := range releases.Needs(node) {
			order[i].Needs = append(order[i].Needs, indexes[need])
		}
	}
	return order
}

// Graph returns the Order as a graph of its indexes.
func (o Order) Graph() *graph.Graph[int] {
	indexes := make([]int, len(o))
	for i := range indexes {
		indexes[i] = i
	}
	return o.GraphOf(indexes)
}

// GraphOf returns the graph of some nodes and of all that they need.
func (o Order) GraphOf(nodes []int) *graph.Graph[int] {
	g, _ := graph.New(nodes, func(i int) []int { return o[i].Needs }) // needs point backwards, so there is no cycle
	return g
}

// Nodes gives the index of each step's node. A release that has left the files has none.
func (o Order) Nodes() map[int]int {
	nodes := make(map[int]int, len(o))
	for i, node := range o {
		if node.Step != NoStep {
			nodes[node.Step] = i
		}
	}
	return nodes
}
