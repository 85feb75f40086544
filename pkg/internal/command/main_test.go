package command_test

import (
	"flag"
	"os"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestMain(m *testing.M) {
	// Most of these tests wait for a Lease or a Job, so the number of CPUs is no measure for them.
	if err := flag.Set("test.parallel", "12"); err != nil {
		panic(err)
	}
	os.Exit(testcluster.Main(m))
}
