// Package plan works out what a run will do. It can read clusters, and cannot write to them.
package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/spec/graph"
)

// maxExamined bounds the releases whose records and renders are in memory at once.
const maxExamined = 128

// Cluster is all that planning may do with a cluster.
type Cluster interface {
	Resolve(id spec.ID) spec.ID
	APIsSince(ctx context.Context, since time.Time) (*kube.APIs, error)
	Survey(ctx context.Context, id spec.ID, wanted []string) (*storage.History, error)
	Observe(ctx context.Context, id spec.ID) (*storage.History, error)
	Owned(ctx context.Context, namespace, owner string) ([]spec.ID, error)
	Render(ctx context.Context, apis *kube.APIs, request render.Request) (*render.Rendered, error)
	LearnSecrets(stream string)
	LearnStoredSecrets(history *storage.History, present map[string]any)
	CheckRecord(content storage.Content, options spec.Options) error
	Parser(apis *kube.APIs, namespace string) kube.Parser
	Server() string
	Waiter() wait.Waiter
	Record(ctx context.Context, id storage.RecordID) (*storage.Record, error)
	Loss(ctx context.Context, deletion gate.Deletion) (gate.Loss, error)
	Protects(ctx context.Context, deletion gate.Deletion) bool
	// TryUpdate is a dry run.
	TryUpdate(ctx context.Context, object kube.Object, merge apply.Merge) *apply.WriteError
	Get(ctx context.Context, object kube.Object) (*unstructured.Unstructured, error)
	GetAll(ctx context.Context, objects []kube.Object) ([]*unstructured.Unstructured, error)
	GetLabelled(ctx context.Context, objects []kube.Object, selector string) ([]*unstructured.Unstructured, error)
	CompareCRDs(ctx context.Context, objects []kube.Object) ([]kube.CRDChange, error)
	DriftRules(ctx context.Context, options spec.Options, objects []kube.Object) ([]spec.DriftRule, error)
}

// Planner makes plans.
type Planner struct {
	Policy   Policy
	Clusters func(context string) (Cluster, error)
	Charts   func(ctx context.Context, release *spec.Release) (*charts.Chart, error)
	// RollbackTarget serves Policy.Rollback.
	RollbackTarget RollbackTarget
	Log            *slog.Logger
	// Concurrency caps the releases that are looked at together; 0 is no cap.
	Concurrency int
}

// Plan is what a run is going to do.
type Plan struct {
	State *spec.State
	// Graph orders all the releases of State, selected or not.
	Graph *graph.Graph[spec.Node]
	// Steps has the selected releases in order, then those that have left the files.
	Steps []Step
}

// Failed reports whether any release could not be planned.
func (p *Plan) Failed() bool {
	return slices.ContainsFunc(p.Steps, func(step Step) bool { return step.Err != nil })
}

// Writes reports whether any release is to be changed.
func (p *Plan) Writes() bool { return slices.ContainsFunc(p.Steps, Step.Writes) }

// Locate finds each selected release's cluster and namespace, and sends no request.
func (p *Planner) Locate(state *spec.State) (*Plan, error) {
	order, err := spec.Graph(state.Releases)
	if err != nil {
		return nil, err
	}
	plan := &Plan{State: state, Graph: order}
	selected := make(map[*spec.Release]bool, len(state.Selected))
	for _, release := range state.Selected {
		selected[release] = true
	}
	var errs []error
	taken := map[spec.ID]*spec.Release{}
	for _, node := range order.Order() {
		release := node.Release
		if !selected[release] {
			continue
		}
		source, err := p.Clusters(release.Context)
		if err != nil {
			return nil, fmt.Errorf("%s: release %s: %w", release.Source, release, err)
		}
		id := source.Resolve(release.ID)
		if err := storage.CheckID(id); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", release.Source, err))
		} else if other := taken[id]; other != nil {
			errs = append(errs, fmt.Errorf("%s: release %s is the same one as %s at %s; remove or rename one of them",
				release.Source, release, other, other.Source))
		}
		taken[id] = release
		plan.Steps = append(plan.Steps, Step{Release: release, ID: id, OwnerLabels: p.ownerLabelsOf(state, release, id), cluster: source})
	}
	nameSteps(plan.Steps)
	return plan, errors.Join(errs...)
}

// nameSteps names releases by namespace, and by context too if there is more than one.
func nameSteps(steps []Step) {
	several := slices.ContainsFunc(steps, func(step Step) bool { return step.ID.Context != steps[0].ID.Context })
	for i, step := range steps {
		id := step.ID
		if !several {
			id.Context = ""
		}
		steps[i].Name = id.String()
	}
}

// With returns the plan with other steps.
func (p *Plan) With(steps []Step) *Plan {
	other := *p
	other.Steps = steps
	return &other
}

// Survey observes the releases, many at once, and returns a plan of the steps that then gives.
// then gets each step with Found and Err set, and a history that is nil unless there was an answer.
func (p *Plan) Survey(ctx context.Context, concurrency int, then func(Step, *storage.History) Step) *Plan {
	neighbours := map[spec.ID][]string{}
	for _, step := range p.Steps {
		neighbours[step.ID.Place()] = append(neighbours[step.ID.Place()], step.ID.Name)
	}
	steps := make([]Step, len(p.Steps))
	var surveys errgroup.Group
	surveys.SetLimit(min(cmp.Or(concurrency, maxExamined), maxExamined))
	for i, step := range p.Steps {
		surveys.Go(func() error {
			history, err := step.cluster.Survey(ctx, step.ID, neighbours[step.ID.Place()])
			if step.Found, step.Err = (storage.Summary{Status: spec.Unknown}), err; history != nil {
				step.Found = history.Summary
			}
			steps[i] = then(step, history)
			return nil
		})
	}
	_ = surveys.Wait() // none returns an error
	return p.With(steps)
}

// Plan observes, decides, renders and compares. The error is one that belongs to no
// single release; the plan is then nil unless the releases were looked at.
func (p *Planner) Plan(ctx context.Context, state *spec.State) (*Plan, error) {
	plan, err := p.Locate(state)
	if err != nil {
		return nil, err
	}
	var discovery sync.WaitGroup
	asked := map[Cluster]bool{}
	for _, step := range plan.Steps {
		if source := step.cluster; !asked[source] {
			asked[source] = true
			// It overlaps with the survey. Whoever needs the answer also gets the error.
			discovery.Go(func() { _, _ = source.APIsSince(ctx, time.Time{}) })
		}
	}
	failInDyingNamespaces := p.readNamespaces(ctx, plan)
	plan = plan.Survey(ctx, p.Concurrency, func(step Step, history *storage.History) Step {
		if step.Err != nil && !p.Policy.Tolerates(step.Err) {
			return step
		}
		return p.builder(step, history, expectedState{mayChange: step.HasHook(spec.PreApply, spec.PreSync)}).build(ctx)
	})
	discovery.Wait()
	p.replanWithPendingCRDs(ctx, plan)
	failInDyingNamespaces(plan)
	if p.Policy.Owner != "" && !p.Policy.Destroy {
		err = p.findUndeclared(ctx, plan)
	}
	err = errors.Join(err, p.planNamespaces(ctx, plan))
	if plan.Writes() {
		plan = plan.With(p.assessAll(ctx, plan.Steps))
	}
	if plan.Writes() || plan.Failed() {
		for _, step := range plan.Steps {
			step.learnSecrets()
		}
	}
	for _, step := range plan.Steps {
		p.announce(step)
	}
	return plan, err
}

// announce logs a step's notices, once it is final.
func (p *Planner) announce(step Step) {
	for _, notice := range step.notices {
		p.Log.Warn(notice, "release", step.Name)
	}
}
