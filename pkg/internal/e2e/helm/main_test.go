// Package helm_test runs command lines on clusters, to test how one release is rendered, written and waited for.
package helm_test

import (
	"os"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }
