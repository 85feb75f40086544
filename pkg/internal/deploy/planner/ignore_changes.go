package planner

import (
	"context"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// ignoreChanges rewrites the fields of a new render that the release's ignoreChanges names. A render of the present
// revision is only compared, so it gets the stored values. One of the next revision is written, so it gets the live ones.
func (d *drafter) ignoreChanges(ctx context.Context, rendered *render.Rendered) error {
	if len(d.Options.IgnoreChanges) == 0 {
		return nil
	}
	stored, err := d.storedBodies()
	if err != nil {
		return err
	}
	written := rendered.Revision != d.Found.Revision
	for _, stream := range streamsOf(rendered) {
		if *stream, err = d.keepIgnored(ctx, *stream, stored, written); err != nil {
			return err
		}
	}
	return nil
}

// withoutIgnoredChanges gives the stored objects with the ignored fields as the rendered ones have them.
// The live value that goes into a new record is then no change.
func (d *drafter) withoutIgnoredChanges(stored, rendered []kube.Object) []manifest.Object {
	covered := map[manifest.Key][]manifest.Object{}
	for _, object := range rendered {
		if drift.Covers(object.Object, d.Options.IgnoreChanges) {
			covered[object.Key()] = append(covered[object.Key()], object.Object)
		}
	}
	objects := kube.Manifests(stored)
	for i, object := range objects {
		// Hooks for different events may share a key, and are paired in their order.
		if partners := covered[object.Key()]; len(partners) > 0 {
			objects[i] = withIgnoredAsIn(object, partners[0], d.Options)
			covered[object.Key()] = partners[1:]
		}
	}
	return objects
}

// withIgnoredAsIn returns an object with the fields that ignoreChanges names as another version of it has them.
func withIgnoredAsIn(object, other manifest.Object, options spec.Options) manifest.Object {
	if !drift.Covers(object, options.IgnoreChanges) {
		return object
	}
	return drift.AsStored(object, other.Body, options.IgnoreChanges)
}

// bodies holds raw objects by their keys.
type bodies map[manifest.Key]map[string]any

func (d *drafter) storedBodies() (bodies, error) {
	baseline, hooks := d.history.Baseline()
	// Of several versions of an object the last counts. An install that failed has no baseline, yet its values may be in use.
	earlier := hooks.Stream(storage.EveryHook) + d.history.ManifestsSinceLastGood() + "\n---\n" + baseline
	objects, err := d.parser(d.expected).Stored(earlier)
	stored := bodies{}
	for _, object := range objects {
		stored[object.Key()] = object.Body
	}
	return stored, err
}

func (d *drafter) keepIgnored(ctx context.Context, stream string, stored bodies, written bool) (string, error) {
	rules := d.Options.IgnoreChanges
	objects, err := d.parser(d.expected).Wanted(stream)
	if err != nil {
		return "", err
	}
	// The others stay zero, and so are not asked for.
	toRead := make([]kube.Object, len(objects))
	for i, object := range objects {
		if written && drift.Covers(object.Object, rules) {
			toRead[i] = object
		}
	}
	// A reviewer need not have the permission to read them, and then sees the stored values.
	live, err := d.readLive(ctx, toRead)
	if err != nil && !apierrors.IsForbidden(err) {
		return "", err
	}
	texts := map[int]string{}
	for i, object := range objects {
		kept := object.Object
		switch {
		case !drift.Covers(kept, rules):
			continue
		case !written:
			kept = drift.AsStored(kept, stored[object.Key()], rules)
		case live[i] == nil:
			kept = drift.WithKeptValues(kept, stored[object.Key()], nil, rules)
		default:
			kept = drift.WithKeptValues(kept, stored[object.Key()], live[i].Object, rules)
		}
		if !reflect.DeepEqual(kept.Body, object.Body) {
			texts[i] = kept.Text
		}
	}
	return withTexts(stream, objects, texts), nil
}

// withTexts gives some of a stream's objects, named by their position, a new text.
// It leaves the other documents as they are if it can.
func withTexts(stream string, objects []kube.Object, texts map[int]string) string {
	edited, inPlace := stream, true
	var rebuilt strings.Builder
	for i, object := range objects {
		text, changed := texts[i]
		if !changed {
			manifest.WriteDocument(&rebuilt, object.Source, object.Text)
			continue
		}
		manifest.WriteDocument(&rebuilt, object.Source, text)
		if object.Source != "" {
			text = "# Source: " + object.Source + "\n" + text
		}
		// An item of a List is no document of its own.
		inPlace = inPlace && strings.Count(edited, object.Text) == 1
		edited = strings.Replace(edited, object.Text, text, 1)
	}
	if inPlace {
		return edited
	}
	return rebuilt.String()
}
