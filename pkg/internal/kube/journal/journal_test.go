package journal

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// sample is version 1 of the stored format.
const sample = `{"version":1,"giver":{"namespace":"shop","name":"old"},"taker":{"namespace":"shop","name":"new"},` +
	`"scope":"s","entry":"e","objects":[{"apiVersion":"v1","kind":"Secret","namespace":"shop","name":"key"}]}`

func listed(data string) []unstructured.Unstructured {
	object := func(kind, name, data string) unstructured.Unstructured {
		return unstructured.Unstructured{Object: map[string]any{
			"kind": kind, "metadata": map[string]any{"name": name}, "data": map[string]any{"move": data},
		}}
	}
	return []unstructured.Unstructured{
		object("Secret", "helmright.suspension.web", ""), object("ConfigMap", "helmright.move.of-another-driver", data),
		object("Secret", "helmright.move.old", base64.StdEncoding.EncodeToString([]byte(data))),
	}
}

func TestVersion1IsReadAndWritten(t *testing.T) {
	want := Move{
		Giver: Release{"shop", "old"}, Taker: Release{"shop", "new"}, Scope: "s", Entry: "e", Objects: []Object{{"v1", "Secret", "shop", "key"}},
	}
	got, err := Store{}.Decode(listed(sample))
	if difference := cmp.Diff(map[string]Move{"helmright.move.old": want}, got); err != nil || difference != "" {
		t.Errorf("%v (-want +got):\n%s", err, difference)
	}
	if written := string(want.encode()); written != sample {
		t.Errorf("it is written as %s", written)
	}
}

func TestJournalThatCannotBeReadIsAnError(t *testing.T) {
	for _, data := range []string{"", "{", strings.Replace(sample, `"version":1`, `"version":2`, 1)} {
		if _, err := (Store{}).Decode(listed(data)); err == nil {
			t.Errorf("%q was read", data)
		}
	}
}
