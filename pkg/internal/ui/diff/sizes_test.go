package diff

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/redact"
)

func TestSizesNameObjectsWithoutTheirText(t *testing.T) {
	added, parseErr := manifest.Parse("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n")
	short, shortErr := NewPrinter(redact.New(), Options{Context: 3})
	whole, wholeErr := NewPrinter(redact.New(), Options{Context: -1})
	if parseErr != nil || shortErr != nil || wholeErr != nil {
		t.Fatal(parseErr, shortErr, wholeErr)
	}
	if got := short.Sizes(Compare(nil, added)); got != "+ ConfigMap web (3 lines)\n--context -1 prints them.\n" {
		t.Errorf("got %q", got)
	}
	if !short.Shortens() || whole.Shortens() {
		t.Error("only --context -1 asks for the whole text")
	}
}
