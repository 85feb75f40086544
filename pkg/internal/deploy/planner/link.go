package planner

import (
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// linkAll is the third phase. It finds the objects that move between releases, and sends no request.
func linkAll(drafts []draft, table *objects.Table) []draft {
	unrendered := slices.DeleteFunc(slices.Clone(drafts), func(d draft) bool { return !d.mayWantAnything() })
	linked := slices.Clone(drafts)
	for i, d := range linked {
		// An unrendered release is missing from the table, and so may want what this one drops.
		if at := slices.IndexFunc(unrendered, func(other draft) bool { return other.Number != d.Number && other.Cluster == d.Cluster }); at >= 0 {
			d.Facts.Unrendered = unrendered[at].Name
		}
		if d.Writes() && !d.failed() {
			d.Step = d.WithMoves(table.Of(table.HoldingOf(d.Cluster, d.ID)))
		}
		linked[i] = d
	}
	return linked
}

// mayWantAnything is true of a release whose objects are not known, as it is postponed or could not be planned.
func (d *draft) mayWantAnything() bool { return d.Facts.Postponed != "" || d.failed() }

// contents is what a release has and is to have, unparsed: most runs move nothing and never look.
type contents struct {
	parser        kube.Parser
	before, after map[objects.Place]string
}

// noteContents remembers the release's objects. rendered is nil if it is removed.
func (d *drafter) noteContents(parser kube.Parser, rendered *render.Rendered) {
	_, hooks := d.history.Baseline()
	d.contents = &contents{parser: parser, before: map[objects.Place]string{
		objects.Manifest: d.history.ManifestsSinceLastGood(), objects.Hook: hooks.Stream(storage.EveryHook),
	}}
	if rendered == nil {
		return
	}
	d.contents.after = map[objects.Place]string{
		objects.Manifest: rendered.Manifest, objects.Hook: rendered.Hooks.Stream(storage.EveryHook), objects.CRDs: rendered.CRDs,
	}
	if slices.ContainsFunc(d.Changes, func(c change.Change) bool { return c.Before == nil && kube.Object{Object: *c.After}.IsCRD() }) {
		d.contents.before[objects.CRDs] = helm.StoredCRDs(d.history)
	}
}

// mayMove lists the objects that come, go or change their place in some release, and reports whether any of them goes.
func mayMove(drafts ...draft) (keys map[manifest.Key]bool, anyLeaves bool) {
	keys = map[manifest.Key]bool{}
	for _, d := range drafts {
		for _, key := range d.keptAtRemoval {
			keys[key] = true
			anyLeaves = true
		}
		for _, c := range d.Changes {
			if c.Before == nil || c.After == nil || objects.OriginOf(*c.Before) != objects.OriginOf(*c.After) {
				keys[c.Key] = true
				anyLeaves = anyLeaves || c.Before != nil
			}
		}
	}
	return keys, anyLeaves
}

// newTable builds the table of the objects that may move. It parses nothing if there is none.
func newTable(drafts []draft, open []openMove) *objects.Table {
	keys, anyLeaves := mayMove(drafts...)
	for _, move := range open {
		for _, u := range move.objects {
			keys[u.Object.Key()] = true
			anyLeaves = true
		}
	}
	if len(keys) == 0 {
		return nil
	}
	holdings := make([]objects.Holding, len(drafts))
	var parsing errgroup.Group
	parsing.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range drafts {
		// An unchanged release matters only in that it goes on wanting what another drops.
		if !d.failed() && (d.Writes() || anyLeaves) {
			parsing.Go(func() error {
				holdings[i] = d.holding(keys)
				return nil
			})
		}
	}
	_ = parsing.Wait() // none returns an error
	return objects.New(slices.DeleteFunc(holdings, func(h objects.Holding) bool { return len(h.Before)+len(h.After) == 0 }))
}

// holding lists those of the keys' objects that the release has or is to have.
func (d *draft) holding(keys map[manifest.Key]bool) objects.Holding {
	h := objects.Holding{Cluster: d.Cluster, Release: spec.ID{Namespace: d.ID.Namespace, Name: d.ID.Name}}
	if d.contents == nil {
		return h
	}
	for _, place := range []objects.Place{objects.CRDs, objects.Hook, objects.Manifest} {
		// The changes of a first install are all of its manifest, and are parsed already.
		if place == objects.Manifest && d.Found.Status == spec.Absent {
			h.After = append(h.After, d.ChangedHolding().After...)
			continue
		}
		h.Before = append(h.Before, d.contents.entries(place, d.contents.before[place], keys)...)
		h.After = append(h.After, d.contents.entries(place, d.contents.after[place], keys)...)
	}
	// The changes start from the last good revision, so what they add and the release has all the same is from a later attempt.
	added := map[manifest.Key]bool{}
	for _, c := range d.Changes {
		added[c.Key] = c.Before == nil
	}
	for i, entry := range h.Before {
		h.Before[i].Attempted = entry.Place == objects.Manifest && added[entry.Key]
	}
	return h
}

// entries lists the keys' objects in a stream. One that cannot be parsed is an error where it is written.
func (c *contents) entries(place objects.Place, stream string, keys map[manifest.Key]bool) []objects.Entry {
	if stream == "" || !mayMention(stream, keys) {
		return nil
	}
	parsed, _ := c.parser.Stored(stream)
	var entries []objects.Entry
	for _, object := range parsed {
		if keys[object.Key()] {
			entries = append(entries, objects.Entry{Key: object.Key(), Place: place, Text: object.Text})
		}
	}
	return entries
}

// mayMention saves the parsing of a stream that names none of a few keys.
func mayMention(stream string, keys map[manifest.Key]bool) bool {
	const few = 32
	if len(keys) > few {
		return true
	}
	for key := range keys {
		if strings.Contains(stream, key.Name) {
			return true
		}
	}
	return false
}
