package planner

import (
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/readers"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// neighbour is a selected release, with the manifest that it is to have.
type neighbour struct {
	plan.Step
	parser   kube.Parser
	manifest string
}

func neighboursOf(drafts []draft) []neighbour {
	var neighbours []neighbour
	for _, d := range drafts {
		if !d.failed() && d.contents != nil {
			neighbours = append(neighbours, neighbour{d.Step, d.contents.parser, d.contents.after[objects.Manifest]})
		}
	}
	return neighbours
}

// changedSource is a ConfigMap or a Secret as a step writes it, with the keys that this changes.
type changedSource struct {
	manifest.Object
	keys []string
	// revision has the release's objects as they were when the keys had their old values.
	revision map[manifest.Key]manifest.Object
}

// changedSources counts every revision since the last good one: a run may have been killed between a write and its restarts.
func (d *draft) changedSources() []changedSource {
	var sources []changedSource
	add := func(wanted manifest.Object, keys []string, revision map[manifest.Key]manifest.Object) {
		if len(keys) > 0 {
			sources = append(sources, changedSource{wanted, keys, revision})
		}
	}
	var newest map[manifest.Key]manifest.Object
	if len(d.revisions) > 0 {
		newest = d.revisions[len(d.revisions)-1]
	}
	for _, pair := range d.rewrites {
		key, wanted := pair.wanted.Key(), pair.wanted.Object
		if !readers.IsSource(key) {
			continue
		}
		for _, revision := range d.revisions {
			if stored, found := revision[key]; found {
				add(wanted, d.changedKeys(stored, wanted), revision)
			}
		}
		add(wanted, d.editedKeys(key), newest)
	}
	for _, c := range d.Changes {
		if readers.IsSource(c.Key) && c.Before != nil && c.After != nil && isWrittenWithoutPast(c, newest) {
			source := *c.After
			source.Namespace = c.Key.Namespace
			add(source, d.changedKeys(*c.Before, source), newest)
		}
	}
	return sources
}

// editedKeys lists the keys in which the write undoes an edit.
func (d *draft) editedKeys(source manifest.Key) []string {
	for _, c := range d.Facts.Live.Edited {
		if c.Key == source && c.Before != nil {
			return readers.Differing(readers.Entries(c.Before.Body), readers.Entries(c.After.Body))
		}
	}
	return nil
}

// isWrittenWithoutPast picks what is written before the workloads, and is in no stored manifest: an adopted or moved object, or a hook.
func isWrittenWithoutPast(c change.Change, newest map[manifest.Key]manifest.Object) bool {
	_, stored := newest[c.Key]
	return c.Origin == change.Chart && !stored || c.Origin == change.Hook &&
		strings.Contains(c.After.Annotation("helm.sh/hook"), "pre-upgrade")
}

func (d *draft) changedKeys(stored, wanted manifest.Object) []string {
	entries := readers.Entries(wanted.Body)
	keys := readers.Differing(readers.Entries(withIgnoredAsIn(stored, wanted, d.Options).Body), entries)
	staying := helm.KeysThatStay(stored, wanted)
	keys = slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(staying, key) })
	live := d.readings[wanted.Key()].Live
	if live == nil || d.Found.Status != spec.Deployed {
		return keys
	}
	// The chart may only be catching up with the cluster, as one that uses `lookup` does.
	differing := readers.Differing(readers.Entries(live.Object), entries)
	return slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(differing, key) })
}

// findStaleReaders looks through the selected releases for workloads whose pods keep a value that the draft changes.
func (p *Planner) findStaleReaders(d *draft) {
	if !d.Writes() || d.failed() || d.contents == nil {
		return
	}
	sources := d.changedSources()
	if len(sources) == 0 {
		return
	}
	others := slices.DeleteFunc(slices.Clone(p.around.neighbours), func(n neighbour) bool {
		return n.Number == d.Number || n.Cluster != d.Cluster
	})
	for _, n := range append(neighboursOf([]draft{*d}), others...) {
		if !slices.ContainsFunc(sources, func(source changedSource) bool { return strings.Contains(n.manifest, source.Name) }) {
			continue
		}
		wanted, _ := n.parser.Wanted(n.manifest) // it was parsed before, or is as it was stored
		for _, object := range kube.Distinct(wanted) {
			if reader, stale := p.staleReader(d, sources, n, object.Object); stale {
				d.Facts.Live.StaleReaders = append(d.Facts.Live.StaleReaders, reader)
			}
		}
	}
}

func (p *Planner) staleReader(d *draft, sources []changedSource, n neighbour, workload manifest.Object) (_ plan.StaleReader, stale bool) {
	if !workload.HasRollingPods() || isMadeAnew(n.Step, workload.Key()) {
		return plan.StaleReader{}, false
	}
	running := workload
	if reading, known := d.readings[workload.Key()]; known && reading.Err == nil {
		if reading.Live == nil {
			return plan.StaleReader{}, false
		}
		running.Body = reading.Live.Object
	}
	reader := plan.StaleReader{Workload: workload.Key(), Rolls: readers.Rolls(running) && readers.Rolls(workload)}
	reader.Restart = reader.Rolls && (d.Options.RestartStalePods || n.Options.RestartStalePods)
	reader.Wait = reader.Restart && (helm.WaitsForRollout(d.Options) || helm.WaitsForRollout(n.Options))
	if n.Number != d.Number {
		reader.Release = n.Name
	}
	for _, source := range sources {
		name := source.Kind + " " + source.Name
		reads := len(readers.ReadAtStart(workload, source.Key(), source.keys)) > 0 && !readers.IsReloaded(running, source.Object)
		if reads && !slices.Contains(reader.Reads, name) && !p.getsNewPods(d, source, n, workload, reader.Restart) {
			reader.Reads = append(reader.Reads, name)
		}
	}
	return reader, len(reader.Reads) > 0 && readers.HasPods(running) && readers.HasPods(workload)
}

func isMadeAnew(step plan.Step, workload manifest.Key) bool {
	c, changes := step.ChangeOf(workload)
	reinstalls := slices.ContainsFunc(step.Changes, func(c change.Change) bool { return c.Op == change.Reinstall })
	return changes && c.Before == nil || reinstalls
}

// getsNewPods reports whether the run replaces the workload's pods anyway.
func (p *Planner) getsNewPods(d *draft, source changedSource, n neighbour, workload manifest.Object, restarts bool) bool {
	key := workload.Key()
	anyway := n.Writes() && n.Options.RecreatePods || n.RestoresTemplate(key)
	if n.Number != d.Number {
		// Pods that may start before the source is written need their restart all the same.
		return (anyway || n.ChangesTemplate(key)) && (!restarts || p.runsAfter(n.Number, d.Number))
	}
	if before, found := source.revision[key]; found {
		return anyway || objects.Effects(withIgnoredAsIn(before, workload, d.Options), workload) == report.Restarts
	}
	return anyway || n.ChangesTemplate(key)
}

// runsAfter reports whether one step starts only once another is done.
func (p *Planner) runsAfter(step, other int) bool {
	if p.Settings.Mode == plan.Rollback {
		step, other = other, step
	}
	follows := make([]bool, len(p.around.order))
	for i, node := range p.around.order {
		follows[i] = node.Step == other || slices.ContainsFunc(node.Needs, func(need int) bool { return follows[need] })
		if node.Step == step {
			return follows[i]
		}
	}
	return false
}
