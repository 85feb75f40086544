package unused

import (
	"fmt"
	"testing"
)

func TestValueThatOnlyTheNotesStillNameIsDropped(t *testing.T) {
	const reads, withPath, withoutPath = "{{ .Values.web.path }}", "web: {path: /, port: 80}", "web: {port: 80}"
	type version struct{ values, template string }
	chartWithNotes := func(v version) map[string]string {
		return map[string]string{"values.yaml": v.values, "templates/app.yaml": v.template, "templates/NOTES.txt": reads}
	}
	for name, c := range map[string]struct {
		present, newer version
		want           string
	}{
		"the notes were forgotten":    {version{withPath, reads}, version{withoutPath, ""}, "[web.path]"},
		"a template still reads it":   {version{withPath, reads}, version{withoutPath, reads}, "[]"},
		"it is kept for the notes":    {version{withPath, reads}, version{withPath, ""}, "[]"},
		"only the notes ever read it": {version{withPath, ""}, version{withoutPath, ""}, "[]"},
	} {
		dropped, err := Dropped(chartOf(chartWithNotes(c.present)), chartOf(chartWithNotes(c.newer)), valuesOf(t, "web: {path: /metrics}"))
		if got := fmt.Sprint(dropped); err != nil || got != c.want {
			t.Errorf("%s: dropped %s, %v; want %s", name, got, err, c.want)
		}
	}
}
