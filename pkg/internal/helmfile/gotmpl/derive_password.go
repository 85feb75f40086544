package gotmpl

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// passwordArguments are those of Sprig's derivePassword.
type passwordArguments struct {
	counter                     uint32
	style, password, user, site string
}

// scryptRuns bounds the passwords that are derived at once. Each takes a CPU and 32 MB.
var scryptRuns = semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0), 4)))

// derivePassword is Sprig's function, which runs scrypt, with each result remembered for the run.
func (r *render) derivePassword(counter uint32, style, password, user, site string) (string, error) {
	derive := plainFunctions()["derivePassword"].(func(uint32, string, string, string, string) string)
	return r.engine.passwords.Do(r.ctx, passwordArguments{counter, style, password, user, site}, func() (string, error) {
		if scryptRuns.Acquire(r.ctx, 1) != nil {
			return "", context.Cause(r.ctx)
		}
		defer scryptRuns.Release(1)
		return derive(counter, style, password, user, site), nil
	})
}
