package gotmpl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
)

type withoutReachingOutKey struct{}

// WithoutReachingOut makes the functions that run programs or resolve references give nothing.
func WithoutReachingOut(ctx context.Context) context.Context {
	return context.WithValue(ctx, withoutReachingOutKey{}, true)
}

func (r *render) mayReachOut() bool { return r.ctx.Value(withoutReachingOutKey{}) == nil }

// systemFunction returns the function of that name if it is one that reads files or runs programs.
func (r *render) systemFunction(name string) any {
	var function any
	switch name {
	case "isFile":
		return func(path string) (bool, error) { return r.exists(path, false) }
	case "isDir":
		return func(path string) (bool, error) { return r.exists(path, true) }
	case "exec":
		function = func(program string, args []any, input ...string) (string, error) {
			return r.exec(nil, program, args, input...)
		}
	case "envExec":
		function = r.exec
	case "readFile":
		function = r.readFile
	case "readDir":
		function = r.readDir
	case "readDirEntries":
		function = func(path string) ([]fs.DirEntry, error) { return os.ReadDir(r.path(path)) }
	}
	if function == nil || r.engine.DisabledBy == "" {
		return function
	}
	return r.engine.disabledFunction(name)
}

func (e *Engine) disabledFunction(name string) any {
	return func(...any) (any, error) {
		switch {
		case !e.StubDisabled:
			return nil, fmt.Errorf("it is turned off by %s", e.DisabledBy)
		case strings.HasPrefix(name, "readDir"):
			return []string{}, nil
		}
		return "", nil
	}
}

func (r *render) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.dir, name)
}

func (r *render) exists(path string, asDir bool) (bool, error) {
	info, err := os.Stat(r.path(path))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	return err == nil && info.IsDir() == asDir, err
}

func (r *render) readFile(path string) (string, error) {
	content, err := r.engine.Files.ReadBytes(r.path(path))
	return string(content), err
}

// readDir lists the files of a folder, each with path in front.
func (r *render) readDir(path string) ([]string, error) {
	entries, err := os.ReadDir(r.path(path))
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, err
}

func (r *render) exec(variables map[string]any, program string, args []any, input ...string) (string, error) {
	if !r.mayReachOut() {
		return "", nil
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = fmt.Sprint(arg)
	}
	cmd := exec.CommandContext(r.ctx, program, words...)
	cmd.Dir = r.dir
	cmd.WaitDelay = time.Second
	cmd.Env = cmd.Environ()
	if r.engine.Environ != nil {
		cluster, err := r.engine.Environ(spec.KubeContext(r.ctx))
		if err != nil {
			return "", err
		}
		cmd.Env = append(cmd.Env, cluster...)
	}
	for name, value := range variables {
		cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%v", name, value))
	}
	if len(input) > 0 {
		cmd.Stdin = strings.NewReader(input[0])
	}
	var stderr bytes.Buffer
	stdout := &output{}
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		// The arguments and standard output are left out: they are often secrets.
		return "", fmt.Errorf("%s: %w%s", program, err, strings.TrimRight("\n"+stderr.String(), "\n"))
	}
	return stdout.text.String(), nil
}
