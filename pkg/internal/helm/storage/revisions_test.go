package storage

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestLabelsHoldAnyProvenanceForTheirOwnRevisionOnly(t *testing.T) {
	want := spec.Provenance{
		Run: "abc", User: "Zoë O'Neil[bot]", Job: "https://ci.example.test/" + strings.Repeat("job/?", 40),
		Commit: strings.Repeat("0", 40), Dirty: new(false),
	}
	record := &Record{Head: Head{ID: RecordID{Revision: 1}}}
	record.setProvenance(want)
	if difference := cmp.Diff(want, record.provenance()); difference != "" {
		t.Error(difference)
	}
	unreserved := map[string]string{}
	for name, value := range maps.All(record.Metadata.Labels) {
		unreserved["x"+name] = value
	}
	if err := checkLabels(unreserved); err != nil {
		t.Error(err)
	}
	record.ID.Revision = 10
	if record.provenance() != (spec.Provenance{}) {
		t.Error("labels that Helm copied were believed")
	}
}

func TestARevisionIsReadInAnyOrderOfFieldsAndNoFurtherThanNeeded(t *testing.T) {
	const info, metadata = `"info":{"status":"deployed","description":"Rollback to 3"}`, `"metadata":{"name":"app","version":"1.0.0"}`
	for raw, readable := range map[string]bool{
		`{"name":"web",` + info + `,"chart":{` + metadata + `,"templates": this is never read`: true,
		`{"chart":{"files":[{}],` + metadata + `,"values":{}},"config":null,` + info + `}`:     true,
		`{"chart":{` + metadata + `}}`: false, `{` + info + `,"chart":[]}`: false, `{"info":`: false, `[]`: false, ``: false,
	} {
		packed, err := pack([]byte(raw))
		if err != nil {
			t.Fatal(err)
		}
		got := decodeRevision(Head{}, packed)
		if (got.Err == nil) != readable || readable && (got.ChartVersion != "1.0.0" || got.RollbackTo != 3 || !got.Succeeded()) {
			t.Errorf("%s: got %+v", raw, got)
		}
	}
}
