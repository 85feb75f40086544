//go:build !linux

package gcpace

func preferHugePages(int) {}
