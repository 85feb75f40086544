// Package helmfile reads release files in helmfile's format. No other package knows the format:
// it returns resolved releases, with absolute paths and source positions.
// It reads files, runs what their templates call, and never reaches a cluster.
package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
	"github.com/helmright/helmright/pkg/internal/helmfile/selector"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// DefaultEnvironment is the one that every file takes part in.
const DefaultEnvironment = spec.DefaultEnvironment

// Request says what to load, and what the command line changes about it.
type Request struct {
	// Path is a file, a folder, a remote source or "-". If empty, the working directory is searched.
	Path string
	// Dir stands in for the working directory, if it is set.
	Dir         string
	Environment string
	Mode        Mode
	// Namespace, KubeContext and Chart override those of every release.
	Namespace, KubeContext, Chart string
	// Sequential orders the files of a folder by name.
	Sequential bool
	// Helm4 gives the run Helm 4's behaviour.
	Helm4 bool

	StateFiles, StateSets, StateStrings []string

	Selectors []string
	Needs     NeedsPolicy
	// AllowNoMatch lets a command write although a selector looks misspelt.
	AllowNoMatch bool

	Overrides Overrides
}

// Secrets reads secret values, and keeps them from being printed.
type Secrets interface {
	gotmpl.Secrets
	Decrypt(ctx context.Context, path string) ([]byte, error)
}

// Remote fetches a remote source and returns its local path.
type Remote interface {
	Fetch(ctx context.Context, source string) (string, error)
}

// Loader reads the files of one run.
type Loader struct {
	Log     *slog.Logger
	Secrets Secrets
	Remote  Remote
	// Mask is told of each secret that a file spells out itself.
	Mask func(secret string)
	// SecretSpans finds the known secrets in a text, so that what templates make of them can be masked too.
	SecretSpans func(text string) [][2]int
	// Credentials, if set, is shown the values that may be secret by their names.
	Credentials Credentials
	// Files is shared by all the loads of one run.
	Files *textfile.Reader
	Stdin io.Reader
	// Environ gives the variables that point a template's program at a context of the kubeconfig. It may be nil.
	Environ func(kubeContext string) ([]string, error)
}

// run is one call of Load. It lives on in each release's Inputs and hooks.
type run struct {
	Loader
	Request
	workDir   string
	selector  selector.Selector
	stateSets map[string]any
	templates *gotmpl.Engine

	renderYAML        bool
	explicitSelectors bool

	// keyRoot anchors the keys of files. One root for the run keeps a submodule's files apart from its parent's.
	keyRoot string
	// parsed holds the YAML of files that are no templates, so that each is parsed once.
	parsed once.Map[textKey, []values.Node]
	tables once.Map[tableKey, values.Layer]
	// evaluating bounds the files that are being evaluated at once.
	evaluating *semaphore.Weighted
	fileCount  atomic.Int64
	abort      context.CancelCauseFunc
}

// Load reads the files, checks them, and selects releases.
func (l Loader) Load(ctx context.Context, request Request) (*Result, error) {
	r, err := l.start(request)
	if err != nil {
		return nil, err
	}
	root, err := r.loadRoot(ctx)
	files := root.flatten()
	logged := map[string]bool{}
	for _, f := range files {
		f.notes.flush(ctx, l.Log, logged)
	}
	if err != nil {
		return nil, err
	}
	root.order(nil)
	result := r.collect(root, files)
	if err := r.choose(result); err != nil {
		return nil, err
	}
	return result, nil
}

func (l Loader) start(request Request) (*run, error) {
	request.Environment = cmp.Or(request.Environment, DefaultEnvironment)
	experimental := os.Getenv("HELMFILE_EXPERIMENTAL")
	r := &run{
		Loader:            l,
		Request:           request,
		templates:         l.newEngine(),
		renderYAML:        os.Getenv("HELMFILE_RENDER_YAML") == "true",
		explicitSelectors: experimental == "true" || strings.Contains(experimental, "explicit-selector-inheritance"),
		evaluating:        semaphore.NewWeighted(int64(maxParallelFiles())),
	}
	if isOn(disableFeatures) {
		r.Remote = disabledRemote{disableFeatures}
	}
	var dirErr, selectorErr error
	r.workDir, dirErr = os.Getwd()
	r.workDir = cmp.Or(request.Dir, r.workDir)
	r.selector, selectorErr = selector.Parse(request.Selectors)
	return r, errors.Join(dirErr, selectorErr, r.parseStateSets(), request.Overrides.check())
}

type disabledRemote struct{ by string }

func (d disabledRemote) Fetch(context.Context, string) (string, error) {
	return "", fmt.Errorf("remote sources are turned off by %s", d.by)
}

// The environment variables that turn off what could run a program or read a file.
const (
	disableFeatures  = "HELMFILE_DISABLE_INSECURE_FEATURES"
	disableFunctions = "HELMFILE_DISABLE_INSECURE_TEMPLATE_FUNCTIONS"
	skipFunctions    = "HELMFILE_SKIP_INSECURE_TEMPLATE_FUNCTIONS"
)

func isOn(variable string) bool {
	on, _ := strconv.ParseBool(os.Getenv(variable))
	return on
}

func (l Loader) newEngine() *gotmpl.Engine {
	engine := &gotmpl.Engine{
		Secrets: l.Secrets, Files: l.Files, Mask: l.Mask, SecretSpans: l.SecretSpans, Environ: l.Environ, SawVariable: l.noteVariable,
	}
	variables := []string{disableFeatures, disableFunctions, skipFunctions}
	if at := slices.IndexFunc(variables, isOn); at >= 0 {
		engine.DisabledBy = variables[at]
		engine.StubDisabled = variables[at] == skipFunctions
	}
	return engine
}

func (r *run) parseStateSets() error {
	for i, argument := range slices.Concat(r.StateStrings, r.StateSets) {
		flag := "--state-values-set"
		asText := i < len(r.StateStrings)
		if asText {
			flag += "-string"
		}
		table, err := values.ParseStateSet(argument, asText)
		if err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
		r.stateSets = values.ByIndex.Merge(r.stateSets, table)
	}
	r.noteVariables(r.stateSets)
	return nil
}

// Result is the wanted state, with what the commands that describe files need to know besides.
type Result struct {
	spec.State
	// Matched holds what `list` shows: the selected releases and, where no selector applies, the disabled ones.
	Matched []*spec.Release
	// Repositories holds those of every file.
	Repositories []spec.Repository
	// Forwards are the raw Helm flags that concern the whole run.
	Forwards []helmflags.Forward

	files    []*file
	declared map[*spec.Release]*declared
}

func (r *run) collect(root *file, files []*file) *Result {
	result := &Result{
		State: spec.State{
			Environment: r.Environment, Entry: root.Key, Namespace: r.Namespace, Context: r.KubeContext, Narrowed: len(r.selector) > 0,
		},
		declared: map[*spec.Release]*declared{},
	}
	leftOut := map[string]bool{}
	for _, f := range files {
		leftOut[f.Key] = leftOut[f.Key] || f.leftOut
		if f.folder && len(f.children) == 0 && f.parent != nil {
			f.parent.Incomplete = true
		}
	}
	for _, f := range files {
		if f.folder {
			continue
		}
		// A file that is included twice has not declared all of its releases if one of the two was left out.
		f.Incomplete = f.Incomplete || leftOut[f.Key]
		result.files = append(result.files, f)
		result.Files = append(result.Files, &f.File)
		result.Repositories = append(result.Repositories, f.repositories...)
		for _, d := range f.releases {
			result.Releases = append(result.Releases, &d.Release)
			result.declared[&d.Release] = d
		}
	}
	return result
}

// Environments names the environments that the files define, as far as they can be read.
func (l Loader) Environments(ctx context.Context, request Request) []string {
	r, err := l.start(request)
	if err != nil {
		return nil
	}
	// A file often cannot be rendered to its end for an environment that it was not meant for.
	root, _ := r.loadRoot(ctx)
	return environmentNames(root.flatten())
}

func environmentNames(files []*file) []string {
	var names []string
	for _, f := range files {
		names = slices.AppendSeq(names, maps.Keys(f.doc.Environments))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
