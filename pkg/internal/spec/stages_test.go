package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseStages(t *testing.T) {
	defined := []string{"a+b", "prod-eu", "prod-us", "staging", "x,y"}
	for text, want := range map[string]string{
		"staging":            "[[staging]]",
		"staging,eu+us":      "[[staging] [eu us]]",
		"staging, eu + us":   "[[staging] [eu us]]",
		"staging,prod-*":     "[[staging] [prod-eu prod-us]]",
		"prod-?s+staging":    "[[prod-us staging]]",
		"a+b":                "[[a+b]]",
		"staging,a+b":        "[[staging] [a+b]]",
		"x,y":                "[[x,y]]",
		"staging,":           "a name is missing",
		"eu++us":             "a name is missing",
		"staging,test-*":     "test-* matches no environment; there are a+b, prod-eu",
		"prod-eu,prod-*":     "prod-eu is named twice",
		"staging+staging":    "staging is named twice",
		"staging,prod-[eu-u": "syntax error in pattern",
	} {
		stages, err := ParseStages(text, defined)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && fmt.Sprint(stages) != want {
			t.Errorf("%s gives %v, %v; want %s", text, stages, err, want)
		}
	}
}
