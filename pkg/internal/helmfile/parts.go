package helmfile

import (
	"regexp"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

// splitParts cuts a file, before any rendering, at each line that is exactly "---". Blank parts are
// left out, but for a last one: which part is last decides whose values win.
func splitParts(file *textfile.Text) []*textfile.Text {
	var parts []*textfile.Text
	start, startLine, end, line := 0, 0, 0, 0
	cut := func() {
		if body := file.Body[start:end]; strings.TrimSpace(body) != "" {
			parts = append(parts, &textfile.Text{Name: file.Name, Body: body, Offset: startLine})
		}
	}
	for text := range strings.Lines(file.Body) {
		line++
		if text == "---\n" || text == "---" {
			cut()
			start = end + len(text)
			startLine = line
		}
		end += len(text)
	}
	if len(parts) > 0 && strings.TrimSpace(file.Body[start:]) == "" && file.Body[start-1] == '\n' {
		return append(parts, &textfile.Text{Name: file.Name, Offset: startLine})
	}
	cut()
	return parts
}

var topLevelKey = regexp.MustCompile(`^[A-Za-z]+:`)

// keyLines finds the first line of each top-level key in text that may not be YAML yet.
func keyLines(part *textfile.Text) map[string]int {
	lines := map[string]int{}
	number := 0
	for line := range strings.Lines(part.Body) {
		number++
		if name := keyOfLine(line); name != "" && lines[name] == 0 {
			lines[name] = number
		}
	}
	return lines
}

func keyOfLine(line string) string {
	if line[0] == ' ' {
		return ""
	}
	return strings.TrimSuffix(topLevelKey.FindString(line), ":")
}

// checkOrder refuses values that are declared only in a part after the releases, which could not see them.
func checkOrder(parts []*textfile.Text) error {
	releasesSeen := false
	for _, part := range parts {
		lines := keyLines(part)
		for _, name := range []string{"bases", "environments"} {
			if releasesSeen && lines[name] > 0 {
				return part.Errorf(lines[name], "`%s` must come before `releases`; move this part up", name)
			}
		}
		releasesSeen = releasesSeen || lines["releases"] > 0
	}
	return nil
}
