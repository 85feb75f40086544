package storage

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	helmtime "helm.sh/helm/v3/pkg/time"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// traced reads a history such as "1:deployed 2:failed+deleted", and says what a recovery would make of it.
func traced(t *testing.T, text string) string {
	history := &History{}
	records := map[RecordID]*Record{}
	for _, entry := range strings.Fields(text) {
		number, rest, _ := strings.Cut(entry, ":")
		status, trait, _ := strings.Cut(rest, "+")
		history.Revision, _ = strconv.Atoi(number)
		record := &Record{Head: Head{ID: RecordID{Revision: history.Revision}, Status: spec.Status(status)}}
		switch trait {
		case "replaced":
			record.Info.Description = "superseded by new release"
			fallthrough
		case "deleted":
			record.Info.Deleted = helmtime.Now()
		case "first", "inherited":
			record.Metadata.Labels = map[string]string{"helmright/first": map[string]string{"first": "v1." + number, "inherited": "v1.1"}[trait]}
		}
		history.heads = append(history.heads, record.Head)
		records[record.ID] = record
	}
	if err := history.readBackToGood(func(head Head) (*Record, error) { return records[head.ID], nil }); err != nil {
		t.Fatal(err)
	}
	var base []int
	for _, record := range history.sinceGood {
		base = append(base, record.ID.Revision)
	}
	switch {
	case history.good != nil:
		return fmt.Sprint(base, " good ", history.good.ID.Revision)
	case history.NeverDeployed:
		return fmt.Sprint(base, " never deployed")
	}
	return fmt.Sprint(base, " unproven")
}

func TestMergeBaseAndProofOfNeverDeployed(t *testing.T) {
	for history, want := range map[string]string{
		"1:superseded 2:deployed":                            "[2] good 2",
		"1:superseded 2:deployed 3:failed 4:pending-upgrade": "[2 3 4] good 2",
		"1:deployed 2:superseded 3:failed":                   "[1 2 3] good 1",
		"1:superseded 2:superseded 3:pending-upgrade":        "[2 3] good 2",
		"1:failed 2:pending-upgrade":                         "[1 2] never deployed",
		"4:failed 5:failed":                                  "[4 5] unproven",
		"1:failed 3:failed":                                  "[1 3] unproven",
		"4:failed+first 5:failed":                            "[4 5] never deployed",
		"4:failed+inherited":                                 "[4] unproven",
		"1:uninstalling":                                     "[1] unproven",
		"1:failed+deleted 2:failed":                          "[1 2] unproven",
		"1:unknown 2:failed":                                 "[1 2] unproven",
		"1:deployed 2:uninstalled 3:failed":                  "[3] never deployed",
		"7:superseded+replaced 8:pending-install":            "[8] never deployed",
	} {
		if got := traced(t, history); got != want {
			t.Errorf("%s: got %s, want %s", history, got, want)
		}
	}
}
