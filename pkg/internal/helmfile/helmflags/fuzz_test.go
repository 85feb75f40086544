package helmflags

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// Flags that translate leave options that the rest of the program can use. Others get an error that says where they stand.
func FuzzTranslate(f *testing.F) {
	for _, seed := range []string{
		"--wait=legacy --timeout 5m", "--server-side false --force-conflicts", "--set-file a=b,c --labels a=b", "-f a,b -n",
		"--history-max=-1", "--timeout=99999999999999", "--cascade orphan --dry-run=server", "--color never word",
	} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, diffOnly bool) {
		flags, err := Translate(Split(text), Origin{Name: "args", Dir: "/nowhere", DiffOnly: diffOnly})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "args: ") {
				t.Errorf("%q: %v", text, err)
			}
			return
		}
		release := spec.Release{Options: spec.Options{Timeout: spec.DefaultTimeout}}
		flags.Apply(&release)
		if o := release.Options; o.Timeout <= 0 || o.HistoryMax < 0 || CheckCascade(o.Cascade) != nil ||
			CheckServerSide(string(o.ServerSide)) != nil {
			t.Errorf("%q gives %+v", text, o)
		}
	})
}
