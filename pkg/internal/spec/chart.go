package spec

import (
	"context"
	"regexp"
)

var remoteSource = regexp.MustCompile(`^([a-z0-9]+::.|(https?|s3|gcs|git)://)`)

// IsRemote tells a source that must be fetched, such as git::https://host/repo@file?ref=v1,
// https://host/file or s3://bucket/file, from a path.
func IsRemote(source string) bool { return remoteSource.MatchString(source) }

// ChartRef says where a chart comes from.
type ChartRef struct {
	// Name is the reference as written, after templating: ./app, repo/app, oci://..., a URL.
	Name string
	// Path is the absolute path of the folder or archive if Name is a local one.
	Path string
	// Version is an exact version, a range, or empty for the newest.
	Version string
	// Dir is the folder of the release file.
	Dir string
	// Directory is the chart's folder within a fetched source.
	Directory string
	// Repositories are those that the release file declares.
	Repositories []Repository
	// Declared, if not nil, holds the repositories of all files of the release's environment, in a run of several.
	Declared []Repository
	// KeptFor names an environment, if the chart is to stay as it was first read for that one, whatever hooks do to its folder.
	KeptFor string
	// LockFile is the absolute path at which the release file's lock file is, or would be.
	LockFile string

	Devel                 bool
	Verify                bool
	Keyring               string
	InsecureSkipTLSVerify bool
	PlainHTTP             bool
	ForceGoGetter         bool
	SkipDeps              bool
	SkipRefresh           bool
	// Dependencies are subcharts to add without editing the chart.
	Dependencies []Dependency
	// RenderFile renders a .gotmpl file in a folder of manifests, with what the release's values templates see.
	RenderFile func(ctx context.Context, path string) (string, error) `json:"-"`
}

// Dependency is a subchart that the release file adds. Path is set as in ChartRef.
type Dependency struct {
	Chart   string
	Path    string
	Version string
	Alias   string
}

// Repository is a chart repository or an OCI registry, with absolute paths.
// Username and Password are as written: they may be empty or be secret references.
type Repository struct {
	Name            string
	URL             string
	Source          Position
	OCI             bool
	Username        string
	Password        string
	CAFile          string
	CertFile        string
	KeyFile         string
	RegistryConfig  string
	Managed         string
	Verify          bool
	Keyring         string
	PassCredentials bool
	SkipTLSVerify   bool
	PlainHTTP       bool
}

// Patches changes a chart's output without forking the chart.
type Patches struct {
	StrategicMerge []Document
	JSON           []Document
	Transformers   []Document
	ForceNamespace string
	// PostRenderer is a program that filters the manifest; it runs in Dir.
	PostRenderer     string
	PostRendererArgs []string
	Dir              string
}

// Document is YAML text, already rendered, and where it came from.
type Document struct {
	Source Position
	YAML   string
}
