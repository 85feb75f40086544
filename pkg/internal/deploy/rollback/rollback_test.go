package rollback

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
)

var descriptions = map[string]string{
	"relabelled": `Release "web" failed: context deadline exceeded`, "helm-rollback": `Rollback "web" failed: a hook failed`,
}

// parse reads revisions, oldest first, each as number:status[>rollback's target][+trait][@run].
func parse(text string) (history History) {
	for entry := range strings.FieldsSeq(text) {
		entry, run, _ := strings.Cut(entry, "@")
		entry, trait, _ := strings.Cut(entry, "+")
		entry, target, _ := strings.Cut(entry, ">")
		number, status, _ := strings.Cut(entry, ":")
		revision := storage.Revision{Status: spec.Status(status), Description: descriptions[trait], Provenance: spec.Provenance{Run: run}}
		revision.Number, _ = strconv.Atoi(number)
		revision.RollbackTo, _ = strconv.Atoi(target)
		revision.Time = time.Unix(int64(revision.Number), 0)
		if trait == "damaged" {
			revision.Err = errors.New("damaged")
		}
		history = append(history, revision)
	}
	slices.Reverse(history)
	return history
}

func check(t *testing.T, history, want string, target Target, err error) {
	t.Helper()
	got := fmt.Sprintf("to %d.", target.Revision)
	if err != nil {
		got = "error: " + err.Error()
	} else if target.Revision == 0 {
		got = "stays: " + target.Reason
	}
	if kind, detail, _ := strings.Cut(want, ": "); !strings.HasPrefix(got, kind) || !strings.Contains(got, detail) {
		t.Errorf("%s: got %q, want %q", history, got, want)
	}
}

func allDiffer(int, int) (bool, error) { return false, nil }

func TestPreviousPassesOverRevisionsWithTheSameContent(t *testing.T) {
	for _, c := range []struct{ history, contents, want string }{
		{"1:superseded 2:superseded 3:deployed", "abb", "to 1."},
		{"1:superseded 2:superseded 3:failed 4:superseded 5:deployed", "abcbb", "to 1."},
		{"1:superseded 2:superseded 3:deployed", "aba", "to 2."},
		{"1:superseded 2:deployed", "aa", "error: no good revision with other objects or hooks before revision 2"},
		{"1:superseded 2:superseded 3:superseded>1 4:deployed", "abaa", "error: no good revision with other"},
		{"1:superseded 2:deployed 3:failed", "abb", "to 2."},
		{"1:superseded 2:superseded 3:deployed>1", "aba", "stays: already rolled back"},
	} {
		target, err := parse(c.history).Previous(func(one, other int) (bool, error) { return c.contents[one-1] == c.contents[other-1], nil })
		check(t, c.history, c.want, target, err)
	}
}

func TestPrevious(t *testing.T) {
	for history, want := range map[string]string{
		"1:superseded 2:superseded 3:deployed":                     "to 2.",
		"1:superseded 2:failed 3:deployed":                         "to 1.",
		"1:superseded 2:deployed 3:failed 4:pending-upgrade":       "to 2.",
		"1:superseded 2:superseded 3:pending-upgrade":              "to 2.",
		"1:superseded 2:superseded 3:superseded>1 4:deployed":      "to 3.",
		"1:superseded 2:deployed 3:pending-rollback>1":             "to 1.",
		"1:superseded 2:superseded 3:pending-rollback>1":           "to 1.",
		"1:superseded 2:superseded 3:deployed 4:failed>1 5:failed": "to 1.",
		"1:superseded 2:superseded 3:failed+helm-rollback":         "to 1.",
		"1:superseded 2:failed 3:deployed 4:failed>2":              "to 1.",
		"1:superseded 2:uninstalled 3:deployed":                    "to 1.",
		"1:superseded 2:superseded 3:deployed>1":                   "stays: already rolled back to revision 1",
		"1:superseded+relabelled 2:deployed":                       "error: the choices for --to-revision are: 1 (did not succeed)",
		"2:deployed 3:failed>1":                                    "error: no good revision",
		"1:deployed":                                               "error: revision 1 is the only one",
		"1:superseded 2:superseded+damaged 3:deployed":             "error: damaged",
		"1:superseded 2:uninstalled":                               "error: not installed",
		"":                                                         "error: not installed",
	} {
		target, err := parse(history).Previous(allDiffer)
		check(t, history, want, target, err)
	}
}

func TestTo(t *testing.T) {
	const history = "4:failed 5:superseded 6:superseded 7:deployed>5"
	for number, want := range map[int]string{
		4: "to 4.", 6: "to 6.", 5: "stays: already", 7: "stays: already",
		3: "error: historyMax; the choices for --to-revision are: 6, 5, 4 (did not succeed)", 8: "error: there is no revision 8",
	} {
		target, err := parse(history).To(number)
		check(t, strconv.Itoa(number), want, target, err)
	}
}

func TestBefore(t *testing.T) {
	for history, want := range map[string]string{
		"1:superseded 2:deployed@x":                                 "to 1.",
		"1:superseded 2:failed 3:deployed@x":                        "to 1.",
		"1:deployed 2:pending-upgrade@x":                            "to 1.",
		"1:superseded 2:uninstalled@x 3:deployed@x":                 "to 1.",
		"1:superseded 2:deployed@x 3:failed>1@y":                    "to 1.",
		"1:superseded 2:superseded@x 3:superseded@y 4:deployed>2@z": "to 1.",
		"1:superseded 2:superseded 3:deployed>1@x":                  "to 2.",
		"1:superseded 2:superseded@x 3:deployed>1@y":                "stays: already as it was",
		"1:superseded 2:failed@x 3:deployed>1@x":                    "stays: already as it was",
		"1:deployed@x":                                              "stays: not deployed before",
		"1:failed 2:deployed@x":                                     "stays: not deployed before",
		"1:superseded 2:uninstalled 3:deployed@x":                   "stays: not deployed before",
		"1:superseded 2:superseded@x 3:deployed@y":                  "error: run y wrote revision 3",
		"1:superseded 2:deployed@x 3:failed":                        "error: plain Helm wrote revision 3",
		"1:superseded 2:superseded 3:superseded@x 4:deployed>1@y":   "error: run y wrote revision 4",
		"1:superseded 2:uninstalled@x":                              "error: uninstalled since",
		"5:deployed@x":                                              "error: historyMax",
	} {
		target, err := parse(history).Before("x")
		check(t, history, want, target, err)
	}
}

func TestFindRun(t *testing.T) {
	histories := []History{parse("1:superseded@a 2:superseded@b 4:deployed>1@d"), parse("1:superseded@a 3:superseded@c 5:deployed")}
	for asked, want := range map[string]string{LastRun: "c", "a": "a", "d": "d"} {
		if found, err := FindRun(histories, asked); err != nil || found.Run != want {
			t.Errorf("%s: got %q and %v, want %s", asked, found.Run, err, want)
		}
	}
	if _, err := FindRun(histories, "typo"); err == nil || strings.Count(err.Error(), "\n  ") != 4 {
		t.Errorf("an unknown run should list the four others: %v", err)
	}
	if _, err := FindRun([]History{parse("1:deployed")}, LastRun); err == nil {
		t.Error("plain Helm has no runs")
	}
}

func TestARollbackThatIsCutShortOrRepeatedKeepsItsTarget(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var history History
		for number := 1; number <= 2+random.IntN(6); number++ {
			revision := storage.Revision{Number: number, Status: []spec.Status{spec.Superseded, spec.Failed}[random.IntN(2)]}
			if number > 2 && random.IntN(3) == 0 {
				revision.RollbackTo = 1 + random.IntN(number-1)
			}
			history = slices.Insert(history, 0, revision)
		}
		first, err := history.Previous(allDiffer)
		if err != nil {
			continue
		}
		for status, want := range map[spec.Status]int{spec.PendingRollback: first.Revision, spec.Failed: first.Revision, spec.Deployed: 0} {
			after := slices.Concat(History{{Number: len(history) + 1, Status: status, RollbackTo: first.Revision}}, history)
			if again, err := after.Previous(allDiffer); err != nil || again.Revision != want {
				t.Fatalf("got %d and %v, want %d, for %+v", again.Revision, err, want, after)
			}
		}
	}
}
