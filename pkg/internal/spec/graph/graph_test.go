package graph

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// randomGraph has nodes 0 to n-1, given in a random order, each of which needs only smaller ones.
func randomGraph(t *testing.T, random *rand.Rand) (*Graph[int], map[int][]int) {
	nodes := random.Perm(1 + random.IntN(30))
	needs := map[int][]int{}
	for _, node := range nodes {
		for range min(node, random.IntN(4)) {
			needs[node] = append(needs[node], random.IntN(node))
		}
	}
	g, err := New(nodes, func(node int) []int { return needs[node] })
	if err != nil {
		t.Fatal(err)
	}
	return g, needs
}

func TestEachNodeStartsTheMomentItsNeedsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(200) {
			random := rand.New(rand.NewPCG(seed, 0))
			g, needs := randomGraph(t, random)
			lengths := random.Perm(len(g.Order()))
			began := time.Now()
			visits := make([]int, len(lengths))
			Walk(g, 0, func(node int, ends []time.Time) time.Time {
				visits[node]++
				if last := slices.MaxFunc(append(ends, began), time.Time.Compare); len(ends) != len(needs[node]) || !time.Now().Equal(last) {
					t.Errorf("seed %d: node %d starts %s after its needs have ended", seed, node, time.Since(last))
				}
				time.Sleep(time.Duration(lengths[node]) * time.Second)
				return time.Now()
			})
			if slices.Min(visits) != 1 || slices.Max(visits) != 1 {
				t.Fatalf("seed %d: visits %v", seed, visits)
			}
		}
	})
}

func TestLimitIsKeptAndOneAtATimeFollowsTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(200) {
			random := rand.New(rand.NewPCG(seed, 1))
			g, _ := randomGraph(t, random)
			limit := 1 + random.IntN(3)
			var mu sync.Mutex
			var running int
			var order []int
			Walk(g, limit, func(node int, _ []bool) bool {
				mu.Lock()
				running++
				order = append(order, node)
				if running > limit {
					t.Errorf("seed %d: %d run at once, past %d", seed, running, limit)
				}
				mu.Unlock()
				time.Sleep(time.Duration(node) * time.Second)
				mu.Lock()
				defer mu.Unlock()
				running--
				return true
			})
			if limit == 1 && !slices.Equal(order, g.Order()) {
				t.Fatalf("seed %d: visited %v, want %v", seed, order, g.Order())
			}
		}
	})
}

func TestReversedVisitsDependentsFirst(t *testing.T) {
	for seed := range uint64(200) {
		g, needs := randomGraph(t, rand.New(rand.NewPCG(seed, 2)))
		visited := map[int]bool{}
		Walk(g.Reversed(), 1, func(node int, _ []bool) bool {
			visited[node] = true
			if slices.ContainsFunc(needs[node], func(need int) bool { return visited[need] }) {
				t.Errorf("seed %d: node %d comes after one that it needs", seed, node)
			}
			return true
		})
	}
}

func TestCycleIsGivenWhole(t *testing.T) {
	needs := map[string][]string{"entry": {"a"}, "a": {"fine", "b"}, "b": {"c"}, "c": {"a"}}
	_, err := New([]string{"entry"}, func(node string) []string { return needs[node] })
	if cycle, ok := errors.AsType[*CycleError[string]](err); !ok || !slices.Equal(cycle.Path, []string{"a", "b", "c", "a"}) {
		t.Errorf("got %v", err)
	}
}
