//go:build !unix

package hooks

import "os/exec"

// stopWithChildren leaves cmd as it is: cancelling kills the hook's own process.
func stopWithChildren(*exec.Cmd) (killRest func()) { return func() {} }
