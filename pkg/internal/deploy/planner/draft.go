package planner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/spec/graph"
)

// draft is a step in the making, with what only the planner needs of it.
type draft struct {
	plan.Step
	source
	// err is the step's Error.
	err error
	// invalid is set if the step has a finding that keeps it from being planned any further.
	invalid bool
	// toPrune is the history of an undeclared release that is to be uninstalled.
	toPrune *storage.History
	// served is what the cluster has. It is nil if the step had no need to ask.
	served *kube.APIs
	// defines lists the resources whose CRDs the step writes.
	defines  []kube.Resource
	contents *contents
	past     past
	// revisions holds the objects of past's manifests, and rewrites those that the step writes again.
	revisions []map[manifest.Key]manifest.Object
	rewrites  []rewritten
	// readings holds the live objects that have been read. It is replaced and never changed, since drafts are copied.
	readings map[manifest.Key]kube.Reading
	// keptAtRemoval names the objects that an uninstall leaves, and that no change lists.
	keptAtRemoval []manifest.Key
	// uncompared holds manifests that were not compared object by object, and may have Secrets.
	uncompared []string
}

func (d *draft) fail(err error) {
	if err != nil {
		d.err = err
		d.Error = err.Error()
	}
}

func (d *draft) failed() bool { return d.err != nil || d.invalid }

// judge notes whether the draft is worth planning further. Its findings are worked out again once the plan is whole.
func (d *draft) judge(settings plan.Settings) {
	d.Findings = check.Run(&plan.Plan{Settings: settings}, d.Step, nil)
	d.invalid = check.Enforce(d.Findings, check.InReview) != nil
}

// blank is the draft of a step before anything was found out about its release.
func blank(step plan.Step, from source) draft {
	return draft{
		source: source{release: from.release, cluster: from.cluster},
		Step: plan.Step{
			Release: step.Release, NamespaceChanges: step.NamespaceChanges, Leftovers: step.Leftovers,
			Facts: plan.Facts{
				Unrendered: step.Facts.Unrendered, ClusterServesEnvironment: step.Facts.ClusterServesEnvironment, Reclaims: step.Facts.Reclaims,
			},
		},
	}
}

// draftAll is the second phase. It observes, decides, renders and compares each release.
func (p *Planner) draftAll(ctx context.Context, found located) []draft {
	var aside sync.WaitGroup
	var asked []*Cluster
	for _, d := range found.drafts {
		if d.err == nil && !slices.Contains(asked, d.cluster) {
			asked = append(asked, d.cluster)
			// It overlaps with the survey. Whoever needs the answer also gets the error.
			aside.Go(func() { _, _ = d.cluster.Renderer.APIsSince(ctx, time.Time{}) })
		}
	}
	p.namespaces = wantedNamespaces(found.drafts, p.Settings.Mode)
	var namespaces map[place]kube.Reading
	aside.Go(func() { namespaces = readNamespaces(ctx, p.namespaces) })

	drafts := survey(ctx, found.drafts, p.Concurrency, func(d draft, history *storage.History) draft {
		if d.Undeclared && d.toPrune == nil || d.err != nil && !p.Settings.Tolerates(d.err) {
			return d
		}
		d = p.draftOne(ctx, blank(d.Step, d.source), history, expectation{mayChange: d.HasHook(spec.PreApply, spec.PreSync)})
		if d.Writes() {
			d.cluster.Records.Keep(history)
		}
		return d
	})
	aside.Wait()
	drafts = p.redraftInOrder(ctx, found.Order, drafts)
	drafts = p.redraftAfterStages(ctx, found.Stages, drafts)
	for i, d := range drafts {
		drafts[i] = p.withNamespace(d, namespaces[place{d.cluster, d.ID.Namespace}])
	}
	return drafts
}

// survey observes the declared releases, many at once, and returns the drafts that then gives.
// then gets each draft with Found and any error set, and a history that is nil unless there was an answer.
func survey(ctx context.Context, drafts []draft, concurrency int, then func(draft, *storage.History) draft) []draft {
	neighbours := map[spec.ID][]string{}
	for _, d := range drafts {
		neighbours[d.ID.Place()] = append(neighbours[d.ID.Place()], d.ID.Name)
	}
	surveyed := make([]draft, len(drafts))
	var surveys errgroup.Group
	surveys.SetLimit(min(cmp.Or(concurrency, maxExamined), maxExamined))
	for i, d := range drafts {
		surveys.Go(func() error {
			history := d.toPrune
			if d.Found.Status == "" {
				var err error
				history, err = d.cluster.Records.Survey(ctx, d.ID, neighbours[d.ID.Place()])
				d.fail(err)
				d.Found = storage.Summary{Status: spec.Unknown}
			}
			if history != nil {
				d.Found = history.Summary
			}
			surveyed[i] = then(d, history)
			return nil
		})
	}
	_ = surveys.Wait() // none returns an error
	return surveyed
}

// Survey observes the releases of a located or resumed plan, and returns a plan of the steps that then gives.
// then gets each step with Found and Error set, and a history that is nil unless there was an answer.
func (p *Planner) Survey(ctx context.Context, located *plan.Plan, then func(plan.Step, *storage.History) plan.Step) *plan.Plan {
	drafts := make([]draft, len(located.Steps))
	for i, step := range located.Steps {
		step.Found = storage.Summary{}
		drafts[i] = draft{Step: step, source: p.sources[step.Number]}
	}
	return p.keep(located, survey(ctx, drafts, p.Concurrency, func(d draft, history *storage.History) draft {
		d.Step = then(d.Step, history)
		return d
	}))
}

// definition is a resource that an earlier step brings to a cluster.
type definition struct {
	cluster  spec.ClusterID
	resource kube.Resource
}

// upstreamChanges is what the steps up to some node of the order do.
type upstreamChanges struct {
	writes      bool
	definitions []definition
}

func joinUpstream(needs []upstreamChanges) (all upstreamChanges) {
	for _, need := range needs {
		all.writes = all.writes || need.writes
		for _, d := range need.definitions {
			if !slices.Contains(all.definitions, d) {
				all.definitions = append(all.definitions, d)
			}
		}
	}
	return all
}

// redraftInOrder drafts again those releases whose needs will have changed the cluster under them:
// with the CRDs that these bring, and without holding against a release what they might bring.
func (p *Planner) redraftInOrder(ctx context.Context, order plan.Order, first []draft) []draft {
	if !p.Settings.Mode.FollowsFiles() || !slices.ContainsFunc(first, draft.Writes) {
		return first
	}
	drafts := slices.Clone(first)
	// Each visit replaces only its own draft.
	visit := func(node int, before upstreamChanges) upstreamChanges {
		number := order[node].Step
		if number == plan.NoStep || p.Settings.Mode.Removes(drafts[number].Step) {
			return before
		}
		if before.writes && drafts[number].chart != nil {
			drafts[number] = p.redraft(ctx, drafts[number], before)
		}
		d := drafts[number]
		before.writes = before.writes || d.Writes()
		for _, resource := range d.defines {
			before.definitions = append(before.definitions, definition{d.Cluster, resource})
		}
		return before
	}
	if p.Concurrency != 1 {
		graph.Walk(order.Graph(), maxExamined, func(node int, needs []upstreamChanges) upstreamChanges {
			return visit(node, joinUpstream(needs))
		})
		return drafts
	}
	// One at a time, every release runs after all that are listed before it, and many files count on that.
	var before upstreamChanges
	environment := ""
	for node := range order {
		// Another environment's writes excuse no mistake.
		if number := order[node].Step; number != plan.NoStep && drafts[number].Environment != environment {
			environment = drafts[number].Environment
			before = upstreamChanges{}
		}
		before = visit(node, before)
	}
	return drafts
}

// redraftAfterStages drafts again those releases that lack a kind which an earlier stage brings to their cluster.
func (p *Planner) redraftAfterStages(ctx context.Context, stages [][]int, first []draft) []draft {
	drafts := slices.Clone(first)
	var before upstreamChanges
	for _, stage := range stages {
		for _, i := range stage {
			if slices.ContainsFunc(before.definitions, drafts[i].lacks) {
				drafts[i] = p.redraft(ctx, drafts[i], before)
			}
		}
		for _, i := range stage {
			for _, resource := range drafts[i].defines {
				before.definitions = append(before.definitions, definition{drafts[i].Cluster, resource})
			}
		}
	}
	return drafts
}

func (d *draft) lacks(brought definition) bool {
	return brought.cluster == d.Cluster &&
		slices.ContainsFunc(d.Facts.UnservedKinds, func(problem plan.Problem) bool { return problem.Object.Kind == brought.resource.Kind })
}

func (p *Planner) redraft(ctx context.Context, d draft, before upstreamChanges) draft {
	apis, err := d.cluster.Renderer.APIsSince(ctx, time.Time{})
	if err != nil {
		return d // it has failed on it already
	}
	expect := expectation{mayChange: true}
	for _, brought := range before.definitions {
		if _, served := apis.Resource(brought.resource.GroupVersionKind()); !served && brought.cluster == d.Cluster {
			expect.pendingCRDs = append(expect.pendingCRDs, brought.resource)
		}
	}
	if len(expect.pendingCRDs) == 0 && len(d.Facts.UnservedKinds) == 0 && !mayPassLater(d.err) {
		return d
	}
	history, err := d.cluster.Records.Observe(ctx, d.ID)
	if err != nil {
		d.fail(err)
		return d
	}
	return p.draftOne(ctx, blank(d.Step, d.source), history, expect)
}

// mayPassLater reports whether a render failed for want of something that an earlier release or hook may make.
func mayPassLater(err error) bool {
	_, missed := errors.AsType[render.LookupMissError](err)
	return missed || errors.Is(err, spec.ErrUnresolvedReference)
}
