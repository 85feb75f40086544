package testcluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// startDir is taken before any test can change the working directory.
var startDir, _ = os.Getwd()

// Program returns the path of a program that .ci/fetch provides, from the nearest .tools/bin above the working directory
// that has it. If KUBEBUILDER_ASSETS is set, etcd and kube-apiserver come from there instead.
func Program(name string) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" && (name == "etcd" || name == "kube-apiserver") {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return "", fmt.Errorf("KUBEBUILDER_ASSETS is %s, which lacks %s: unset it and run `make test`, which fetches it", dir, name)
		}
		return filepath.Abs(filepath.Join(dir, name))
	}
	for dir := startDir; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, ".tools", "bin", name)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("no .tools/bin above %s holds %s: run `make test`, which fetches it", startDir, name)
		}
	}
}

const tetherScript = `#!/bin/sh
'%s' "$@" &
program=$!
trap 'kill -9 $program; wait $program; exit' INT TERM
(
  while kill -0 $PPID && kill -0 $$; do sleep 1; done
  kill -0 $PPID || { kill -0 $$ && kill -9 $program; rm -rf "${0%%/*}"; }
) </dev/null >/dev/null 2>&1 &
wait $program
`

// tethered writes into dir a script that runs a Program, and that ends it and removes dir should this process die first.
// A test that panics or times out never reaches Stop.
// On SIGTERM the script kills the program, since a throwaway server need not spend seconds on shutting down.
func tethered(name, dir string) (string, error) {
	program, err := Program(name)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	script := fmt.Sprintf(tetherScript, strings.ReplaceAll(program, `'`, `'\''`))
	return path, os.WriteFile(path, []byte(script), 0o700)
}
