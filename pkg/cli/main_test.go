package cli_test

import (
	"context"
	"log"
	"os"
	"testing"

	"github.com/helmright/helmright/pkg/cli"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// asProgram makes the test binary act as helmright. A test then controls the whole environment,
// and sees what libraries print, without a second slow link.
const asProgram = "HELMRIGHT_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		log.SetFlags(0)
		os.Exit(cli.RunWithLog(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, log.SetOutput))
	}
	os.Exit(testcluster.Main(m))
}
