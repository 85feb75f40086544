package drift

import (
	"slices"
	"strings"
	"testing"
)

// spell writes a path with every key in quotes. ok is false if a key has both kinds of quote, or a selector's text has lost its own.
func spell(p path) (text string, ok bool) {
	for _, s := range p {
		switch {
		case s.field != "" && s.text != "" && s.text == strings.Trim(s.text, `"'`):
			text += "[" + s.field + "=" + s.text + "]"
		case s.field != "" && s.text == "":
			text += "[" + s.field + `=""]`
		case s.field == "" && !strings.Contains(s.text, `"`):
			text += `["` + s.text + `"]`
		case s.field == "" && !strings.Contains(s.text, "'"):
			text += "['" + s.text + "']"
		default:
			return "", false
		}
	}
	return text, true
}

func FuzzParsePath(f *testing.F) {
	for _, seed := range []string{
		"", ".", "spec.replicas", ".spec.containers[*].image", `metadata.labels["example.com/tier"]`, `data['a"b']`, `data.app\.properties`,
		"env[name=A].value", `ports[name="http"]`, "args[0]", "data.*", "a..b", "a[", "a[]", "/spec/replicas", "$.spec", "a*", "a\xff",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parsePath(text)
		if err != nil {
			return
		}
		// No steps means the whole object, so a slip must never come to that.
		if (len(parsed) == 0) != (text == "") {
			t.Fatalf("%q has %d steps", text, len(parsed))
		}
		if spelt, ok := spell(parsed); ok {
			if again, err := parsePath(spelt); err != nil || !slices.Equal(again, parsed) {
				t.Fatalf("%q is %q, but %q is %q (%v)", text, parsed, spelt, again, err)
			}
		}
		// Each step leads into the field or the item that it names.
		for i, s := range parsed {
			rests := followKey([]path{parsed[i:]}, s.text)
			if s.field != "" {
				rests = followItem([]path{parsed[i:]}, 0, map[string]any{s.field: s.text})
			}
			if !slices.ContainsFunc(rests, func(rest path) bool { return slices.Equal(rest, parsed[i+1:]) }) {
				t.Fatalf("step %d of %q leads to %q", i, text, rests)
			}
		}
	})
}
