package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// validate finds what would make a write of the render fail for certain, and what its reviewers should know.
func (b *stepBuilder) validate(rendered *render.Rendered) error {
	parser, err := b.checkKinds(rendered)
	b.Defines = defined(b.Changes)
	b.noteContents(parser, rendered)
	if err != nil {
		return err
	}
	return b.noteDroppedAPIs(parser)
}

func (b *stepBuilder) checkKinds(rendered *render.Rendered) (kube.Parser, error) {
	options := b.Release.Options
	running := storage.HookFilter{Install: rendered.Install && !options.NoHooks, Upgrade: !rendered.Install && !options.NoHooks}
	objects, parser, err := b.read(rendered, rendered.Manifest+"\n"+rendered.Hooks.Stream(running))
	if err != nil {
		return parser, err
	}
	var errs []error
	var awaited []string
	lenient := b.expect.mayChange || options.DisableValidation || options.DisableValidationOnInstall && rendered.Install
	for _, object := range objects {
		switch {
		case object.APIVersion == "" || object.Kind == "" || object.Name == "" && !generatesName(object.Object):
			errs = append(errs, fmt.Errorf("%s renders an object without apiVersion, kind or metadata.name", object.Source))
		case helm.CheckObject(object) != nil:
			errs = append(errs, helm.CheckObject(object))
		case !object.Served() && !lenient:
			errs = append(errs, fmt.Errorf("%w; install its CRD first, or name the release that brings it under `needs`", &kube.UnservedError{Object: object}))
		case !object.Served() || slices.Contains(b.expect.pendingCRDs, object.Resource):
			awaited = append(awaited, object.Kind)
		}
	}
	if slices.Sort(awaited); len(awaited) > 0 {
		b.Provisional = true
		b.noticef("not yet validated: the cluster has yet to get the CRD of %s", shortList(slices.Compact(awaited)))
	}
	return parser, errors.Join(errs...)
}

func generatesName(object manifest.Object) bool {
	metadata, _ := object.Body["metadata"].(map[string]any)
	return metadata["generateName"] != nil
}

// defined lists the resources whose CRDs the changes write.
func defined(changes []diff.Change) []kube.Resource {
	var written []kube.Object
	for _, change := range changes {
		if change.After != nil {
			written = append(written, kube.Object{Object: *change.After})
		}
	}
	return kube.ResourcesDefinedBy(written)
}

func (b *stepBuilder) noteDroppedAPIs(parser kube.Parser) error {
	stored, err := parser.Stored(b.history.ManifestsSinceLastGood())
	for _, object := range kube.Distinct(stored) {
		switch {
		case object.Dropped != "" && object.Served():
			b.noticef("the cluster no longer serves %s for %s, which the stored manifest names; it is found as %s",
				object.Dropped, object.Kind, object.APIVersion)
		case object.Dropped != "":
			b.noticef("the cluster no longer serves %s %s, which the stored manifest names; it is passed over", object.Dropped, object.Kind)
		}
	}
	return err
}
