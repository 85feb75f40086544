package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// Saved is a plan with all that it takes to carry it out elsewhere. Its JSON is a stored format.
type Saved struct {
	Environment string `json:"environment"`
	Policy      Policy `json:"policy"`
	// Files holds, for each state file, the places in this list of the files that it follows.
	Files    [][]int         `json:"files"`
	Releases []savedRelease  `json:"releases"`
	Charts   []*charts.Chart `json:"charts"`
	Steps    []savedStep     `json:"steps"`
	// Objects is the run's table. It is null in a plan from before there was one.
	Objects []objects.Holding `json:"objects"`
}

// savedRelease is what ordering needs of every release, selected or not.
type savedRelease struct {
	ID        spec.ID       `json:"id"`
	Source    spec.Position `json:"source"`
	File      int           `json:"file"`
	Needs     []spec.ID     `json:"needs,omitempty"`
	Installed bool          `json:"installed"`
	Enabled   bool          `json:"enabled"`
}

type savedStep struct {
	// Release and Chart are places in Saved's lists, or -1.
	Release     int                 `json:"release"`
	Chart       int                 `json:"chart"`
	ID          spec.ID             `json:"id"`
	Options     spec.Options        `json:"options"`
	Hooks       []savedHook         `json:"hooks,omitempty"`
	OwnerLabels storage.OwnerLabels `json:"mark"`
	Found       storage.Summary     `json:"found"`

	Action      report.Action `json:"action"`
	Suspended   bool          `json:"suspended,omitempty"`
	AsInstall   bool          `json:"asInstall,omitempty"`
	Provisional bool          `json:"provisional,omitempty"`
	Reason      string        `json:"reason,omitempty"`
	Cause       string        `json:"cause,omitempty"`
	Refusal     string        `json:"refusal,omitempty"`
	// Cluster is what the table calls the release's cluster.
	Cluster          string           `json:"cluster,omitempty"`
	Images           []report.Image   `json:"images,omitempty"`
	Values           typedValues      `json:"values,omitempty"`
	Patches          spec.Patches     `json:"patches,omitzero"`
	Rendered         *render.Rendered `json:"rendered,omitempty"`
	Changes          []savedChange    `json:"changes,omitempty"`
	Drift            []savedChange    `json:"drift,omitempty"`
	NamespaceChanges []savedChange    `json:"namespaceChanges,omitempty"`
}

type savedChange struct {
	report.Change
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Save makes a plan that has not failed independent of the files it came from.
func (p *Planner) Save(ctx context.Context, plan *Plan) (*Saved, error) {
	saved := &Saved{Environment: plan.State.Environment, Policy: p.Policy, Objects: []objects.Holding{}}
	if len(plan.Steps) > 0 {
		saved.Objects = append(saved.Objects, plan.Steps[0].table.Holdings()...)
	}
	files, releases, shared := placesOf[*spec.File]{}, placesOf[*spec.Release]{}, placesOf[*charts.Chart]{}
	var addFile func(*spec.File) int
	addFile = func(file *spec.File) int {
		at, isNew := files.place(file)
		if isNew {
			saved.Files = append(saved.Files, []int{})
			for _, earlier := range file.After {
				place := addFile(earlier)
				saved.Files[at] = append(saved.Files[at], place)
			}
		}
		return at
	}
	for _, release := range plan.State.Releases {
		releases.place(release)
		saved.Releases = append(saved.Releases, savedRelease{
			release.ID, release.Source, addFile(release.File), release.Needs, release.Installed, release.Enabled,
		})
	}
	for _, step := range plan.Steps {
		entry, err := saveStep(ctx, step)
		if err != nil {
			return nil, fmt.Errorf("release %s: %w", step.Name, err)
		}
		if !step.Undeclared {
			entry.Release = releases[step.Release]
		}
		var isNew bool
		if entry.Chart, isNew = shared.place(step.Chart); isNew {
			saved.Charts = append(saved.Charts, step.Chart)
		}
		saved.Steps = append(saved.Steps, entry)
	}
	return saved, nil
}

// placesOf numbers pointers in the order in which they are met. nil is -1.
type placesOf[P comparable] map[P]int

func (places placesOf[P]) place(pointer P) (at int, isNew bool) {
	var none P
	if pointer == none {
		return -1, false
	}
	at, known := places[pointer]
	if !known {
		at = len(places)
		places[pointer] = at
	}
	return at, !known
}

func saveStep(ctx context.Context, step Step) (savedStep, error) {
	hooks, err := saveHooks(ctx, step.Release.Hooks)
	return savedStep{
		Release: -1, ID: step.ID, Options: step.Release.Options, Hooks: hooks, OwnerLabels: step.OwnerLabels, Found: step.Found,
		Action: step.Decision.Action, Suspended: step.Decision.Suspended, AsInstall: step.Decision.AsInstall,
		Provisional: step.Provisional, Reason: step.Reason, Values: step.Inputs.Values, Patches: step.Inputs.Patches,
		Cause: step.cause, Refusal: step.Refusal, Cluster: step.cluster.Server(), Images: step.Images,
		Rendered: step.Rendered, Changes: saveChanges(step.Changes), Drift: saveChanges(step.Drift), NamespaceChanges: saveChanges(step.NamespaceChanges),
	}, err
}

func saveChanges(changes []diff.Change) []savedChange {
	saved := make([]savedChange, len(changes))
	for i, change := range changes {
		saved[i].Change = change.Change
		if change.Before != nil {
			saved[i].Before = change.Before.Text
		}
		if change.After != nil {
			saved[i].After = change.After.Text
		}
	}
	return saved
}

// typedValues keeps integers and floats apart in JSON, since templates print them differently.
type typedValues map[string]any

func (v typedValues) MarshalJSON() ([]byte, error) {
	return json.Marshal(spellFloats(map[string]any(v)))
}

func (v *typedValues) UnmarshalJSON(data []byte) error {
	return kubejson.Unmarshal(data, (*map[string]any)(v))
}

func spellFloats(value any) any {
	switch value := value.(type) {
	case float64:
		return json.Number(strconv.FormatFloat(value, 'e', -1, 64))
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = spellFloats(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[name] = spellFloats(field)
		}
		return fields
	}
	return value
}
