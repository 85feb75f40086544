// Package offline_test runs the command lines that need no cluster.
package offline_test

import (
	"os"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }
