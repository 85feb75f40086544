// Package graph orders and walks things that need each other.
package graph

import (
	"fmt"
	"slices"
	"strings"
)

// Graph is a directed graph without cycles.
type Graph[K comparable] struct {
	order []K
	needs map[K][]K
}

// CycleError is a chain of needs that returns to its start.
type CycleError[K comparable] struct {
	// Path begins and ends with the same node.
	Path []K
}

func (e *CycleError[K]) Error() string {
	names := make([]string, len(e.Path))
	for i, node := range e.Path {
		names[i] = fmt.Sprint(node)
	}
	return "cycle: " + strings.Join(names, " -> ")
}

// New builds the graph of nodes and of whatever they need in turn.
func New[K comparable](nodes []K, needs func(K) []K) (*Graph[K], error) {
	g := &Graph[K]{needs: make(map[K][]K, len(nodes))}
	var path []K
	onPath := map[K]bool{}
	var visit func(K) error
	visit = func(node K) error {
		if onPath[node] {
			return &CycleError[K]{Path: append(slices.Clone(path[slices.Index(path, node):]), node)}
		}
		if _, seen := g.needs[node]; seen {
			return nil
		}
		onPath[node] = true
		path = append(path, node)
		g.needs[node] = needs(node)
		for _, need := range g.needs[node] {
			if err := visit(need); err != nil {
				return err
			}
		}
		onPath[node] = false
		path = path[:len(path)-1]
		g.order = append(g.order, node)
		return nil
	}
	for _, node := range nodes {
		if err := visit(node); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Order lists the nodes with each after its needs, and otherwise as they were given.
func (g *Graph[K]) Order() []K { return g.order }

// Needs lists what a node needs directly.
func (g *Graph[K]) Needs(node K) []K { return g.needs[node] }

// Layers groups the nodes that count by the length of their longest chain of needs. The others still pass their needs on.
func (g *Graph[K]) Layers(counts func(K) bool) [][]K {
	var layers [][]K
	next := make(map[K]int, len(g.order))
	for _, node := range g.order {
		depth := 0
		for _, need := range g.needs[node] {
			depth = max(depth, next[need])
		}
		next[node] = depth
		if !counts(node) {
			continue
		}
		next[node]++
		if depth == len(layers) {
			layers = append(layers, nil)
		}
		layers[depth] = append(layers[depth], node)
	}
	return layers
}

// Reversed returns the graph in which each node needs its dependents.
func (g *Graph[K]) Reversed() *Graph[K] {
	reversed := &Graph[K]{order: slices.Clone(g.order), needs: make(map[K][]K, len(g.order))}
	slices.Reverse(reversed.order)
	for _, node := range reversed.order {
		for _, need := range g.needs[node] {
			reversed.needs[need] = append(reversed.needs[need], node)
		}
	}
	return reversed
}
