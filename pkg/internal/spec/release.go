// Package spec describes what is wanted, free of the file format that said so
// and of the cluster that will carry it out.
package spec

import (
	"context"
	"strconv"
	"strings"
)

// ID names a release. An empty Context or Namespace stands for the kubeconfig's own.
type ID struct {
	Context   string `json:"context,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// String gives the form that `needs` uses: [context/][namespace/]name.
func (id ID) String() string {
	switch {
	case id.Context != "":
		return strings.Join([]string{id.Context, id.Namespace, id.Name}, "/")
	case id.Namespace != "":
		return id.Namespace + "/" + id.Name
	}
	return id.Name
}

// Place is the ID without its name: the context and namespace that the release shares with its neighbours.
func (id ID) Place() ID { return ID{Context: id.Context, Namespace: id.Namespace} }

// Position is a place in a file. Line is 0 when it is not known.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// File is one load of a release file. A file that is included twice is two Files.
type File struct {
	// Path is absolute, or the URL of a remote file, or "-" for standard input.
	Path string
	// Key names the file independently of the checkout's place: a slash path from
	// the root of its git work tree (else from the first file's folder), or its URL.
	Key string
	// After lists the files whose releases must be done before this one's start.
	// It is transitive: a file also follows whatever those follow.
	After []*File
	// Context is that of the releases that name none themselves. It is empty for the current one.
	Context string
	// Hooks are the file's own prepare and cleanup hooks.
	Hooks []Hook
	// Skipped is set when the file does not take part in this environment.
	Skipped bool
	// Incomplete is set when a file that it includes was missing or left out.
	Incomplete bool
}

// Release is one release as the release files want it, with every default and
// command-line override applied and every path absolute.
type Release struct {
	ID
	Source Position
	File   *File
	// Labels are what selectors see.
	Labels map[string]string
	// Installed is false when the release is to be uninstalled.
	Installed bool
	// Enabled is false when its condition is off; such a release is ignored.
	Enabled bool
	// Needs holds the exact IDs of other releases of the run.
	Needs   []ID
	Chart   ChartRef
	Options Options
	Hooks   []Hook
	// Inputs reads values files, secrets and patches. It is put off until the release
	// is rendered, so that an unselected one costs nothing and a hook may write the files.
	// Each call reads anew and returns data that the caller owns. It is safe for concurrent use.
	Inputs func(context.Context) (Inputs, error)
}

// Inputs is what a render takes besides the chart.
type Inputs struct {
	// Values is what Helm stores as the user's values: files merged, set flags applied.
	Values  map[string]any
	Patches Patches
}

// DefaultEnvironment is the one that every file takes part in.
const DefaultEnvironment = "default"

// State is everything that a run loaded.
type State struct {
	Environment string
	// Entry is the Key of the file or folder that the run started from.
	Entry string
	// Namespace and Context are the command line's overrides, if any.
	Namespace string
	Context   string
	// Narrowed is set when the command line has selectors.
	Narrowed bool
	// Files holds every file that was read, skipped ones too.
	Files []*File
	// Releases holds every declared release in order, unselected and disabled ones too.
	Releases []*Release
	// Selected holds the enabled releases that the command is to work on, in order.
	Selected []*Release
}
