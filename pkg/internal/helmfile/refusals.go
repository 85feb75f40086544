package helmfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// Where helmfile passes over something that a file says, a deployment may rest on either reading.
// So the run stops, and a command that only describes the files warns.

// BuildMask stands for a secret in the output of `build`. Unlike a bare ***, it is no value that anyone means to deploy.
const BuildMask = "***helmright-masked***"

// refuse returns a problem as an error, or warns of it if the files are only described.
func (f *file) refuse(format string, args ...any) error {
	problem := fmt.Errorf(format, args...)
	if !f.run.Mode.Describes {
		return problem
	}
	f.notes.warn("%s", asWarning(problem))
	return nil
}

func asWarning(problem error) string { return "apply would stop: " + problem.Error() }

// refuse notes a problem that counts only if the release is selected.
func (d *declared) refuse(format string, args ...any) {
	d.refusals = append(d.refusals, fmt.Errorf(format, args...))
}

// checkRefusals gathers the problems of the files that take part in the run, and of the selected releases.
func (c *choice) checkRefusals(files []*file) {
	var all []error
	for _, f := range files {
		if f.values != nil {
			all = append(all, f.notes.refusals...)
		}
	}
	for _, d := range c.all {
		if c.selected[d] {
			all = append(all, d.refusals...)
		}
		all = append(all, d.checkOverriddenLabels())
	}
	told := map[string]bool{}
	for _, problem := range all {
		if problem == nil || told[problem.Error()] {
			continue
		}
		told[problem.Error()] = true
		if c.Mode.Describes {
			c.Log.Warn(asWarning(problem))
		} else {
			c.fail("%w", problem)
		}
	}
}

// checkOverriddenLabels refuses a selector whose answer for the release depends on commonLabels beating its own labels.
func (d *declared) checkOverriddenLabels() error {
	if len(d.overriddenLabels) == 0 || !d.Enabled {
		return nil
	}
	selector := d.file.selector
	if selector.Matches(d.Labels) == selector.Matches(joinMaps(d.Labels, d.overriddenLabels)) {
		return nil
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(d.overriddenLabels)), func(name string) bool { return !selector.Uses(name) })
	return fmt.Errorf("%s: release %s has its own label %s, which commonLabels overrides, so the selector may not pick what you mean; "+
		"rename the label, or take it out of commonLabels", d.Source, d.ID, strings.Join(names, " and "))
}

// checkSelectors warns of what looks misspelt, and stops a command that writes. Selecting nothing at all is the caller's to report.
func (c *choice) checkSelectors(result *Result) {
	if len(c.selector.Unmatched(result.Releases)) == len(c.selector) {
		return
	}
	for _, doubt := range c.selector.Doubts(result.Releases, c.Mode.Uninstalls) {
		if c.Mode.ReadOnly || c.AllowNoMatch {
			c.Log.Warn(fmt.Sprintf("%s in the environment %s", doubt, c.Environment))
		} else {
			c.fail("%s in the environment %s; correct it, or give --allow-no-matching-release", doubt, c.Environment)
		}
	}
}

// isEncrypted recognises the metadata that sops adds to a file.
func isEncrypted(table map[string]any) bool {
	metadata, _ := table["sops"].(map[string]any)
	mac, _ := metadata["mac"].(string)
	return strings.HasPrefix(mac, "ENC[")
}

var errBuildMask = errors.New("`build` has masked a secret in it; make the file again with `build --show-secrets`")

// checkUnmasked refuses values or patches from the output of a `build` that hid their secrets.
func (d *declared) checkUnmasked(inputs spec.Inputs) error {
	patches := inputs.Patches
	masked := valueHoldsBuildMask(inputs.Values) || slices.ContainsFunc(patches.PostRendererArgs, holdsBuildMask)
	for _, patch := range slices.Concat(patches.JSON, patches.StrategicMerge, patches.Transformers) {
		masked = masked || holdsBuildMask(patch.YAML)
	}
	if !masked {
		return nil
	}
	return d.file.refuse("%s: release %s cannot be deployed, as %w", d.Source, d.ID, errBuildMask)
}

func holdsBuildMask(text string) bool { return strings.Contains(text, BuildMask) }

func valueHoldsBuildMask(value any) bool {
	switch v := value.(type) {
	case string:
		return holdsBuildMask(v)
	case []any:
		return slices.ContainsFunc(v, valueHoldsBuildMask)
	case map[string]any:
		for key, item := range v {
			if holdsBuildMask(key) || valueHoldsBuildMask(item) {
				return true
			}
		}
	}
	return false
}
