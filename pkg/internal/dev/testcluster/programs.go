package testcluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// startDir is taken before any test can change the working directory.
var startDir, _ = os.Getwd()

// findPrograms returns the folder that holds etcd and kube-apiserver:
// KUBEBUILDER_ASSETS if set, else the nearest .tools/bin above the working directory.
func findPrograms() (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if !holdsPrograms(dir) {
			return "", fmt.Errorf("KUBEBUILDER_ASSETS is %s, which lacks etcd or kube-apiserver: unset it and run `make test`, which fetches them", dir)
		}
		return filepath.Abs(dir)
	}
	for dir := startDir; ; dir = filepath.Dir(dir) {
		if bin := filepath.Join(dir, ".tools", "bin"); holdsPrograms(bin) {
			return bin, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("no .tools/bin above %s holds etcd and kube-apiserver: run `make test`, which fetches them", startDir)
		}
	}
}

func holdsPrograms(dir string) bool {
	for _, name := range []string{"etcd", "kube-apiserver"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}

const tetherScript = `#!/bin/sh
(
  while kill -0 $PPID && kill -0 $$; do sleep 1; done
  kill -0 $PPID || { kill -9 $$; rm -rf "${0%%/*}"; }
) </dev/null >/dev/null 2>&1 &
exec '%s' "$@"
`

// tether writes into dir a script that runs program, and that ends it and removes dir should this process die first.
// A test that panics or times out never reaches Stop.
func tether(program, dir string) (string, error) {
	path := filepath.Join(dir, filepath.Base(program))
	script := fmt.Sprintf(tetherScript, strings.ReplaceAll(program, `'`, `'\''`))
	return path, os.WriteFile(path, []byte(script), 0o700)
}
