package cli

import (
	"github.com/helmright/helmright/pkg/internal/command"
	"github.com/helmright/helmright/pkg/internal/source/remote/getter"
	"github.com/helmright/helmright/pkg/internal/source/secrets/stores"
)

// backends links sops, vals and go-getter here alone, which keeps every other package quick to build and test.
func backends() command.Backends {
	return command.Backends{Secrets: stores.New(), Remote: getter.Get}
}
