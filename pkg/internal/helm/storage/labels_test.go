package storage

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Owner labels in clusters were written with these values, so a change would orphan them.
func TestLabelValueIsStable(t *testing.T) {
	if got := LabelValue("deploy/helmfile.yaml"); got != "deploy_helmfile.yaml-b22cc4065d9cdff8" {
		t.Errorf("got %s", got)
	}
}

func FuzzLabelValue(f *testing.F) {
	for _, text := range []string{"", "-", "../ü x", strings.Repeat("a/", 90)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value := LabelValue(text)
		if problems := validation.IsValidLabelValue(value); len(problems) > 0 || value == LabelValue("/"+text) {
			t.Errorf("%q gives %q: %v", text, value, problems)
		}
	})
}
