package charts

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// TestMain hides the user's repositories, logins and plugins from the tests.
//
//nolint:forbidigo // The process is the tests' own.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "helmright-home-")
	defer os.RemoveAll(home)
	for _, name := range []string{
		"HELM_PLUGINS", "HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG", "DOCKER_CONFIG", "GNUPGHOME", "KUBECONFIG",
	} {
		err = errors.Join(err, os.Setenv(name, filepath.Join(home, name)))
	}
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// newRun returns the resolver of one run. Runs that are given one folder share their cache.
func newRun(cacheDir string) *Resolver {
	quiet := slog.New(slog.DiscardHandler)
	return &Resolver{
		Cache: &cache.Cache{Dir: cacheDir, Log: quiet}, Log: quiet, Mask: func(string) {},
		Secret: func(_ context.Context, ref, _ string) (string, error) {
			return strings.TrimPrefix(ref, "ref+echo://"), nil
		},
		Remote: func(context.Context, string) (string, error) { return "", errors.New("handed to go-getter") },
	}
}

// fromShop names the chart app in a repository, which it calls shop.
func fromShop(repository spec.Repository, version string) spec.ChartRef {
	repository.Name = "shop"
	return spec.ChartRef{Name: "shop/app", Version: version, Repositories: []spec.Repository{repository}}
}

func inFolder(t *testing.T, files testrepo.Files) spec.ChartRef {
	t.Helper()
	return spec.ChartRef{Name: "./app", Path: files.Write(t, filepath.Join(t.TempDir(), "app"))}
}

func apps(versions ...string) []testrepo.Files {
	var charts []testrepo.Files
	for _, version := range versions {
		charts = append(charts, testrepo.Chart("app", version))
	}
	return charts
}

func resolve(t *testing.T, r *Resolver, ref spec.ChartRef) *Chart {
	t.Helper()
	c, err := r.Resolve(t.Context(), ref)
	must(t, err)
	return c
}

func wantVersion(t *testing.T, r *Resolver, ref spec.ChartRef, want string) {
	t.Helper()
	if got := resolve(t, r, ref).Version; got != want {
		t.Errorf("%s %q gives %s, want %s", ref.Name, ref.Version, got, want)
	}
}

func wantFailure(t *testing.T, r *Resolver, ref spec.ChartRef, parts ...string) string {
	t.Helper()
	_, err := r.Resolve(t.Context(), ref)
	if err == nil {
		t.Fatalf("%s %q resolves, want an error with %q", ref.Name, ref.Version, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
	return err.Error()
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// render returns the output of each template, as Helm would for a release called r.
func render(t *testing.T, c *Chart, values map[string]any) map[string]string {
	t.Helper()
	loaded, err := c.Load()
	must(t, err)
	must(t, chartutil.ProcessDependenciesWithMerge(loaded, values))
	input, err := chartutil.ToRenderValues(loaded, values, chartutil.ReleaseOptions{Name: "r"}, nil)
	must(t, err)
	output, err := engine.Render(loaded, input)
	must(t, err)
	return output
}

// subchartsOf lists name-version of the subcharts at every depth.
func subchartsOf(t *testing.T, c *Chart) []string {
	t.Helper()
	loaded, err := c.Load()
	must(t, err)
	var names []string
	for queue := loaded.Dependencies(); len(queue) > 0; queue = queue[1:] {
		names = append(names, queue[0].Name()+"-"+queue[0].Metadata.Version)
		queue = append(queue, queue[0].Dependencies()...)
	}
	return names
}

func readTree(t *testing.T, dir string) testrepo.Files {
	t.Helper()
	files := testrepo.Files{}
	tree := os.DirFS(dir)
	must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		files[name] = string(data)
		return err
	}))
	return files
}
