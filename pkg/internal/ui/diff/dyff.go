package diff

import (
	"slices"
	"strings"
	"sync"

	"github.com/gonvenience/bunt"
	"github.com/gonvenience/ytbx"
	"github.com/homeport/dyff/pkg/dyff"
)

// dyff's cost is quadratic, both in the number of lines and in the length of one.
const (
	mostDyffLines   = 5000
	longestDyffLine = 2000
)

// dyff takes its colours from a global setting, which by default follows the process's own stdout.
var turnOffDyffColors = sync.OnceFunc(func() { bunt.SetColorSettings(bunt.OFF, bunt.OFF) })

// writeDyff prints a change field by field, all in memory. It reports false, having printed nothing,
// for what is better shown as lines: a whole object, one too large, or one with suppressed lines.
func writeDyff(to *strings.Builder, e entry) bool {
	if e.Change != modified || e.filtered {
		return false
	}
	before, readBefore := dyffInput(e.before)
	after, readAfter := dyffInput(e.after)
	if !readBefore || !readAfter {
		return false
	}
	turnOffDyffColors()
	result, err := dyff.CompareInputFiles(before, after, dyff.KubernetesEntityDetection(false))
	if err != nil || len(result.Diffs) == 0 {
		return false
	}
	var text strings.Builder
	human := dyff.HumanReport{
		Report: result, Indent: 2, MultilineContextLines: 3,
		OmitHeader: true, NoTableStyle: true, DoNotInspectCerts: true, PrefixMultiline: true,
	}
	if human.WriteReport(&text) != nil {
		return false
	}
	for l := range strings.Lines(text.String()) {
		l = strings.TrimRight(l, " \n")
		if l != "" {
			to.WriteString("  " + l + "\n")
		}
	}
	return true
}

func dyffInput(lines []string) (ytbx.InputFile, bool) {
	if len(lines) > mostDyffLines || slices.ContainsFunc(lines, func(l string) bool { return len(l) > longestDyffLine }) {
		return ytbx.InputFile{}, false
	}
	documents, err := ytbx.LoadYAMLDocuments([]byte(strings.Join(lines, "\n") + "\n"))
	return ytbx.InputFile{Documents: documents}, err == nil
}
