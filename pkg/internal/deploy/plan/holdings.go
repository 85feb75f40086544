package plan

import (
	"cmp"
	"iter"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// contents is what a release has and is to have, unparsed: most runs move nothing and never look.
type contents struct {
	parser        kube.Parser
	before, after map[objects.Place]string
}

// noteContents remembers the release's objects. rendered is nil if it is removed.
func (b *stepBuilder) noteContents(parser kube.Parser, rendered *render.Rendered) {
	_, hooks := b.history.Baseline()
	b.contents = &contents{parser: parser, before: map[objects.Place]string{
		objects.Manifest: b.history.ManifestsSinceLastGood(), objects.Hook: hooks.Stream(storage.EveryHook),
	}}
	if rendered == nil {
		return
	}
	b.contents.after = map[objects.Place]string{
		objects.Manifest: rendered.Manifest, objects.Hook: rendered.Hooks.Stream(storage.EveryHook), objects.CRDs: rendered.CRDs,
	}
	if slices.ContainsFunc(b.Changes, func(c diff.Change) bool { return c.Before == nil && kube.Object{Object: *c.After}.IsCRD() }) {
		b.contents.before[objects.CRDs] = helm.StoredCRDs(b.history)
	}
}

// displaced lists the objects that come, go or change their place in some release, and reports whether any of them goes.
func displaced(steps ...Step) (keys map[manifest.Key]bool, leaving bool) {
	keys = map[manifest.Key]bool{}
	for _, step := range steps {
		for _, key := range step.keptAtRemoval {
			keys[key], leaving = true, true
		}
		for _, c := range step.Changes {
			if c.Before == nil || c.After == nil || isHook(*c.Before) != isHook(*c.After) {
				keys[cmp.Or(c.After, c.Before).Key()], leaving = true, leaving || c.Before != nil
			}
		}
	}
	return keys, leaving
}

func isHook(object manifest.Object) bool { return object.Annotation("helm.sh/hook") != "" }

// newTable builds the table of the objects that are displaced. It sends no request, and parses nothing if none is.
func newTable(steps []Step) *objects.Table {
	keys, leaving := displaced(steps...)
	if len(keys) == 0 {
		return nil
	}
	holdings := make([]objects.Holding, len(steps))
	var parsing errgroup.Group
	parsing.SetLimit(runtime.GOMAXPROCS(0))
	for i, step := range steps {
		// An unchanged release matters only in that it goes on wanting what another drops.
		if step.Err == nil && (step.Writes() || leaving) {
			parsing.Go(func() error {
				holdings[i] = step.holding(keys)
				return nil
			})
		}
	}
	_ = parsing.Wait() // none returns an error
	return objects.New(slices.DeleteFunc(holdings, func(h objects.Holding) bool { return len(h.Before)+len(h.After) == 0 }))
}

// holding lists those of the keys' objects that the release has or is to have.
func (s Step) holding(keys map[manifest.Key]bool) objects.Holding {
	h := objects.Holding{Cluster: s.cluster.Server(), Release: spec.ID{Namespace: s.ID.Namespace, Name: s.ID.Name}}
	add := func(entries *[]objects.Entry, place objects.Place, found []manifest.Object) {
		for _, object := range found {
			if keys[object.Key()] {
				*entries = append(*entries, objects.Entry{Key: object.Key(), Place: place, Text: object.Text})
			}
		}
	}
	for _, place := range []objects.Place{objects.CRDs, objects.Hook, objects.Manifest} {
		var before, after []manifest.Object
		switch {
		// The changes of a first install are all of its manifest, and are all that a plan from before the table has.
		case place == objects.Manifest && (s.contents == nil || s.Found.Status == spec.Absent):
			before, after = s.changedManifest()
		case s.contents != nil:
			before, after = s.contents.parse(s.contents.before[place], keys), s.contents.parse(s.contents.after[place], keys)
		}
		add(&h.Before, place, before)
		add(&h.After, place, after)
	}
	// The changes start from the last good revision, so what they add and the release has all the same is from a later attempt.
	added := map[manifest.Key]bool{}
	for _, c := range s.Changes {
		added[keyOf(c)] = c.Before == nil
	}
	for i, entry := range h.Before {
		h.Before[i].Attempted = entry.Place == objects.Manifest && added[entry.Key]
	}
	return h
}

// changedManifest gives both sides of the changes, but for hooks and crds/.
func (s Step) changedManifest() (before, after []manifest.Object) {
	for _, c := range s.Changes {
		if c.Before != nil && !isHook(*c.Before) {
			before = append(before, *c.Before)
		}
		if c.After != nil && !isHook(*c.After) && !s.inFolder(*c.After) {
			after = append(after, *c.After)
		}
	}
	return before, after
}

// inFolder reports whether an object of the step's changes comes from a chart's crds/.
func (s Step) inFolder(object manifest.Object) bool {
	return slices.Contains(s.folder, object.Key()) || s.Moves.In[object.Key()].To.Place == objects.CRDs
}

// parse passes over a stream that names none of a few keys. One that cannot be parsed is an error where it is written.
func (c *contents) parse(stream string, keys map[manifest.Key]bool) []manifest.Object {
	const few = 32
	mentioned := len(keys) > few
	for key := range keys {
		if mentioned {
			break
		}
		mentioned = strings.Contains(stream, key.Name)
	}
	if !mentioned || stream == "" {
		return nil
	}
	parsed, _ := c.parser.Stored(stream)
	return kube.Manifests(parsed)
}

// objectOf reads an entry of the table back.
func objectOf(entry objects.Entry) *manifest.Object {
	parsed, _ := manifest.Parse(entry.Text) // it was parsed before
	if len(parsed) == 0 {
		return &manifest.Object{Kind: entry.Key.Kind, Namespace: entry.Key.Namespace, Name: entry.Key.Name}
	}
	parsed[0].Namespace = entry.Key.Namespace
	return &parsed[0]
}

// Arrivals gives each object that the release takes, as it was written where it comes from.
func (s Step) Arrivals() iter.Seq2[objects.Move, manifest.Object] {
	return func(yield func(objects.Move, manifest.Object) bool) {
		for _, move := range s.Moves.In {
			if !yield(move, *objectOf(move.From)) {
				return
			}
		}
	}
}
