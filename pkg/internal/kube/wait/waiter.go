// Package wait waits for Kubernetes objects to become ready, finish or go, and says why they did not.
package wait

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
)

// followedAtOnce bounds the load that one wait puts on the API server, however large the release.
const followedAtOnce = 16

// Waiter waits for the objects of one release. The caller bounds each wait with its context.
type Waiter struct {
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	// Progress, if set, is told what is being waited for whenever that changes. Calls of one wait do not overlap.
	Progress func(text string)
}

// Target names one object. Namespace is empty for a cluster-wide kind.
type Target struct {
	Resource              schema.GroupVersionResource
	Kind, Namespace, Name string
}

// String returns the kind and the name, as in "Job migrate".
func (t Target) String() string { return t.Kind + " " + t.Name }

func (t Target) groupKind() schema.GroupKind {
	return schema.GroupKind{Group: t.Resource.Group, Kind: t.Kind}
}

func (t Target) isJob() bool { return t.groupKind() == jobKind }

// Error is a wait that did not end well.
type Error struct {
	Target Target
	// Reason continues a sentence that begins with the target, as in "has 0 of 2 pods ready".
	Reason string
	// Err is the context's cause if the wait was cut short, the server's error if it refused, and nil if the object failed.
	Err error
	// Others are the further objects that were still being waited for when the wait was cut short.
	Others []Target
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s %s%s", e.Target, e.Reason, andOthers(e.Others))
	if e.Err != nil {
		text += ": " + e.Err.Error()
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

func andOthers(others []Target) string {
	const named = 2
	if len(others) == 0 {
		return ""
	}
	var names []string
	for _, other := range others[:min(named, len(others))] {
		names = append(names, other.String())
	}
	if len(others) > named {
		names = append(names, fmt.Sprintf("%d more", len(others)-named))
	}
	return " (also waiting for " + strings.Join(names, ", ") + ")"
}

// Ready waits until the targets are ready by Helm's rules, all at the same time.
// Jobs count only if jobs is set, and then a failed one ends the wait at once. Kinds without a rule are passed over.
func (w Waiter) Ready(ctx context.Context, targets []Target, jobs bool) error {
	targets = slices.DeleteFunc(slices.Clone(targets), func(t Target) bool {
		return readyRules[t.groupKind()].judge == nil || t.isJob() && !jobs
	})
	for {
		waited, err := w.await(ctx, targets, func(t Target) rule { return readyRules[t.groupKind()] })
		if err != nil || !waited || len(targets) == 1 {
			return err
		}
		// What was ready early may have crashed since. A Job stays finished, and may be gone by now.
		targets = slices.DeleteFunc(targets, Target.isJob)
	}
}

// HookDone waits until a hook Job or Pod has ended. Other kinds are done once they exist.
func (w Waiter) HookDone(ctx context.Context, hook Target) error {
	ended, ok := hookRules[hook.groupKind()]
	if !ok {
		return nil
	}
	_, err := w.await(ctx, []Target{hook}, func(Target) rule { return ended })
	return err
}

// Gone waits until the targets no longer exist.
func (w Waiter) Gone(ctx context.Context, targets []Target) error {
	_, err := w.await(ctx, targets, func(Target) rule { return rule{judge: gone} })
	return err
}

// await follows each target until its rule is met, and reports whether any was not met at first sight.
func (w Waiter) await(ctx context.Context, targets []Target, ruleFor func(Target) rule) (waited bool, err error) {
	board := newBoard(targets, w.Progress)
	group, groupCtx := errgroup.WithContext(ctx)
	slots := make(chan struct{}, followedAtOnce)
	for i, target := range targets {
		group.Go(func() error {
			// Jobs never queue, because their failure must be seen at once.
			if !target.isJob() {
				slots <- struct{}{}
				defer func() { <-slots }()
			}
			f := follower{client: w.Dynamic, target: target, rule: ruleFor(target), tell: func(v verdict) { board.set(i, v) }}
			return f.run(groupCtx)
		})
	}
	err = group.Wait()
	if err != nil && ctx.Err() != nil {
		if cutShort := board.cutShort(context.Cause(ctx)); cutShort != nil {
			err = cutShort
		}
	}
	return board.waited, err
}
