package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// declared is a release of the run, with the form in which its file has it.
type declared struct {
	spec.Release
	file    *file
	written release
	// name is the ID that `needs` use. Unlike the final one, it lacks the environment's context.
	name  spec.ID
	needs []*declared
	// refusals stop a run that selects the release.
	refusals []error
	// overriddenLabels holds those of its own labels that commonLabels has replaced.
	overriddenLabels map[string]string
}

// declare turns the merged file into releases.
func (f *file) declare(ctx context.Context) error {
	if err := f.applyOverrides(); err != nil {
		return err
	}
	if err := f.refuseModel(); err != nil {
		return err
	}
	f.declareRepositories()
	var err error
	if f.Hooks, err = f.hooks(f.doc.Hooks, nil); err != nil {
		return err
	}
	if f.flags, err = f.translateFlags(); err != nil {
		return err
	}
	f.Context = f.ownContext()
	installed := newHelmfileInstalled(f.doc.Templates)
	var errs []error
	for _, written := range f.doc.Releases {
		d, err := f.declareRelease(ctx, installed, written)
		if err == nil {
			f.releases = append(f.releases, d)
			continue
		}
		errs = append(errs, err)
		if len(errs) == maxProblems {
			break
		}
	}
	return errors.Join(errs...)
}

// applyOverrides puts -n, --kube-context and --chart in place of the top-level keys.
func (f *file) applyOverrides() error {
	for _, o := range []struct {
		key, flag, given string
		written          *string
	}{
		{"namespace", "--namespace", f.run.Namespace, &f.doc.Namespace},
		{"kubeContext", "--kube-context", f.run.KubeContext, &f.doc.KubeContext},
		{"chart", "--chart", f.run.Chart, &f.doc.Chart},
	} {
		if o.given != "" && *o.written != "" {
			return fmt.Errorf("%s sets `%s` at its top level, so %s cannot; leave one of them out", f.name(), o.key, o.flag)
		}
		*o.written = cmp.Or(o.given, *o.written)
	}
	f.doc.HelmDefaults.KubeContext = cmp.Or(f.run.KubeContext, f.doc.HelmDefaults.KubeContext)
	return nil
}

func (f *file) declareRepositories() {
	for _, r := range f.doc.Repositories {
		if !hasReference(r.Password) {
			f.run.Mask(r.Password)
		}
		f.repositories = append(f.repositories, spec.Repository{
			Name: r.Name, URL: r.URL, Source: r.at, OCI: r.OCI, Username: r.Username, Password: r.Password,
			CAFile: absolute(f.dir, r.CAFile), CertFile: absolute(f.dir, r.CertFile), KeyFile: absolute(f.dir, r.KeyFile),
			RegistryConfig: absolute(f.dir, r.RegistryConfig), Managed: r.Managed, Verify: r.Verify, Keyring: absolute(f.dir, r.Keyring),
			PassCredentials: r.PassCredentials, SkipTLSVerify: r.SkipTLSVerify, PlainHTTP: r.PlainHTTP,
		})
	}
}

func (f *file) declareRelease(ctx context.Context, installed *helmfileInstalled, written release) (*declared, error) {
	written = withDefaultInherit(written, f.doc.DefaultInherit)
	r, err := (&lineage{templates: f.doc.Templates}).resolve(written)
	if err != nil {
		return nil, err
	}
	d := &declared{file: f, written: r}
	if err := d.resolve(ctx); err != nil {
		return nil, fmt.Errorf("%s: %s: %w", r.at, strings.TrimSpace("release "+cmp.Or(d.Name, r.Name)), err)
	}
	d.checkInstalled(ctx, installed.next(&written), textOf(r.InstalledTemplate))
	return d, nil
}

func (d *declared) resolve(ctx context.Context) (err error) {
	f := d.file
	r := &d.written
	r.KubeContext = cmp.Or(r.KubeContext, f.doc.HelmDefaults.KubeContext)
	r.Labels = d.withCommonLabels()
	ctx = spec.WithKubeContext(ctx, cmp.Or(f.doc.KubeContext, r.KubeContext, f.Context))
	if err := f.renderFields(ctx, r); err != nil {
		return err
	}
	switch {
	case r.Name == "" && f.run.Mode.Describes:
		f.notes.warn("%s: this release has no name, so it cannot be deployed. Add `name:`.", r.at)
	case r.Name == "":
		return errors.New("it has no name; add `name:`")
	case r.Chart == "":
		return errors.New("it has no chart; add `chart:`")
	}
	r.Namespace = cmp.Or(f.doc.Namespace, r.Namespace)
	r.KubeContext = cmp.Or(f.doc.KubeContext, r.KubeContext)
	f.addBuiltInLabels(r)
	d.name = spec.ID{Context: r.KubeContext, Namespace: r.Namespace, Name: r.Name}
	d.Release = spec.Release{
		ID: d.name, Source: r.at, File: &f.File, Labels: r.Labels, Installed: r.Installed == nil || *r.Installed, Inputs: d.inputs,
	}
	d.Context = cmp.Or(d.Context, f.environmentContext())
	if d.Enabled, err = isEnabled(r.Condition, f.values); err != nil {
		return err
	}
	if d.Hooks, err = f.hooks(r.Hooks, d); err != nil {
		return err
	}
	return d.resolveOptions()
}

// withCommonLabels returns the release's labels in a map of its own.
func (d *declared) withCommonLabels() map[string]string {
	f := d.file
	r := &d.written
	labels := make(map[string]string, len(r.Labels)+len(f.doc.CommonLabels)+3)
	maps.Copy(labels, r.Labels)
	for _, name := range slices.Sorted(maps.Keys(f.doc.CommonLabels)) {
		common := f.doc.CommonLabels[name]
		if own, ok := labels[name]; ok && own != common {
			f.notes.warn("%s: the label %s is %q, not %q. As in helmfile, commonLabels beat a release's own labels: take it out of commonLabels.",
				r.at, name, common, own)
			d.overriddenLabels = joinMaps(d.overriddenLabels, map[string]string{name: own})
		}
		labels[name] = common
	}
	return labels
}

func (f *file) addBuiltInLabels(r *release) {
	for _, label := range [][2]string{{"name", r.Name}, {"namespace", r.Namespace}, {"chart", r.Chart[strings.LastIndex(r.Chart, "/")+1:]}} {
		name := label[0]
		builtIn := label[1]
		if own, ok := r.Labels[name]; ok && own != builtIn {
			f.notes.warn("%s: the label %s is %q, not %q. As in helmfile it is built in: give yours another name.",
				r.at, name, shownSource(builtIn), own)
		}
		r.Labels[name] = builtIn
	}
}

var errNoConditionMap = errors.New("needs a map")

// isEnabled looks a condition up in the state values.
func isEnabled(condition string, table map[string]any) (bool, error) {
	if word := strings.ToLower(condition); word == "" || word == "true" || word == "false" {
		return word != "false", nil
	}
	keys := strings.Split(condition, ".")
	ok := keys[len(keys)-1] == "enabled"
	if !ok {
		return false, fmt.Errorf("the condition %q must be true, false, or a path such as app.enabled that ends in .enabled", condition)
	}
	for _, name := range keys[:len(keys)-1] {
		if table, ok = table[name].(map[string]any); !ok {
			return false, fmt.Errorf("the condition %s %w %q in the state values; set %[1]s to true or false in this environment",
				condition, errNoConditionMap, name)
		}
	}
	return table["enabled"] == true, nil
}

// lockFile is where the file's lock file is, or would be.
func (f *file) lockFile() string {
	if f.doc.LockFilePath != "" {
		return absolute(f.dir, f.doc.LockFilePath)
	}
	name := filepath.Base(f.place.path)
	for _, ending := range []string{".gotmpl", ".yaml", ".yml"} {
		name = strings.TrimSuffix(name, ending)
	}
	return filepath.Join(f.dir, name+".lock")
}
