package helmfile

import (
	"cmp"
	"context"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// scope is the state values known at some point of a file, as layers from weakest to strongest.
// Its tables are shared, and never changed in place.
type scope struct {
	name        string
	kubeContext string
	// defaults come from the top-level `values`.
	defaults map[string]any
	// values come from the environment's values and secrets, and those that the file was given.
	values map[string]any
	// sets come from --state-values-set.
	sets map[string]any
}

func (s scope) merged() map[string]any {
	return values.ByIndex.Merge(values.Sparse.Merge(s.defaults, s.values), s.sets)
}

func (f *file) firstScope(ctx context.Context) (scope, error) {
	first := scope{name: f.run.Environment}
	if f.fromCommandLine && len(f.run.StateFiles) > 0 {
		var err error
		if f.given, err = f.readStateValues(ctx, stateList{entries: f.stateValuesFileEntries()}, first); err != nil {
			return first, err
		}
	}
	if f.fromCommandLine {
		first.sets = f.run.stateSets
	}
	if f.inheritsKey("environments") {
		first = f.parent.scope
	}
	return f.withGiven(first), nil
}

func (f *file) withGiven(s scope) scope {
	if f.given != nil {
		s.values = values.Sparse.Merge(s.values, f.given)
	}
	return s
}

// stateValuesFileEntries looks for each --state-values-file beside the release file, as
// helmfile does, and only then in the working directory.
func (f *file) stateValuesFileEntries() []entry {
	entries := make([]entry, len(f.run.StateFiles))
	for i, path := range f.run.StateFiles {
		if here := absolute(f.run.workDir, path); !exists(absolute(f.dir, path)) && exists(here) {
			path = here
		}
		entries[i] = entry{placed: placed{spec.Position{File: "--state-values-file"}}, path: path}
	}
	return entries
}

// extend adds the values that a part declares. Its values files see only what came before the part.
func (f *file) extend(ctx context.Context, before scope, doc *document) (scope, error) {
	env := doc.Environments[before.name]
	if len(doc.Values)+len(env.Values)+len(env.Secrets) == 0 && env.KubeContext == "" {
		return before, nil
	}
	defaults, err := f.readStateValues(ctx, stateList{entries: doc.Values, defaults: true}, before)
	if err != nil {
		return before, err
	}
	secret := &stateReader{file: f, list: stateList{entries: env.Secrets, policy: env.or(doc.missingFiles), secret: true}, seen: before}
	if err := secret.read(ctx); err != nil {
		return before, err
	}
	plain, err := f.readStateValues(ctx,
		stateList{entries: env.Values, policy: env.missingFiles, firstWins: env.firstWins(), hcl: secret.list.hcl}, before)
	if err != nil {
		return before, err
	}
	after := before
	after.kubeContext = cmp.Or(before.kubeContext, env.KubeContext)
	after.defaults = values.Sparse.Merge(before.defaults, defaults)
	after.values = values.Sparse.Merge(before.values, values.Replace.Merge(plain, secret.merged))
	return after, nil
}

// environmentData is .Environment in a template.
type environmentData struct {
	Name         string
	KubeContext  string
	Values       map[string]any
	Defaults     map[string]any
	CLIOverrides map[string]any
}

// stateData is the dot of a release file and of a state values file.
type stateData struct {
	Environment environmentData
	Namespace   string
	Values      map[string]any
	StateValues map[string]any
}

func (s scope) environmentData() environmentData {
	return environmentData{
		Name: s.name, KubeContext: s.kubeContext, Values: orEmpty(s.values), Defaults: orEmpty(s.defaults), CLIOverrides: orEmpty(s.sets),
	}
}

func orEmpty(table map[string]any) map[string]any {
	if table == nil {
		return map[string]any{}
	}
	return table
}

// copied returns the data with tables of its own, for a template that changes them.
func (d stateData) copied() stateData {
	env := &d.Environment
	env.Values = values.Clone(env.Values)
	env.Defaults = values.Clone(env.Defaults)
	env.CLIOverrides = values.Clone(env.CLIOverrides)
	d.Values = values.Clone(d.Values)
	d.StateValues = d.Values
	return d
}

func (f *file) stateData(seen scope) gotmpl.Data {
	return func(use gotmpl.Use) any {
		merged := seen.merged()
		data := stateData{Environment: seen.environmentData(), Namespace: f.run.Namespace, Values: merged, StateValues: merged}
		data.Environment.Values = values.ByIndex.Merge(seen.values, seen.sets)
		if use != gotmpl.Read {
			return data.copied()
		}
		return data
	}
}

// releaseIdentity is .Release in a release's fields and values files.
type releaseIdentity struct {
	Name         string
	Namespace    string
	Labels       map[string]string
	Chart        string
	ChartVersion string
	KubeContext  string
}

// releaseData is the dot of a release's fields and values files.
type releaseData struct {
	stateData
	Release     releaseIdentity
	KubeContext string
	Chart       string
}

// finalData is what templates see once the whole file has been read.
func (f *file) finalData() stateData {
	return stateData{Environment: f.scope.environmentData(), Namespace: f.doc.Namespace, Values: f.values, StateValues: f.values}
}

// releaseData serves the templates of one release in turn. Each sees the changes that those before it made to .Values.
func (f *file) releaseData(r *release) gotmpl.Data { return f.releaseDataWith(r, f.values) }

func (f *file) releaseDataWith(r *release, table map[string]any) gotmpl.Data {
	data := releaseData{
		stateData: f.finalData(), KubeContext: f.doc.KubeContext, Chart: f.doc.Chart,
		Release: releaseIdentity{r.Name, r.Namespace, r.Labels, r.Chart, r.Version, r.KubeContext},
	}
	data.Values, data.StateValues = table, table
	copied := false
	return func(use gotmpl.Use) any {
		if use == gotmpl.Change && !copied {
			data.stateData = data.copied()
			copied = true
		}
		return data
	}
}
