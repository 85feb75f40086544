package planfile

import (
	"bytes"
	"os"
	"testing"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/report"
)

// FuzzDecode holds that a plan is refused or can be worked with, whatever has become of its file.
func FuzzDecode(f *testing.F) {
	sample, err := os.ReadFile("testdata/plan-v1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Add(sample[:len(sample)/2])
	f.Add([]byte(ageIntro))
	f.Add(asVersion2(f, sample))
	for _, body := range []string{
		`"steps":[{"release":-1,"chart":-1,"action":"uninstall","changes":[{"change":"remove"}]}]`,
		`"files":[[0]],"releases":[{"id":{"name":"a"},"file":0}],"steps":[{"release":0,"chart":0,"action":"install"}],"charts":[null]`,
		`"steps":[{"release":-1,"chart":-1}],"objects":[{"before":[{"key":{"Name":"a"},"place":"manifest","text":"{"}]}]`,
	} {
		f.Add([]byte(`{"format":"helmright-plan","version":1,"plan":{` + body + `}}`))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := decode(data, nil)
		if err != nil {
			return
		}
		for _, step := range check.All(file.Plan).Steps {
			if row := step.Row(); row.Action == report.Install && step.Rendered == nil && !step.Provisional() {
				t.Errorf("%s is to be installed from nothing, and would lose %v", step.ID, step.DataLoss())
			}
		}
	})
}

func asVersion2(t testing.TB, version1 []byte) []byte {
	t.Helper()
	file, err := decode(version1, nil)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := toV2(*file)
	var text bytes.Buffer
	if err != nil || encode(&text, stored, nil) != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}
