package planfile

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
)

func TestEachVersionOfAPlanWithAMoveSaysTheSame(t *testing.T) {
	want := []string{
		"old upgrade", "remove dropped destroys-data", "hands moved to shop/new",
		"new upgrade", "change moved moves",
	}
	for _, version := range []string{"v1", "v2"} {
		file, err := Read("../../../../testdata/stored/"+version+"/plan-moves/plan", nil)
		if err != nil {
			t.Fatalf("%s: %v", version, err)
		}
		var got []string
		for _, step := range file.Plan.Steps {
			got = append(got, fmt.Sprintf("%s %s", step.ID.Name, step.Decision.Action))
			for _, c := range step.Row().Changes {
				got = append(got, fmt.Sprintf("%s %s %s", c.Change, c.Name, c.Effects))
			}
			for _, c := range step.Departures {
				got = append(got, fmt.Sprintf("hands %s to %s", c.Key.Name, c.Taker))
			}
		}
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("%s (-want +got):\n%s", version, difference)
		}
		// Each was made with a setting that allows the loss, and keeps it.
		if check.Stops(check.All(file.Plan), check.BeforeWrite) {
			t.Errorf("%s is refused", version)
		}
	}
}
