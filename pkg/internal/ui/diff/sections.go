package diff

import (
	"regexp"
	"strings"

	"github.com/helmright/helmright/pkg/report"
)

// In a report, these lines set a release's drift apart from its changes.
const (
	DriftMark   = "# drift\n"
	ChangesMark = "# changes\n"
)

// Join gives the one text that a report has for a release.
func Join(drift, changes string) string {
	switch {
	case drift == "":
		return changes
	case changes == "":
		return DriftMark + drift
	}
	return DriftMark + drift + ChangesMark + changes
}

// Section is the part of a diff that is about one object.
type Section struct {
	// Object has neither effects nor detail. It is zero in a format that does not show objects one by one.
	Object report.Change
	Text   string
}

// Split undoes Join, and cuts both texts into objects.
func Split(text string) (drift, changes []Section) {
	text, drifted := strings.CutPrefix(text, DriftMark)
	if !drifted {
		return nil, sections(text)
	}
	if at := strings.Index(text, "\n"+ChangesMark); at >= 0 {
		return sections(text[:at+1]), sections(text[at+1+len(ChangesMark):])
	}
	return sections(text), nil
}

// objectHeading matches no line of content, as those begin with a space, a plus or a minus.
var objectHeading = regexp.MustCompile(`^([^\s+,-][^,]*)?, (.*), (\S*) \(\S*\) has (?:been )?(added|changed|removed)\b`)

var changeTypes = map[string]report.ChangeType{"added": report.Add, "changed": report.Modify, "removed": report.Remove}

func sections(text string) (all []Section) {
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if match := objectHeading.FindStringSubmatch(line); match != nil {
			object := report.Change{Namespace: match[1], Name: match[2], Kind: match[3], Change: changeTypes[match[4]]}
			all = append(all, Section{Object: object})
			start = end
		} else if len(all) == 0 {
			all = append(all, Section{})
		}
		end += len(line)
		all[len(all)-1].Text = text[start:end]
	}
	return all
}
