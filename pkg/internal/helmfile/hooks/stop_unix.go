//go:build unix

package hooks

import (
	"os"
	"os/exec"
	"syscall"
)

// stopWithChildren makes cancelling cmd reach the programs that it started, and returns
// a function that kills those that did not stop.
func stopWithChildren(cmd *exec.Cmd) (killRest func()) {
	// A process group of its own could not prompt on the terminal, as sudo and ssh do.
	// There the terminal itself sends Ctrl-C to every child.
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = terminal.Close()
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		return func() {}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
	}
}
