package diff

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"text/template"
)

// The phrases are part of helm-diff's formats: pipelines search for them.
const emptyAfterSuppression = "has changed, but diff is empty after suppression."

var (
	contentPhrases = map[string]string{
		added: "has been added:", modified: "has changed:", removed: "has been removed:", suppressed: emptyAfterSuppression,
	}
	simplePhrases = map[string]string{
		added: "to be added.", modified: "to be changed.", removed: "to be removed.", suppressed: emptyAfterSuppression,
	}
)

// contentText gives the formats that show what changed in each object.
func (p *Printer) contentText(entries []entry) string {
	var text strings.Builder
	for _, e := range entries {
		fmt.Fprintln(&text, e.summary, contentPhrases[e.Change])
		if e.note != "" {
			fmt.Fprintln(&text, "  #", e.note)
		}
		if p.suppresses(e.Kind) {
			fmt.Fprintln(&text, "+ Changes suppressed on sensitive content of type", escaped(e.Kind))
		} else if slices.ContainsFunc(e.lines, isChanged) && (p.options.Format != Dyff || !writeDyff(&text, e)) {
			writeLines(&text, e.lines, p.options.Context)
		}
	}
	return text.String()
}

func simpleText(entries []entry) string {
	var text strings.Builder
	counts := map[string]int{}
	for _, e := range entries {
		fmt.Fprintln(&text, e.summary, simplePhrases[e.Change])
		counts[e.Change]++
	}
	fmt.Fprintf(&text, "Plan: %d to add, %d to change, %d to destroy.\n", counts[added], counts[modified]+counts[suppressed], counts[removed])
	return text.String()
}

// listText gives the summaries as JSON, or through the user's template.
func (p *Printer) listText(entries []entry) (string, error) {
	summaries := make([]summary, len(entries))
	for i, e := range entries {
		summaries[i] = e.summary
	}
	if p.template == nil {
		text, err := json.MarshalIndent(summaries, "", "  ")
		return string(text) + "\n", err
	}
	var text strings.Builder
	if err := p.template.Execute(&text, summaries); err != nil {
		return "", fmt.Errorf("running the diff's template: %w", err)
	}
	return strings.TrimSuffix(text.String(), "\n") + "\n", nil
}

func loadTemplate(path string) (*template.Template, error) {
	last := func(index int, list any) bool { return index == reflect.ValueOf(list).Len()-1 }
	loaded, err := template.New(filepath.Base(path)).Funcs(template.FuncMap{"last": last}).ParseFiles(path)
	if err != nil {
		return nil, fmt.Errorf("reading the diff's template: %w", err)
	}
	return loaded, nil
}
