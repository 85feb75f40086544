package kube

import "golang.org/x/sync/errgroup"

// Parallel calls do for each number below n, starting them in order, and returns when all have ended.
func Parallel(n int, do func(i int)) {
	var calls errgroup.Group
	calls.SetLimit(maxInFlight)
	for i := range n {
		calls.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = calls.Wait() // none fails
}

// RunsOfKinds splits the indexes of objects wherever the kind changes. The objects of one run may be written in parallel.
func RunsOfKinds(objects []Object) [][]int {
	var runs [][]int
	for i, object := range objects {
		if i == 0 || object.GroupVersionKind().GroupKind() != objects[i-1].GroupVersionKind().GroupKind() {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], i)
	}
	return runs
}
