package offline_test

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

// formatCase is a file of testdata/format, whose README describes the keys.
type formatCase struct {
	About string
	Files map[string]string
	Runs  []formatRun
}

type formatRun struct {
	Args, Stdin, Helmfile        string
	Env, Writes                  map[string]string
	Exit                         int
	Gives, Stdout, Stderr, Never []string
}

func TestFormatCases(t *testing.T) {
	root, _ := filepath.Abs("../../../../testdata/format")
	paths, err := filepath.Glob(filepath.Join(root, "*.yaml"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range paths {
		var c formatCase
		text, err := os.ReadFile(path)
		if err := cmp.Or(err, yaml.UnmarshalStrict(text, &c)); err != nil {
			t.Fatal(path, err)
		}
		for _, run := range c.Runs {
			t.Run(filepath.Base(path)+" "+run.Args, func(t *testing.T) {
				dir := t.TempDir()
				errs := []error{os.CopyFS(filepath.Join(dir, "echo"), os.DirFS(filepath.Join(root, "echo")))}
				for name, content := range c.Files {
					errs = append(errs, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755),
						os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
				}
				if err := errors.Join(errs...); err != nil {
					t.Fatal(err)
				}
				run.check(t, dir)
			})
		}
	}
}

var echoed = regexp.MustCompile(`=> (.*)`)

func (run formatRun) check(t *testing.T, dir string) {
	for name, value := range run.Env {
		t.Setenv(name, value)
	}
	stdout, stderr, code := clitest.RunOffline(t, dir, run.Stdin, strings.Fields(run.Args)...)
	var gives []string
	for _, match := range echoed.FindAllStringSubmatch(stdout, -1) {
		gives = append(gives, match[1])
	}
	if code != run.Exit || run.Gives != nil && !slices.Equal(gives, run.Gives) {
		t.Errorf("exits %d and gives %q; want %d and %q", code, gives, run.Exit, run.Gives)
	}
	expect := func(stream string, texts []string, present bool) {
		for _, text := range texts {
			if strings.Contains(stream, text) != present {
				t.Errorf("%q should be there: %v", text, present)
			}
		}
	}
	expect(stdout, run.Stdout, true)
	expect(stderr, run.Stderr, true)
	expect(stdout+stderr, run.Never, false)
	for name, want := range run.Writes {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds %q (%v); want %q", name, got, err, want)
		}
	}
	if t.Failed() {
		t.Logf("stdout:\n%s\nstderr:\n%s", stdout, stderr)
	}
}
