package redact

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func TestWhatStoodInASecretsPlaceIsMasked(t *testing.T) {
	// In each case OLD1 is a former secret that nobody knows, NEW2 a known one, and "shown" is to stay readable.
	for _, c := range []struct{ before, after string }{
		{`{"a": "OLD1", "b": "shown"}`, `{"a": "NEW2", "b": "other"}`},
		{`{"a": "db://shown:OLD1@host"}`, `{"a": "db://shown:NEW2@host"}`},
		{`{"a": "db://shown:OLD1@one"}`, `{"a": "db://shown:NEW2@two"}`},
		{`{"a": "shown NEW2"}`, `{"a": "other NEW2"}`},
		{`{"a": "x=NEW2 shown=OLD1"}`, `{"a": "x=NEW2 shown=NEW2", "b": "shown"}`},
		{
			`{"env": [{"name": "T", "value": "OLD1"}, {"name": "M", "value": "shown"}]}`,
			`{"env": [{"name": "M", "value": "x"}, {"name": "T", "value": "NEW2"}]}`,
		},
		{`{"env": [{"name": "shown", "value": "OLD1"}]}`, `{"env": [{"name": "RENAMED", "value": "NEW2"}]}`},
		{`{"args": ["--token=OLD1", "--mode=shown"]}`, `{"args": ["--mode=x", "-v", "--token=NEW2"]}`},
		{`{"f": "a\npassword = OLD1\nmode = shown\nz"}`, `{"f": "mode = x\na\nz\npassword = NEW2"}`},
		{`{"f": "shown\nOLD1\nOLD1OLD1\nend"}`, `{"f": "shown\nNEW2\nend"}`},
		{`{"f": {"in": "OLD1"}, "b": "shown"}`, `{"f": "NEW2"}`},
	} {
		masker := New()
		masker.Add("NEW2")
		var before, after map[string]any
		if json.Unmarshal([]byte(c.before), &before) != nil || json.Unmarshal([]byte(c.after), &after) != nil {
			t.Fatal(c)
		}
		before, after = masker.MaskPair(before, after)
		if got := fmt.Sprint(before, after); strings.Contains(got, "OLD") || strings.Contains(got, "NEW") || !strings.Contains(got, "shown") {
			t.Errorf("%s to %s gives %s", c.before, c.after, got)
		}
	}
}

func TestAnOrdinaryWordIsMaskedOnlyInItsOwnRelease(t *testing.T) {
	learned := New()
	for release, stream := range map[string]string{
		"data/db": "kind: Secret\nmetadata: {name: db}\nstringData: {user: postgres, password: Tr0ub4dor}",
		"":        "kind: Secret\nmetadata: {name: looked-up}\nstringData: {user: marmalade}",
	} {
		objects, err := manifest.Parse(stream)
		if err != nil {
			t.Fatal(err)
		}
		learned.AddObjects(objects)
		if release != "" {
			learned.For(release).Own(stream)
		}
	}
	restored := New()
	restored.Import(learned.Export())
	for _, masker := range []*Masker{learned, restored} {
		for release, want := range map[string]string{"db": "*** *** ***", "": "*** *** ***", "shop/web": "postgres *** ***"} {
			if got := masker.For(release).Mask("postgres Tr0ub4dor marmalade"); got != want {
				t.Errorf("%q sees %q, want %q", release, got, want)
			}
		}
	}
}
