package graph

import "slices"

// Walk calls visit once for each node, as soon as its own needs are done, and hands
// it their results. At most limit visits run at once; 0 means no limit. When more are
// ready than may run, the one that comes first in Order goes first.
func Walk[K comparable, R any](g *Graph[K], limit int, visit func(node K, needs []R) R) {
	type finished struct {
		node   K
		result R
	}
	dependents := g.Reversed().needs
	rank := make(map[K]int, len(g.order))
	waiting := make(map[K]int, len(g.order))
	var ready []int
	for i, node := range g.order {
		rank[node] = i
		waiting[node] = len(g.needs[node])
		if waiting[node] == 0 {
			ready = append(ready, i)
		}
	}

	results := make(map[K]R, len(g.order))
	done := make(chan finished)
	for running := 0; len(results) < len(g.order); running-- {
		for ; len(ready) > 0 && (limit <= 0 || running < limit); running++ {
			node := g.order[ready[0]]
			ready = ready[1:]
			needs := make([]R, len(g.needs[node]))
			for i, need := range g.needs[node] {
				needs[i] = results[need]
			}
			go func() { done <- finished{node, visit(node, needs)} }()
		}
		last := <-done
		results[last.node] = last.result
		for _, dependent := range slices.Backward(dependents[last.node]) {
			waiting[dependent]--
			if waiting[dependent] == 0 {
				at, _ := slices.BinarySearch(ready, rank[dependent])
				ready = slices.Insert(ready, at, rank[dependent])
			}
		}
	}
}
