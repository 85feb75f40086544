package hclvalues

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

func TestWhatComesFromASecretIsMasked(t *testing.T) {
	var masked []string
	table, err := Evaluate([]*textfile.Text{
		{Name: "secret.hcl", Secret: true, Body: `values { db = { password = "hunter22", pin = 4711 } }`},
		{Name: "plain.hcl", Body: "values {\n db = { host = \"public\" }\n loud = upper(hv.db.password)\n all = [hv.db.host, " +
			"\"x${hv.db.pin}\"]\n}"},
	}, func(secret string) { masked = append(masked, secret) })
	slices.Sort(masked)
	if want := []string{"4711", "HUNTER22", "hunter22", "x4711"}; err != nil || !slices.Equal(slices.Compact(masked), want) {
		t.Errorf("masked %q of %v (%v), want %q", masked, table, err, want)
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	for _, pair := range [][2]string{
		{`values { a = parseint("hunter22", 10) }`, ""},
		{`values { a = "hunter22" b }`, ""},
		{`values { a = "hunter22" }`, `values { b = cidrhost(hv.a, 1) }`},
	} {
		_, err := Evaluate([]*textfile.Text{{Name: "s.hcl", Secret: true, Body: pair[0]}, {Name: "p.hcl", Body: pair[1]}}, func(string) {})
		if err == nil || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%q: %v", pair, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "v%d = [hv.v%d, hv.v%[2]d]\n", i+1, i)
	}
	for body, want := range map[string]string{
		"values {\nv0 = 1\n" + doubling.String() + "}":      "limit of a million values",
		"values { a = " + strings.Repeat("[", 5000):         "limit of 1000 levels",
		"values { a = " + strings.Repeat("!", 5000) + "b }": "limit of 1000 levels",
		strings.Repeat("#", maxFileSize+1):                  "limit of 1 MiB",
		"values {\na = <<EOT \nEOT\n}":                      "remove the spaces",
		"values { a = 1 / 0 }":                              "infinite",
		"values { a = hv.b }":                               "sets hv.b",
		"values { a = local.b }":                            "does not set local.b",
		"locals { a = hv.b }\nvalues { b = 1 }":             "a local cannot use hv.b",
		"locals {}\nlocals {}":                              "at most one",
	} {
		if _, err := Evaluate([]*textfile.Text{{Name: "f.hcl", Body: body}}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", body, err, want)
		}
	}
}

func FuzzEvaluate(f *testing.F) {
	for _, seed := range []string{
		`{ a = [1, null] }`, `"${hv.a.b}x"`, `[for k, v in hv.a : upper(v)]`, `merge(hv.a, {c = 1})`,
		`setunion([hv.a.b], ["c"])`, `hv.a.b == "" ? null : {}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		table, err := Evaluate([]*textfile.Text{
			{Name: "s.hcl", Secret: true, Body: `values { a = { b = "x" } }`},
			{Name: "f.hcl", Body: "values {\nc = " + expression + "\n}"},
			{Name: "g.hcl", Secret: true, Body: "values {\nc = " + expression + "\n}"},
		}, func(string) {})
		if _, ok := table["c"]; err == nil && !ok {
			t.Errorf("%q gives %v", expression, table)
		}
	})
}
