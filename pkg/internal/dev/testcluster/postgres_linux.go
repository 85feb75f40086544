package testcluster

import (
	"os"
	"os/exec"
	"syscall"
)

// nobody is the ID of the user and the group that own nothing.
const nobody = 65534

// withoutRoot has one of PostgreSQL's programs, which refuse root, run as nobody and own its working directory.
// The program ends if this process dies first.
func withoutRoot(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(cmd.Dir, nobody, nobody)
}
