package storage

import (
	"bytes"
	"encoding/json"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
)

// Content is what a revision deploys.
type Content struct {
	Chart    *chart.Chart
	Values   map[string]any
	Manifest string
	Hooks    Hooks
	Notes    string
	// ComparedCRDs may be nil.
	ComparedCRDs *ComparedCRDs
}

func (c Content) release() release.Release {
	return release.Release{Chart: c.Chart, Config: c.Values, Manifest: c.Manifest, Hooks: c.Hooks, Info: &release.Info{Notes: c.Notes}}
}

// Content decodes what the revision deployed, with its hooks as they were before they ran.
func (r *Record) Content() (Content, error) {
	whole, err := r.whole()
	if err != nil {
		return Content{}, err
	}
	for _, hook := range whole.Hooks {
		hook.LastRun = release.HookExecution{}
	}
	return Content{Chart: whole.Chart, Values: whole.Config, Manifest: whole.Manifest, Hooks: whole.Hooks, Notes: whole.Info.Notes}, nil
}

func (r *Record) values() (values map[string]any) {
	_ = json.Unmarshal(r.Values, &values) // a record without a table of values has no secret in one
	return values
}

// HasValues reports whether the revision was given just these values.
func (r *Record) HasValues(values map[string]any) bool {
	if len(values) == 0 {
		return len(r.values()) == 0
	}
	encoded, err := json.Marshal(values)
	return err == nil && bytes.Equal(encoded, r.Values)
}
