// Package deploy_test runs command lines on clusters, to test what a run plans, refuses, orders and reports.
package deploy_test

import (
	"os"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }
