package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// validate finds what would make a write of the render fail for certain, and what its reviewers should know.
func (e *examination) validate(rendered *helm.Rendered) error {
	reader, err := e.checkKinds(rendered)
	e.noteDefinitions()
	e.noteKept()
	if err != nil {
		return err
	}
	return e.noteDroppedAPIs(reader)
}

func (e *examination) checkKinds(rendered *helm.Rendered) (helm.Reader, error) {
	options := e.Release.Options
	running := helm.HookFilter{Install: rendered.Install && !options.NoHooks, Upgrade: !rendered.Install && !options.NoHooks}
	objects, reader, err := e.read(rendered, rendered.Manifest+"\n"+running.Stream(rendered.Hooks))
	if err != nil {
		return reader, err
	}
	var errs []error
	var awaited []string
	lenient := e.outlook.unsettled || options.DisableValidation || options.DisableValidationOnInstall && rendered.Install
	for _, object := range objects {
		switch {
		case object.APIVersion == "" || object.Kind == "" || object.Name == "" && !generatesName(object.Object):
			errs = append(errs, fmt.Errorf("%s renders an object without apiVersion, kind or metadata.name", object.Source))
		case !object.Served() && !lenient:
			errs = append(errs, fmt.Errorf("%w; install its CRD first, or name the release that brings it under `needs`", &helm.UnservedError{Object: object}))
		case !object.Served() || slices.Contains(e.outlook.coming, object.Resource):
			awaited = append(awaited, object.Kind)
		}
	}
	if slices.Sort(awaited); len(awaited) > 0 {
		e.Provisional = true
		e.noticef("not yet validated: the cluster has yet to get the CRD of %s", some(slices.Compact(awaited)))
	}
	return reader, errors.Join(errs...)
}

func generatesName(object manifest.Object) bool {
	metadata, _ := object.Body["metadata"].(map[string]any)
	return metadata["generateName"] != nil
}

func (s *Step) noteDefinitions() {
	var written []helm.Object
	for _, change := range s.Changes {
		if change.After != nil {
			written = append(written, helm.Object{Object: *change.After})
		}
	}
	s.Defines = helm.Defined(written)
}

func (e *examination) noteKept() {
	for _, change := range e.Changes {
		if change.After == nil && (helm.Object{Object: *change.Before}).Kept() {
			e.noticef("%s leaves the release and stays in the cluster, as its resource policy asks", change.Before.Key())
		}
	}
}

// noteForeignObjects only warns, since another release may give the object up earlier in the run.
func (e *examination) noteForeignObjects(ctx context.Context, rendered *helm.Rendered) {
	added := map[manifest.Key]bool{}
	for _, change := range e.Changes {
		if change.Before == nil {
			added[change.After.Key()] = true
		}
	}
	objects, _, _ := e.read(rendered, rendered.Manifest) // it has been read without error
	objects = slices.DeleteFunc(objects, func(object helm.Object) bool { return !added[object.Key()] })
	// A reviewer need not have the right to read them; those that could be read are enough.
	found, _ := e.cluster.Live(ctx, objects)
	for i, live := range found {
		if live == nil {
			continue
		}
		if err := helm.MayAdopt(e.ID, e.Release.Options, objects[i], live); err != nil {
			e.noticef("as things are, apply would fail: %v", err)
		}
	}
}

func (e *examination) noteDroppedAPIs(reader helm.Reader) error {
	stored, err := reader.Stored(e.history.Leavings())
	for _, object := range helm.Distinct(stored) {
		switch {
		case object.Dropped != "" && object.Served():
			e.noticef("the cluster no longer serves %s for %s, which the stored manifest names; it is found as %s",
				object.Dropped, object.Kind, object.APIVersion)
		case object.Dropped != "":
			e.noticef("the cluster no longer serves %s %s, which the stored manifest names; it is passed over", object.Dropped, object.Kind)
		}
	}
	return err
}
