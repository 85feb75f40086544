package planfile

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// fileV1 is a whole saved plan of version 1, which is only read.
type fileV1 struct {
	Created time.Time `json:"created"`
	// Identities has the cluster behind each context, as the release files name it.
	Identities map[string]identity `json:"clusters"`
	Secrets    secrets             `json:"secrets"`
	Commit     string              `json:"commit"`
	Dirty      *bool               `json:"dirty"`
	Content    planV1              `json:"plan"`
}

type planV1 struct {
	Environment string `json:"environment"`
	Policy      struct {
		settings
		ProtectData   bool `json:"protectData"`
		AllowDataLoss bool `json:"allowDataLoss"`
	} `json:"policy"`
	// Files holds, for each release file, the indexes of the files that it follows.
	Files    [][]int     `json:"files"`
	Releases []releaseV1 `json:"releases"`
	Charts   []*chart    `json:"charts"`
	Steps    []stepV1    `json:"steps"`
	// Objects is null in the earliest plans, which know neither moves nor effects.
	Objects []holding `json:"objects"`
}

type releaseV1 struct {
	ID        releaseID   `json:"id"`
	Source    position    `json:"source"`
	FileIndex int         `json:"file"`
	Needs     []releaseID `json:"needs"`
	Installed bool        `json:"installed"`
	Enabled   bool        `json:"enabled"`
}

type stepV1 struct {
	// ReleaseIndex and ChartIndex point into the plan's lists, or are -1.
	ReleaseIndex int         `json:"release"`
	ChartIndex   int         `json:"chart"`
	ID           releaseID   `json:"id"`
	Options      options     `json:"options"`
	Hooks        []hook      `json:"hooks"`
	OwnerLabels  ownerLabels `json:"mark"`
	Found        summary     `json:"found"`

	Action      report.Action `json:"action"`
	Suspended   bool          `json:"suspended"`
	AsInstall   bool          `json:"asInstall"`
	Provisional bool          `json:"provisional"`
	Reason      string        `json:"reason"`
	Cause       string        `json:"cause"`
	// Server is what the table of objects calls the release's cluster.
	Server   string      `json:"cluster"`
	Values   typedValues `json:"values"`
	Patches  patches     `json:"patches"`
	Rendered *rendered   `json:"rendered"`

	ObjectChanges   []changeV1 `json:"changes"`
	DriftChanges    []changeV1 `json:"drift"`
	MetadataChanges []changeV1 `json:"namespaceChanges"`
}

type changeV1 struct {
	report.Change
	Before string `json:"before"`
	After  string `json:"after"`
}

// open turns the plan into one of today.
func (stored fileV1) open() (*File, error) {
	old := stored.Content
	p := &plan.Plan{Environment: old.Environment, Clusters: map[spec.ClusterID]plan.Cluster{}, Stages: [][]int{nil}}
	file := &File{}
	var shared []*charts.Chart
	releases, err := old.releases()
	if err := errors.Join(err, convert(file, stored), convert(&p.Settings, old.Policy.settings), convert(&shared, old.Charts)); err != nil {
		return nil, err
	}
	p.Mode = plan.Apply
	file.Plan = p
	numbers := map[*spec.Release]int{}
	for i, entry := range old.Steps {
		if entry.ReleaseIndex >= len(releases) || entry.ChartIndex >= len(shared) {
			return nil, ErrDamaged
		}
		release := &spec.Release{ID: spec.ID(entry.ID)}
		if entry.ReleaseIndex >= 0 {
			release = releases[entry.ReleaseIndex]
			numbers[release] = i
		}
		step, from, err := entry.open(release, shared)
		if err != nil {
			return nil, err
		}
		cluster := spec.ClusterIdentity(stored.Identities[release.Context])
		step.Number = i
		step.Cluster = cluster.ID()
		step.Options.ProtectData = step.Options.ProtectData || old.Policy.ProtectData
		// The plan was reviewed when data was protected only on request, and when a dropped field was a warning.
		step.Options.AllowDataLoss = old.Policy.AllowDataLoss || !step.Options.ProtectData
		step.Options.DisableOpenAPIValidation = true
		p.Clusters[step.Cluster] = plan.Cluster{Identity: cluster}
		p.Steps = append(p.Steps, step)
		p.Stages[0] = append(p.Stages[0], i)
		file.Sources = append(file.Sources, from)
	}
	order, err := spec.Graph(releases)
	if err != nil {
		return nil, err
	}
	p.Order = plan.OrderOf(order, numbers)
	p.Wanted = wantedV1(releases, p.Steps)
	return file, old.link(p)
}

func (old planV1) releases() ([]*spec.Release, error) {
	files := make([]*spec.File, len(old.Files))
	for i := range files {
		files[i] = &spec.File{}
	}
	for i, earlier := range old.Files {
		for _, at := range earlier {
			if !isIndex(at, len(files)) {
				return nil, ErrDamaged
			}
			files[i].After = append(files[i].After, files[at])
		}
	}
	releases := make([]*spec.Release, len(old.Releases))
	for i, entry := range old.Releases {
		releases[i] = &spec.Release{}
		if convert(releases[i], entry) != nil || entry.FileIndex >= len(files) {
			return nil, ErrDamaged
		}
		if entry.FileIndex >= 0 {
			releases[i].File = files[entry.FileIndex]
		}
	}
	return releases, nil
}

// wantedV1 finds the wanted releases that share a context and a namespace with a step.
// Version 1 does not know the namespace of an unselected release that names none, so that one counts in each.
func wantedV1(releases []*spec.Release, steps []plan.Step) []plan.Wanted {
	var wanted []plan.Wanted
	for _, step := range steps {
		for _, release := range releases {
			sameContext := release.Context == step.Declared.Context || release.Context == step.ID.Context || release.Context == ""
			sameNamespace := release.Namespace == step.ID.Namespace || release.Namespace == ""
			if step.Options.CleanupNamespace && release.Enabled && release.Installed && sameContext && sameNamespace {
				ref := plan.Ref{Cluster: step.Cluster, Namespace: step.ID.Namespace, Name: release.Name}
				wanted = append(wanted, plan.Wanted{Ref: ref, Source: release.Source})
			}
		}
	}
	return wanted
}

func (entry stepV1) open(release *spec.Release, shared []*charts.Chart) (step plan.Step, from plan.Source, err error) {
	err = errors.Join(convert(&step, entry), convert(&step.Release, entry), convert(&from, entry), convert(&from.Inputs, entry))
	if err != nil {
		return step, from, err
	}
	step.Declared = release.ID
	step.Source = release.Source
	step.Installed = release.Installed
	step.Undeclared = entry.ReleaseIndex < 0
	step.Decision = decide.Decision{Action: entry.Action, Suspended: entry.Suspended, AsInstall: entry.AsInstall}
	for _, saved := range from.Hooks {
		step.HookEvents = append(step.HookEvents, saved.Event)
	}
	from.Needs = release.Needs
	if entry.ChartIndex >= 0 && shared[entry.ChartIndex] != nil {
		from.Chart = shared[entry.ChartIndex]
		step.Chart = plan.Chart{Name: from.Chart.Name, Version: from.Chart.Version}
	}
	switch {
	case entry.Provisional && step.Rendered == nil:
		step.Facts.Postponed = "the plan does not say what it lacks"
	case entry.Provisional:
		step.Facts.AwaitedKinds = []string{"a kind that it uses"}
	}
	var changesErr, driftErr, namespaceErr error
	step.Changes, changesErr = openChanges(step, change.Chart, entry.ObjectChanges)
	step.Drift, driftErr = openChanges(step, change.Drift, entry.DriftChanges)
	step.NamespaceChanges, namespaceErr = openChanges(step, change.Namespace, entry.MetadataChanges)
	return step, from, errors.Join(changesErr, driftErr, namespaceErr)
}

func openChanges(step plan.Step, origin change.Origin, saved []changeV1) ([]change.Change, error) {
	var changes []change.Change
	for _, old := range saved {
		before, beforeErr := openObject(old.Before, old.Namespace)
		after, afterErr := openObject(old.After, old.Namespace)
		if beforeErr != nil || afterErr != nil || before == nil && after == nil {
			return nil, ErrDamaged
		}
		c := step.NewChange(origin, before, after)
		switch origin {
		case change.Drift:
			c.Facts.EditedBy = old.Detail
		case change.Chart:
			c = withEffects(withOrigin(step, c), old.Change)
		}
		changes = append(changes, c)
	}
	return changes, nil
}

func openObject(text, namespace string) (*manifest.Object, error) {
	parsed, err := manifest.Parse(text)
	if err != nil || len(parsed) == 0 {
		return nil, err
	}
	parsed[0].Namespace = namespace
	return &parsed[0], nil
}

func withOrigin(step plan.Step, c change.Change) change.Change {
	switch {
	case c.After == nil:
		c.Origin = objects.OriginOf(*c.Before)
	case step.Rendered != nil && c.Key.Kind == "CustomResourceDefinition" && !strings.Contains(step.Rendered.Manifest, c.Key.Name):
		// Version 1 lists only the objects of crds/ that are written.
		c.Origin = change.CRDs
		c.Templated = true
	default:
		c.Origin = objects.OriginOf(*c.After)
	}
	return c
}

// withEffects gives a change the facts that its reviewer was shown. An object in the way is left for the write to find.
func withEffects(c change.Change, shown report.Change) change.Change {
	if shown.Effects.Has(report.Adopts) {
		c.Recorded = false
		c.Facts.Owner.Kind = change.Nobody
	}
	if shown.Effects.Has(report.Immutable | report.Replaces) {
		paths, _, _ := strings.Cut(shown.Detail, " cannot be changed in place")
		c.Facts.Immutable = change.Immutable{Known: true, Refused: true, Paths: []string{paths}}
		c.Facts.Loss = change.Loss{Known: true, Itself: strings.HasSuffix(shown.Detail, "may hold data")}
	}
	takes := strings.TrimSuffix(strings.TrimPrefix(shown.Detail, "takes "), " with it")
	switch {
	case shown.Effects.Has(report.DestroysData) && c.After != nil:
		c.Facts.ScalesClaimsAway = true
	case shown.Effects.Has(report.DestroysData):
		c.Facts.Loss = change.Loss{Known: true, Itself: takes == "", Takes: takes}
	}
	return c
}

// link gives the plan its table of objects, and the steps their moves.
func (old planV1) link(p *plan.Plan) error {
	if err := convert(&p.Holdings, old.Objects); err != nil {
		return err
	}
	for i, held := range p.Holdings {
		// Two clusters may have shared an address, so the release is part of what names one.
		at := slices.IndexFunc(old.Steps, func(entry stepV1) bool {
			return entry.Server == string(held.Cluster) && objects.IsRelease(spec.ID(entry.ID), held.Release)
		})
		if at >= 0 {
			p.Holdings[i].Cluster = p.Steps[at].Cluster
		}
	}
	if old.Objects == nil {
		for _, step := range p.Steps {
			p.Holdings = append(p.Holdings, step.ChangedHolding())
		}
	}
	table := objects.New(p.Holdings)
	for i, step := range p.Steps {
		p.Steps[i] = linked(step, table, old.Objects == nil)
	}
	return nil
}

func linked(step plan.Step, table *objects.Table, beforeEffects bool) plan.Step {
	shown := map[manifest.Key]change.Facts{}
	for _, c := range step.Changes {
		shown[c.Key] = c.Facts
	}
	if step.Writes() {
		step = step.WithMoves(table.Of(table.HoldingOf(step.Cluster, step.ID)))
	}
	for i, c := range step.Changes {
		if c.Arrives() {
			c.Facts = shown[c.Key]
		}
		// The reviewer of such a plan saw what was removed, and so approved that much.
		if beforeEffects && c.After == nil && c.MayLoseData && gate.ManifestShowsLoss(*c.Before) {
			c.Facts.Loss = change.Loss{Known: true, Itself: true}
		}
		c.Op, _ = change.Classify(c, step.Options)
		step.Changes[i] = c
	}
	return step
}
