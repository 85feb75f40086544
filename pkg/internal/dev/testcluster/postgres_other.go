//go:build !linux

package testcluster

import "os/exec"

// withoutRoot has nothing to do, as tests run as root only in Linux containers.
func withoutRoot(*exec.Cmd) error { return nil }
