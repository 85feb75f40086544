package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// environmentContext is the context of the environment as the last part that defines it has it.
func (f *file) environmentContext() string { return f.doc.Environments[f.run.Environment].KubeContext }

// ownContext is where a release of the file goes that names no context itself.
func (f *file) ownContext() string {
	release := spec.Release{ID: spec.ID{Context: cmp.Or(f.doc.KubeContext, f.doc.HelmDefaults.KubeContext, f.environmentContext())}}
	for _, flags := range f.flags.all() {
		flags.Apply(&release)
	}
	return release.Context
}

// inKnownCluster points the programs and references of a template at the file's context, as far as the file has been read.
// part, which is not merged yet, may be empty.
func (f *file) inKnownCluster(ctx context.Context, part *document) context.Context {
	inherited := ""
	if f.inheritsKey("helmDefaults") {
		inherited = f.parent.doc.HelmDefaults.KubeContext
	}
	return spec.WithKubeContext(ctx, cmp.Or(
		f.run.KubeContext, part.KubeContext, f.doc.KubeContext, part.HelmDefaults.KubeContext, f.doc.HelmDefaults.KubeContext, inherited,
		part.Environments[f.run.Environment].KubeContext, f.environmentContext(),
	))
}

var reachesOut = regexp.MustCompile(`\b(exec|envExec|fetchSecretValue|expandSecretRefs)\b`)

// peekAtContext reads the keys of a part that may name a context, ahead of the templates in it that may reach a cluster.
// It runs no program and resolves no reference. What it cannot read so is left empty.
func (f *file) peekAtContext(ctx context.Context, part *textfile.Text) *document {
	if f.run.KubeContext != "" || !f.isTemplate(f.place) || !reachesOut.MatchString(part.Body) {
		return &document{}
	}
	// A file of its own keeps this reading's warnings out of the run.
	scratch := &file{run: f.run, place: f.place, dir: f.dir, given: f.given}
	keys := onlyKeys(part, "bases", "environments", "helmDefaults", "kubeContext")
	doc, err := scratch.evaluatePart(gotmpl.WithoutReachingOut(ctx), keys, true, f.scope)
	if err != nil {
		return &document{}
	}
	return &doc
}

// inCluster points the programs and references of a template at the release's context.
func (d *declared) inCluster(ctx context.Context) context.Context {
	return spec.WithKubeContext(ctx, d.Context)
}

// lostContext gives a context that is written for the file and yet picks no cluster, and why.
func (f *file) lostContext() (name, reason string) {
	inherited := f.inheritsKey("environments") && f.scope.kubeContext == f.parent.scope.kubeContext
	if f.scope.kubeContext != "" && !inherited {
		return f.scope.kubeContext, "a later part defines the environment again, which drops it; repeat it there"
	}
	for above := f.parent; above != nil; above = above.parent {
		if name := cmp.Or(above.Context, above.scope.kubeContext); name != "" {
			return name, "a sub-helmfile does not get it from " + above.name() + "; set helmDefaults.kubeContext here"
		}
	}
	return "", ""
}

// CheckContexts refuses the selected releases that would go to the current context although another is written for their file.
func (r *Result) CheckContexts(current func() string) error {
	var errs []error
	checked := map[*file]bool{}
	for _, release := range r.Selected {
		f := r.declared[release].file
		if release.Context != "" || checked[f] || len(errs) == maxProblems {
			continue
		}
		checked[f] = true
		if lost, reason := f.lostContext(); lost != "" && lost != current() {
			errs = append(errs, fmt.Errorf("%s: release %s would go to the current context, and not to %s: %s",
				release.Source, release.ID, lost, reason))
		}
	}
	return errors.Join(errs...)
}
