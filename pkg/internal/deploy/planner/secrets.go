package planner

import (
	"context"
	"regexp"
	"slices"
)

// learnStoredSecrets tells the masker of the release's records, if anything of them may be printed.
// A release that is unchanged and has nothing to say saves the time.
func (d *drafter) learnStoredSecrets(ctx context.Context) error {
	if !d.HasAction() && d.err == nil && len(d.Findings) == 0 {
		return nil
	}
	if d.target == nil {
		d.cluster.Records.LearnStoredSecrets(d.history, d.inputs.Values)
		return nil
	}
	d.cluster.Records.LearnStoredSecrets(d.history.With(d.target), nil)
	return d.cluster.Records.LearnRollbackSecrets(ctx, d.history, d.target.ID)
}

var secretKind = regexp.MustCompile(`kind["']?:\s*["']?Secret`)

// noteUncompared remembers the manifests that may have Secrets which no parser has seen.
func (d *drafter) noteUncompared(streams ...string) {
	for _, stream := range streams {
		if secretKind.MatchString(stream) {
			d.uncompared = append(d.uncompared, stream)
		}
	}
}

// learnUncomparedSecrets has the Secrets that are in no diff masked too, since their data may show up in any release's.
// A run in which all is unchanged and ready, and that saves no plan, prints none, and saves the time.
func (p *Planner) learnUncomparedSecrets(drafts ...draft) {
	if !p.Portable && !slices.ContainsFunc(drafts, func(d draft) bool { return d.HasAction() || d.failed() || d.Facts.Health != nil }) {
		return
	}
	for _, d := range drafts {
		for _, stream := range d.uncompared {
			d.cluster.Renderer.LearnSecrets(stream)
		}
	}
}
