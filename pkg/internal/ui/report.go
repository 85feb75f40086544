package ui

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/report"
)

// Form is one way to write a report.
type Form string

// The forms.
const (
	Table    Form = "table"
	JSON     Form = "json"
	Markdown Form = "markdown"
	JUnit    Form = "junit"
)

// Forms lists the names of all forms.
func Forms() []string { return []string{string(Table), string(JSON), string(Markdown), string(JUnit)} }

func (f Form) isTable() bool { return f == Table || f == "" }

// FormOfFile tells the form from the ending of a file's name.
func FormOfFile(path string) (Form, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".txt":
		return Table, nil
	case ".json":
		return JSON, nil
	case ".md", ".markdown":
		return Markdown, nil
	case ".xml":
		return JUnit, nil
	}
	return "", fmt.Errorf("the name %s does not tell the report's form; end it in .json, .md, .xml (JUnit) or .txt (the table)", path)
}

// Report ends the display of progress, prints each failure in full to standard error,
// and then the report to standard output.
func (c *Console) Report(r report.Report) error {
	c.Close()
	r = masked(r, c.masker)
	text, err := render(r, c.options.Form, c.options.Out)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	failures := failuresOf(r)
	for _, m := range failures {
		c.sayMasked(m)
	}
	if c.options.Form.isTable() && text != "" && (c.afterDiff || c.afterMessage) {
		text = "\n" + text
	}
	if err := c.write(c.out, text); err != nil {
		return fmt.Errorf("printing the report: %w", err)
	}
	return nil
}

// Failures prints the report's failures alone, for a command with a table of its own.
func (c *Console) Failures(r report.Report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range failuresOf(masked(r, c.masker)) {
		c.sayMasked(m)
	}
}

// Document returns the masked report as the content of a file.
func Document(r report.Report, form Form, masker *redact.Masker) (string, error) {
	r = masked(r, masker)
	if !form.isTable() {
		return render(r, form, Screen{})
	}
	var text strings.Builder
	file := NewConsole(&text, &text, redact.New(), Options{})
	file.Consequences(r.Releases)
	err := file.Report(r)
	return text.String(), err
}

func render(r report.Report, form Form, screen Screen) (string, error) {
	switch form {
	case JSON:
		return indentedJSON(r)
	case Markdown:
		return markdown(r), nil
	case JUnit:
		return junit(r)
	default:
		return table(r, screen), nil
	}
}

func indentedJSON(document any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document)
	return text.String(), err
}

func failuresOf(r report.Report) []message {
	var failures []message
	name := namer(r)
	// An unreachable cluster fails every release alike, and is said once.
	alike := map[string]int{}
	for _, release := range r.Releases {
		text := failure(release)
		if alike[text]++; text != "" && alike[text] == 1 {
			failures = append(failures, message{release: name(release), label: errorLabel, text: text})
		}
	}
	for i, m := range failures {
		if alike[m.text] > 1 {
			failures[i].release += fmt.Sprintf(" and %d more", alike[m.text]-1)
		}
	}
	if r.Error != "" {
		failures = append(failures, message{label: errorLabel, text: strings.TrimRight(r.Error, "\n")})
	}
	return failures
}

// each never returns nil, so that JSON has [] and not null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := slices.Grow([]To{}, len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
