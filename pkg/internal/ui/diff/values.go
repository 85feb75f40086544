package diff

import (
	"reflect"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/report"
)

// ValuesMark opens the diff of a release's values.
const ValuesMark = "values:\n"

// Values returns the values that differ, masked and in the order of their paths.
// A list is one value, since Helm replaces it whole.
func (p *Printer) Values(before, after map[string]any) []report.ValueChange {
	return p.appendValues([]report.ValueChange{}, "", before, after)
}

func (p *Printer) appendValues(changes []report.ValueChange, path string, before, after map[string]any) []report.ValueChange {
	for _, key := range keysOfBoth(before, after) {
		old, was := before[key]
		now, is := after[key]
		if was == is && reflect.DeepEqual(old, now) {
			continue
		}
		change := report.ValueChange{Path: childPath(path, p.masker.MaskName(key)), Change: report.Modify}
		olds, wasMap := old.(map[string]any)
		nows, isMap := now.(map[string]any)
		// A Secret among the values, as in extraObjects, is masked as one.
		if (wasMap || !was) && (isMap || !is) && len(olds)+len(nows) > 0 && olds["kind"] != "Secret" && nows["kind"] != "Secret" {
			changes = p.appendValues(changes, change.Path, olds, nows)
			continue
		}
		if !was {
			change.Change = report.Add
		} else if !is {
			change.Change = report.Remove
		}
		change.From, change.To = p.masker.MaskValue(key, old, now)
		changes = append(changes, change)
	}
	return changes
}

// ValuesText gives the changes that Values found as the lines of a diff, or "" if there are none.
func (p *Printer) ValuesText(changes []report.ValueChange) (string, error) {
	if len(changes) == 0 {
		return "", nil
	}
	var text strings.Builder
	text.WriteString(ValuesMark)
	for _, change := range changes {
		var before, after []string
		if change.Change != report.Add {
			before = p.valueLines(change.Path, change.From)
		}
		if change.Change != report.Remove {
			after = p.valueLines(change.Path, change.To)
		}
		lines, err := diffLines(before, after)
		if err != nil {
			return "", err
		}
		// The line with the path is shown however far away the change is.
		if !isChanged(lines[0]) {
			text.WriteString("  " + lines[0].Payload + "\n")
			lines = lines[1:]
		}
		if slices.ContainsFunc(lines, isChanged) {
			writeLines(&text, lines, p.options.Context)
		}
	}
	return text.String(), nil
}

func (p *Printer) valueLines(path string, value any) []string {
	// A path is no YAML key, and is clearer without the quotes that one would need.
	const placeholder = "value"
	lines := yamlLines(map[string]any{placeholder: value}, p.options.StripTrailingCR)
	lines[0] = path + strings.TrimPrefix(lines[0], placeholder)
	return lines
}
