package planner

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/managed"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// findOverwrites finds the edits in the cluster that the step's write would undo.
func (d *draft) findOverwrites(ctx context.Context) {
	facts := &d.Facts.Live
	facts.Overwrites, facts.Edited = nil, nil
	if _, err := d.readLive(ctx, d.toRewrite()); err != nil {
		facts.Unread = err.Error()
	}
	rules := slices.Concat(d.Options.DriftIgnore, d.Options.IgnoreChanges)
	for _, pair := range d.rewrites {
		switch reading := d.readings[pair.wanted.Key()]; {
		case reading.Err != nil, drift.Ignored(pair.wanted.Object, rules):
		case reading.Live == nil:
			d.noteDeleted(pair)
		case drift.MayHaveEdits(pair.stored.Object, reading.Live.Object, kube.FieldManager):
			write := d.writeOf(pair, rules)
			edits := slices.DeleteFunc(drift.Undone(write, reading.Live.Object), func(edit drift.Edit) bool {
				return edit.Field() == "spec.replicas" && d.isAutoscaled(ctx, pair.wanted)
			})
			d.noteEdits(write, edits, reading.Live.Object)
		}
	}
}

// writeOf says how the writer will merge an object.
func (d *draft) writeOf(pair rewritten, rules []spec.DriftRule) drift.Write {
	write := helm.WriteOf(d.ID, pair.stored, pair.wanted)
	write.Rules = rules
	write.Partial = d.Found.Status != spec.Deployed || pair.arrives
	write.Repairs = slices.ContainsFunc(d.Drift, func(c change.Change) bool { return c.Key == pair.wanted.Key() })
	write.Replaces = d.Options.Force
	write.ServerSide, _ = helm.AppliesServerSide(d.Options, d.Found) // options that contradict each other are a finding
	// The keys of stringData never conflict, since the server stores them under another name.
	write.YieldsToOthers = write.ServerSide && helm.RefusesConflicts(d.Options) && !write.Repairs && pair.wanted.Body["stringData"] == nil
	plain := d.Decision.Action == report.Upgrade && !pair.arrives && !write.Repairs
	write.TwoWay = plain && pair.wanted.BuiltInType() == nil && !write.Replaces && !write.ServerSide
	return write
}

// isAutoscaled is false if that cannot be found out, since the write then sets the count.
func (d *draft) isAutoscaled(ctx context.Context, object kube.Object) bool {
	wanted, _ := d.cluster.Renderer.Parser(d.served, d.ID.Namespace).Wanted(d.Rendered.Manifest) // it was parsed before
	targets, _ := d.cluster.Objects.ScaleTargets(ctx, object.Namespace, nil, wanted)
	return slices.ContainsFunc(targets, func(target helm.ScaleTarget) bool { return target.Kind == object.Kind && target.Name == object.Name })
}

// noteDeleted passes over a Job or a Pod, which is often cleared away once it has ended.
func (d *draft) noteDeleted(pair rewritten) {
	if d.Found.Status != spec.Deployed || pair.arrives || helm.RunsPods(pair.wanted.Kind) {
		return
	}
	shown := d.NewChange(change.Drift, nil, &pair.stored.Object)
	shown.Facts.EditedBy = drift.Deleted
	facts := &d.Facts.Live
	facts.Edited = append(facts.Edited, shown)
	facts.Overwrites = append(facts.Overwrites, plan.Overwrite{Object: shown.Key})
}

func (d *draft) noteEdits(write drift.Write, edits []drift.Edit, live map[string]any) {
	if len(edits) == 0 {
		return
	}
	stored, seen := manifest.FromBody(write.Stored.Body), drift.WithEdits(write.Stored, edits)
	shown := d.NewChange(change.Drift, new(manifest.FromBody(seen.Body)), &stored)
	shown.Key = write.Wanted.Key()
	shown.Facts.EditedBy = drift.Authors(stored, seen, live)
	facts := &d.Facts.Live
	facts.Edited = append(facts.Edited, shown)

	d.cluster.Objects.LearnCredentials(d.ID.Name, seen)
	maskedLive, maskedWanted := d.cluster.Objects.MaskPair(d.Name, seen.Body, write.Wanted.Body)
	for _, edit := range edits {
		facts.Overwrites = append(facts.Overwrites, plan.Overwrite{
			Object: shown.Key, Field: edit.Field(), Author: edit.Author, Identity: identityOf(edit),
			Live: inLine(edit, edit.Live, maskedLive), Wanted: inLine(edit, edit.Wanted, maskedWanted),
		})
	}
}

// identityOf changes with a value that a person sets. A controller may write a new one at any time, and that mends nothing.
func identityOf(edit drift.Edit) string {
	if !drift.IsPerson(edit.Manager) {
		return edit.Manager
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(asJSON(edit.Live))))
}

// longestValue has room for an image with its digest.
const longestValue = 140

// inLine words one side of an edit. A long value is left out whole, because the masker would not know a part of a secret.
func inLine(edit drift.Edit, value any, masked map[string]any) string {
	shown, found := managed.Lookup(masked, edit.Path)
	text := asJSON(shown)
	switch {
	case value == nil:
		return "none"
	case !found, masked["kind"] == "Secret" && strings.HasPrefix(edit.Field(), "data"):
		return "(hidden)"
	case len(text) > longestValue, strings.Contains(text, `\n`):
		return fmt.Sprintf("(%d bytes)", len(asJSON(value)))
	}
	return text
}

func asJSON(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSpace(text.String())
}

// RecheckEdits reads the step's objects again, and returns it with the edits that its saved plan did not show.
func (p *Planner) RecheckEdits(ctx context.Context, whole *plan.Plan, approved plan.Step, history *storage.History) (plan.Step, error) {
	d := draft{Step: approved, source: p.sources[approved.Number], past: pastOf(history)}
	var err error
	if d.served, err = d.cluster.Renderer.APIsSince(ctx, time.Time{}); err != nil {
		return approved, err
	}
	d.findRewrites(d.cluster.Renderer.Parser(d.served, d.ID.Namespace))
	if _, err := d.readLive(ctx, d.toRewrite()); err != nil {
		return approved, fmt.Errorf("look for edits that were made since the plan was saved: %w", err)
	}
	d.findOverwrites(ctx)
	approved.Facts.Live.Unshown = slices.DeleteFunc(d.Facts.Live.Overwrites, func(edit plan.Overwrite) bool {
		// Deleting an object is the way past a change that cannot be made in place.
		c, _ := approved.ChangeOf(edit.Object)
		return edit.Field == "" && c.Facts.Immutable.Refused || hasShown(approved, edit, d.Facts.Live.Edited)
	})
	return checked(whole, approved), nil
}

// hasShown reports whether a saved step names the edit. One of version 1 names none, and can only have shown the same drift.
func hasShown(saved plan.Step, edit plan.Overwrite, edited []change.Change) bool {
	names := func(known plan.Overwrite) bool {
		return known.Object == edit.Object && known.Field == edit.Field && known.Identity == edit.Identity
	}
	liveSide := func(changes []change.Change) (body map[string]any, found bool) {
		at := slices.IndexFunc(changes, func(c change.Change) bool { return c.Key == edit.Object })
		if at < 0 || changes[at].Before == nil {
			return nil, at >= 0
		}
		return changes[at].Before.Body, true
	}
	then, drifted := liveSide(saved.Drift)
	now, _ := liveSide(edited)
	return slices.ContainsFunc(saved.Facts.Live.Overwrites, names) || drifted && asJSON(then) == asJSON(now)
}
