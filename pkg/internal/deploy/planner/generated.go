package planner

import (
	"bytes"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/generated"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/source/charts"
)

// compareAsStored compares a render of the present revision, in which generated passwords count as the stored ones.
// It looks for them only if a Secret differs, so a chart without random content is rendered once.
func (d *drafter) compareAsStored(ctx context.Context, rendered *render.Rendered) error {
	if err := d.compare(ctx, rendered); err != nil || !slices.ContainsFunc(d.Changes, changesSecret) {
		return err
	}
	stored, err := d.storedBodies()
	if err != nil {
		return err
	}
	if kept, err := d.keepGenerated(ctx, rendered, stored); err != nil || !kept {
		return err
	}
	return d.compare(ctx, rendered)
}

func changesSecret(c change.Change) bool { return c.After != nil && generated.IsSecret(*c.After) }

// keepPasswords gives the generated passwords of a render that is to be written their live values, or else the stored ones.
func (d *drafter) keepPasswords(ctx context.Context, rendered *render.Rendered) error {
	stream := rendered.Manifest + "\n" + rendered.Hooks.Stream(storage.EveryHook)
	if !secretKind.MatchString(stream) {
		return nil
	}
	secrets, err := d.parser(d.expected).Wanted(stream)
	if err != nil {
		return err
	}
	secrets = slices.DeleteFunc(secrets, func(object kube.Object) bool { return !generated.IsSecret(object.Object) })
	stored, err := d.storedBodies()
	if err != nil {
		return err
	}
	// A reviewer need not have the permission to read them, and then sees the stored values.
	found, err := d.readLive(ctx, secrets)
	if err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	live := bodies{}
	for i, secret := range secrets {
		if found[i] != nil {
			live[secret.Key()] = found[i].Object
		}
	}
	if len(live) == 0 && !slices.ContainsFunc(secrets, func(secret kube.Object) bool { return stored[secret.Key()] != nil }) {
		return nil
	}
	_, err = d.keepGenerated(ctx, rendered, live, stored)
	return err
}

// keepGenerated gives each generated password, and its copies, the value that the first of the sources has for it.
func (d *drafter) keepGenerated(ctx context.Context, rendered *render.Rendered, sources ...bodies) (kept bool, err error) {
	random := d.randomFields(ctx, rendered)
	if random.err != nil || random.otherObjects || len(random.fields) == 0 || encryptsValues(d.chart) {
		return false, random.err
	}
	ours, err := d.parseStreams(rendered)
	if err != nil {
		return false, err
	}
	theirs, err := d.parseStreams(random.other)
	if err != nil {
		return false, err
	}
	passwords := generated.Find(kube.Manifests(slices.Concat(ours...)), kube.Manifests(slices.Concat(theirs...)))
	passwords = passwords.KeptFrom(func(place generated.Place) (string, bool) {
		for _, source := range sources {
			if value, found := generated.Value(source[place.Secret], place.Key); found {
				return value, true
			}
		}
		return "", false
	})
	if len(passwords) == 0 {
		return false, nil
	}
	rewrite(rendered, random.other, ours, theirs, passwords)
	rewrite(random.other, rendered, theirs, ours, passwords.Swapped())
	d.random[rendered] = differenceOf(rendered, random.other)
	d.keptPasswords = passwords.Rules()
	return true, nil
}

// encryptsValues reports whether a chart may make, of a given value, something that looks wholly random.
// Keeping that would hold back a change to the value.
func encryptsValues(chart *charts.Chart) bool {
	return slices.ContainsFunc(chart.Files, func(file charts.File) bool { return bytes.Contains(file.Data, []byte("encryptAES")) })
}

// streamsOf lists the manifest of a render, and then those of its hooks.
func streamsOf(rendered *render.Rendered) []*string {
	streams := []*string{&rendered.Manifest}
	for _, hook := range rendered.Hooks {
		streams = append(streams, &hook.Manifest)
	}
	return streams
}

func (d *drafter) parseStreams(rendered *render.Rendered) ([][]kube.Object, error) {
	var all [][]kube.Object
	for _, stream := range streamsOf(rendered) {
		objects, err := d.parser(d.expected).Wanted(*stream)
		if err != nil {
			return nil, err
		}
		all = append(all, objects)
	}
	return all, nil
}

// rewrite puts the kept passwords into a render. ours and theirs hold the objects of each stream of the two renders.
func rewrite(rendered, other *render.Rendered, ours, theirs [][]kube.Object, passwords generated.Passwords) {
	for i, stream := range streamsOf(rendered) {
		texts := map[int]string{}
		for j, object := range ours[i] {
			if kept, changed := passwords.InObject(object.Object, theirs[i][j].Object); changed {
				texts[j] = kept.Text
			}
		}
		*stream = withTexts(*stream, ours[i], texts)
	}
	rendered.Notes = passwords.InText(rendered.Notes, other.Notes)
}
