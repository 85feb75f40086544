package render

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/release"
)

// Document is one rendered YAML document.
type Document struct {
	// Source is the slash path of its template, starting with the chart's name. A post-renderer may have dropped it.
	Source string
	// Text starts with the comment that names the source.
	Text string
}

// Selection says which documents of a render to print.
type Selection struct {
	CRDs, Hooks, Tests bool
	// Only holds patterns of template paths within the chart. If there are any, all else is left out.
	Only []string
}

// Documents lists a render's documents in the order in which `helm template` prints them.
func (r *Rendered) Documents(selection Selection) ([]Document, error) {
	crds := r.CRDs
	if !selection.CRDs {
		crds = r.templatedCRDs()
	}
	documents := append(splitBySource(crds), splitBySource(r.Manifest)...)
	if len(documents) > 0 {
		last := &documents[len(documents)-1]
		last.Text = strings.TrimSpace(last.Text)
	}
	for _, hook := range r.Hooks {
		if selection.Hooks && (selection.Tests || !slices.Contains(hook.Events, release.HookTest)) {
			documents = append(documents, Document{Source: hook.Path, Text: "# Source: " + hook.Path + "\n" + hook.Manifest})
		}
	}
	if len(selection.Only) == 0 {
		return documents, nil
	}
	return showOnly(documents, selection.Only)
}

func showOnly(documents []Document, patterns []string) ([]Document, error) {
	var shown []Document
	for _, pattern := range patterns {
		before := len(shown)
		for _, document := range documents {
			_, inChart, _ := strings.Cut(document.Source, "/")
			if matches, _ := path.Match(pattern, inChart); matches {
				shown = append(shown, document)
			}
		}
		if len(shown) == before {
			return nil, fmt.Errorf("--show-only %s matches no template that prints anything; give a path such as templates/service.yaml", pattern)
		}
	}
	return shown, nil
}

// splitBySource gives a document that names no source that of the one before it, as in a file of several CRDs.
func splitBySource(stream string) []Document {
	var documents []Document
	source := ""
	for text := range splitDocuments(stream) {
		if rest, ok := strings.CutPrefix(text, "# Source: "); ok {
			source, _, _ = strings.Cut(rest, "\n")
		}
		documents = append(documents, Document{Source: source, Text: strings.TrimSuffix(text, "\n")})
	}
	return documents
}

// splitDocuments splits as Helm does, at each line that starts with ---. It skips blank documents, and keeps the end of the others.
func splitDocuments(stream string) iter.Seq[string] {
	return func(yield func(string) bool) {
		rest := strings.TrimPrefix(strings.TrimLeftFunc(stream, unicode.IsSpace), "---")
		for rest != "" {
			text := rest
			if at := strings.Index(rest, "\n---"); at >= 0 {
				text = rest[:at+1]
				rest = rest[at+len("\n---"):]
			} else {
				rest = ""
			}
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
			if text != "" && !yield(text) {
				return
			}
		}
	}
}
