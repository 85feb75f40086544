package hclvalues

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

func evaluateOne(body string) (map[string]any, error) {
	return Evaluate([]*textfile.Text{{Name: "f.hcl", Body: body}}, nil)
}

func TestAnyLineEndsAreRead(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		got, err := evaluateOne(strings.ReplaceAll("# A comment.\nvalues {\na = <<EOT\nx\nEOT\n}\n", "\n", end))
		if err != nil || got["a"] != "x\n" {
			t.Errorf("%q gives %v (%v)", end, got, err)
		}
	}
}

func TestEndlessWorkIsRefused(t *testing.T) {
	for _, expression := range []string{
		`try([for a in range(200) : [for b in range(200) : [for c in range(200) : 1]]], 1)`,
		`setproduct(range(1000), range(1000), range(1000))`,
		`format("%9999999999d", 1)`,
		`formatlist("%9999999d", range(1000))`,
		`indent(9999999999, "a\nb")`,
		`join(format("%999999d", 1), range(1000))`,
		`"x${1e99999999}"`,
		`[for a in ["0123456789"] : ` + strings.Repeat(`[for a in ["${a}${a}"] : `, 40) + "1" + strings.Repeat("]", 41),
	} {
		if _, err := evaluateOne("values { a = " + expression + " }"); err == nil || !strings.Contains(err.Error(), "limit of 500,000 rounds") {
			t.Errorf("%.60s: got %v", expression, err)
		}
	}
}

func TestCountingChangesNoResult(t *testing.T) {
	got, err := evaluateOne(`values {
		list  = ["b", "a", "b"]
		count = length([for a in range(100) : [for b in range(100) : a * b]])
		text  = "%{ for item in distinct(hv.list) }${format("%2s", item)}%{ endfor }"
		spread = join("-", [hv.list, ["c"]]...)
		caught = try(hv.list[9], "none")
	}`)
	want := map[string]any{"list": []any{"b", "a", "b"}, "count": 100.0, "text": " b a", "spread": "b-a-b-c", "caught": "none"}
	if difference := cmp.Diff(want, got); err != nil || difference != "" {
		t.Error(err, difference)
	}
}
