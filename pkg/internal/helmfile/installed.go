package helmfile

import (
	"context"

	"go.yaml.in/yaml/v3"
)

// helmfileInstalled follows `installed` through `inherit` as helmfile does, for the releases of one file in their order.
//
// There, a false overrides nothing, and any other override is written into the template, for every later release.
// A release may be installed or absent only because of that, so going by the written value unasked could uninstall it.
type helmfileInstalled struct {
	templates map[string]release
	// shared holds the keys of each template as the releases so far have left them.
	shared map[string]installedKeys
}

type installedKeys struct {
	installed *bool
	template  *string
}

func newHelmfileInstalled(templates map[string]release) *helmfileInstalled {
	h := &helmfileInstalled{templates: templates, shared: make(map[string]installedKeys, len(templates))}
	for name, template := range templates {
		h.shared[name] = installedKeys{template.Installed, template.InstalledTemplate}.copied()
	}
	return h
}

func (k installedKeys) copied() installedKeys {
	return installedKeys{copyOf(k.installed), copyOf(k.template)}
}

func copyOf[T any](pointer *T) *T {
	if pointer == nil {
		return nil
	}
	return new(*pointer)
}

// next takes a release whose lineage is known to be sound.
func (h *helmfileInstalled) next(r *release) installedKeys {
	own := installedKeys{r.Installed, r.InstalledTemplate}
	return h.resolve(r.Inherit, own).copied()
}

func (h *helmfileInstalled) resolve(inherit []inheritance, own installedKeys) installedKeys {
	var merged installedKeys
	lay := func(upper installedKeys) {
		merged.installed = overrideInPlace(merged.installed, upper.installed)
		merged.template = overrideInPlace(merged.template, upper.template)
	}
	for _, from := range inherit {
		lay(h.resolve(h.templates[from.Template].Inherit, h.shared[from.Template]))
	}
	lay(own)
	return merged
}

func overrideInPlace[T comparable](lower, upper *T) *T {
	var zero T
	if lower == nil {
		return upper
	}
	if upper != nil && *upper != zero {
		*lower = *upper
	}
	return lower
}

// checkInstalled refuses a release whose `installed` is not what helmfile makes of theirs. ownTemplate is its installedTemplate.
func (d *declared) checkInstalled(ctx context.Context, theirs installedKeys, ownTemplate string) {
	f := d.file
	installed := theirs.installed == nil || *theirs.installed
	if theirs.template != nil {
		if *theirs.template == ownTemplate {
			return
		}
		installed = false
		text, err := f.run.templates.RenderField(d.inCluster(ctx), *theirs.template, f.dir, f.releaseData(&d.written))
		// Where helmfile fails, nothing rests on its answer.
		if err != nil || yaml.Unmarshal([]byte(text), &installed) != nil {
			return
		}
	}
	if installed == d.Installed {
		return
	}
	d.refuse("%s: release %s has `installed: %t` as it is written, but helmfile takes it as %t, "+
		"because an override of an inherited key is either ignored there or reaches later releases; "+
		"take `installed` out of the template, and set it in the releases", d.Source, d.ID, d.Installed, installed)
}
