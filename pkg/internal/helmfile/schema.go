package helmfile

import (
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// The types of this file mirror the format key for key. Booleans and numbers are pointers, so that
// false and 0 can be told from what was not written. A field with a noeffect tag is accepted with a notice.
// One with an otherwise tag takes a word outside its enum with a warning, since helmfile does.
// If it has a stops tag too, that word stops the run.

// placed is embedded in whatever has to remember where it was written.
type placed struct {
	at spec.Position
}

func (p *placed) place(at spec.Position) { p.at = at }

func (p *placed) position() spec.Position { return p.at }

type document struct {
	placed          `yaml:"-"`
	FilePath        string `yaml:"filepath,omitempty" noeffect:"built"`
	HelmBinary      string `yaml:"helmBinary,omitempty" noeffect:"builtIn"`
	KustomizeBinary string `yaml:"kustomizeBinary,omitempty" noeffect:"builtIn"`
	LLM             any    `yaml:"llm,omitempty" noeffect:"noModel"`

	Values       []entry                `yaml:"values,omitempty"`
	Environments map[string]environment `yaml:"environments,omitempty"`
	Bases        []word                 `yaml:"bases,omitempty"`
	HelmDefaults defaults               `yaml:"helmDefaults,omitempty"`
	Helmfiles    []subHelmfile          `yaml:"helmfiles,omitempty"`
	KubeContext  string                 `yaml:"kubeContext,omitempty"`
	Namespace    string                 `yaml:"namespace,omitempty"`
	Chart        string                 `yaml:"chart,omitempty"`
	Repositories []repository           `yaml:"repositories,omitempty"`
	CommonLabels map[string]string      `yaml:"commonLabels,omitempty"`
	// Releases is not nil once the key was written, even with nothing after it.
	Releases       []release          `yaml:"releases,omitempty"`
	APIVersions    []string           `yaml:"apiVersions,omitempty"`
	KubeVersion    string             `yaml:"kubeVersion,omitempty"`
	Hooks          []hook             `yaml:"hooks,omitempty"`
	Templates      map[string]release `yaml:"templates"`
	DefaultInherit oneOrMore[string]  `yaml:"defaultInherit,omitempty"`
	LockFilePath   string             `yaml:"lockFilePath,omitempty"`
	missingFiles   `yaml:",inline"`
	RenderedValues any `yaml:"renderedvalues,omitempty" noeffect:"built"`
}

// isBuilt recognises the output of `build`, whose bases and templates are already worked in.
func (d *document) isBuilt() bool { return d.FilePath != "" && d.RenderedValues != nil }

// missingFiles says what to do about a file that is named but not there.
type missingFiles struct {
	Handler *string            `yaml:"missingFileHandler,omitempty" enum:"Error,Warn,Info,Debug" otherwise:"A missing file is an error"`
	Config  missingFilesConfig `yaml:"missingFileHandlerConfig,omitempty"`
}

type missingFilesConfig struct {
	IgnoreMissingGitBranch *bool `yaml:"ignoreMissingGitBranch,omitempty"`
}

type environment struct {
	placed        `yaml:"-"`
	Values        []entry `yaml:"values,omitempty"`
	Secrets       []entry `yaml:"secrets,omitempty"`
	KubeContext   string  `yaml:"kubeContext,omitempty"`
	MergeStrategy string  `yaml:"mergeStrategy,omitempty" enum:"override,fallback"`
	missingFiles  `yaml:",inline"`
}

func (e *environment) firstWins() bool { return e.MergeStrategy == "fallback" }

type subHelmfile struct {
	placed `yaml:"-"`
	Path   string `yaml:"path"`
	// Selectors is empty but not nil for `selectors: []`, which selects everything.
	Selectors          []string `yaml:"selectors,omitempty"`
	SelectorsInherited bool     `yaml:"selectorsInherited,omitempty"`
	Values             []entry  `yaml:"values,omitempty"`

	Inherits []string `yaml:"inherits,omitempty" enum:"repositories,helmDefaults,commonLabels,apiVersions,kubeVersion,templates,environments"`
}

type repository struct {
	placed          `yaml:"-"`
	Name            string `yaml:"name,omitempty"`
	URL             string `yaml:"url,omitempty"`
	CAFile          string `yaml:"caFile,omitempty"`
	CertFile        string `yaml:"certFile,omitempty"`
	KeyFile         string `yaml:"keyFile,omitempty"`
	Username        string `yaml:"username,omitempty"`
	Password        string `yaml:"password,omitempty"`
	RegistryConfig  string `yaml:"registryConfig,omitempty"`
	Managed         string `yaml:"managed,omitempty"`
	OCI             bool   `yaml:"oci,omitempty"`
	Verify          bool   `yaml:"verify,omitempty"`
	Keyring         string `yaml:"keyring,omitempty"`
	PassCredentials bool   `yaml:"passCredentials,omitempty"`
	SkipTLSVerify   bool   `yaml:"skipTLSVerify,omitempty"`
	PlainHTTP       bool   `yaml:"plainHttp,omitempty"`
}

// settings are the keys that both a release and helmDefaults take.
type settings struct {
	KubeContext           string `yaml:"kubeContext,omitempty"`
	Verify                *bool  `yaml:"verify,omitempty"`
	Keyring               string `yaml:"keyring,omitempty"`
	Devel                 *bool  `yaml:"devel,omitempty"`
	InsecureSkipTLSVerify *bool  `yaml:"insecureSkipTLSVerify,omitempty"`
	PlainHTTP             *bool  `yaml:"plainHttp,omitempty"`
	SkipDeps              *bool  `yaml:"skipDeps,omitempty"`
	SkipRefresh           *bool  `yaml:"skipRefresh,omitempty"`
	ResolveOCIVersions    *bool  `yaml:"resolveOCIVersions,omitempty" noeffect:"freshTags" alwayson:"yes"`

	Wait                 *bool  `yaml:"wait,omitempty"`
	WaitForJobs          *bool  `yaml:"waitForJobs,omitempty"`
	Timeout              *int   `yaml:"timeout,omitempty"`
	Atomic               *bool  `yaml:"atomic,omitempty"`
	Test                 *bool  `yaml:"test,omitempty" leak:"no"`
	Soak                 *int   `yaml:"soak,omitempty" leak:"no"`
	RollbackOnFailure    *bool  `yaml:"rollbackOnFailure,omitempty"`
	CleanupOnFail        *bool  `yaml:"cleanupOnFail,omitempty"`
	Force                *bool  `yaml:"force,omitempty"`
	RecreatePods         *bool  `yaml:"recreatePods,omitempty"`
	RestartStalePods     *bool  `yaml:"restartStalePods,omitempty" leak:"no"`
	UpdateStrategy       string `yaml:"updateStrategy,omitempty" enum:"reinstallIfForbidden,replaceIfForbidden"`
	CreateNamespace      *bool  `yaml:"createNamespace,omitempty"`
	CleanupNamespace     *bool  `yaml:"cleanupNamespace,omitempty"`
	HistoryMax           *int   `yaml:"historyMax,omitempty"`
	ReuseValues          *bool  `yaml:"reuseValues,omitempty"`
	TakeOwnership        *bool  `yaml:"takeOwnership,omitempty"`
	SyncReleaseLabels    *bool  `yaml:"syncReleaseLabels,omitempty"`
	SkipCRDs             *bool  `yaml:"skipCRDs,omitempty"`
	UpgradeCRDs          *bool  `yaml:"upgradeCRDs,omitempty"`
	SkipSchemaValidation *bool  `yaml:"skipSchemaValidation,omitempty"`
	EnableDNS            *bool  `yaml:"enableDNS,omitempty"`

	ServerSide        *string           `yaml:"serverSide,omitempty" enum:"true,false,auto"`
	ForceConflicts    *bool             `yaml:"forceConflicts,omitempty"`
	ProtectData       *bool             `yaml:"protectData,omitempty"`
	NamespaceMetadata namespaceMetadata `yaml:"namespaceMetadata,omitempty"`

	PostRenderer     *string  `yaml:"postRenderer,omitempty"`
	PostRendererArgs []string `yaml:"postRendererArgs,omitempty"`
	Cascade          *string  `yaml:"cascade,omitempty" enum:"background,foreground,orphan" otherwise:"An uninstall is refused"`
	DeleteWait       *bool    `yaml:"deleteWait,omitempty"`
	DeleteTimeout    *int     `yaml:"deleteTimeout,omitempty"`

	DisableValidation          *bool       `yaml:"disableValidation,omitempty"`
	DisableValidationOnInstall *bool       `yaml:"disableValidationOnInstall,omitempty"`
	SuppressDiff               *bool       `yaml:"suppressDiff,omitempty"`
	SuppressOutputLineRegex    []string    `yaml:"suppressOutputLineRegex,omitempty"`
	DetectDrift                *bool       `yaml:"detectDrift,omitempty"`
	DriftIgnore                []driftRule `yaml:"driftIgnore,omitempty"`
	IgnoreChanges              []driftRule `yaml:"ignoreChanges,omitempty"`

	DisableOpenAPIValidation              *bool `yaml:"disableOpenAPIValidation,omitempty"`
	DisableAutoDetectedKubeVersionForDiff *bool `yaml:"disableAutoDetectedKubeVersionForDiff,omitempty" noeffect:"liveDiff"`
	WaitRetries                           *int  `yaml:"waitRetries,omitempty" noeffect:"retries"`
	health                                `yaml:",inline"`
}

// health holds the settings that say when a rollout has succeeded.
type health struct {
	WaitFor   []waitRule `yaml:"waitFor,omitempty"`
	FailAfter *int       `yaml:"failAfter,omitempty"`

	TrackMode        string          `yaml:"trackMode,omitempty" enum:"helm,helm-legacy,kubedog" otherwise:"It counts as helm" stops:"yes"`
	TrackTimeout     *int            `yaml:"trackTimeout,omitempty"`
	TrackLogs        *bool           `yaml:"trackLogs,omitempty"`
	TrackFailedLogs  *bool           `yaml:"trackFailedLogs,omitempty"`
	TrackFailOnError *bool           `yaml:"trackFailOnError,omitempty"`
	TrackKinds       []string        `yaml:"trackKinds,omitempty"`
	SkipKinds        []string        `yaml:"skipKinds,omitempty"`
	TrackResources   []trackResource `yaml:"trackResources,omitempty"`

	KubedogQPS     any `yaml:"kubedogQPS,omitempty" noeffect:"kubedog"`
	KubedogBurst   any `yaml:"kubedogBurst,omitempty" noeffect:"kubedog"`
	HelmStuckGrace any `yaml:"helmStuckGrace,omitempty" noeffect:"noHelmProcess"`
}

type waitRule struct {
	placed `yaml:"-"`
	Kind   string `yaml:"kind"`
	Name   string `yaml:"name,omitempty"`
	For    string `yaml:"for"`
}

type trackResource struct {
	Kind      string `yaml:"kind,omitempty"`
	Name      string `yaml:"name,omitempty"`
	Namespace string `yaml:"namespace,omitempty"`
}

type namespaceMetadata struct {
	Labels      map[string]string `yaml:"labels,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

type defaults struct {
	placed       `yaml:"-"`
	Args         []word `yaml:"args,omitempty"`
	DiffArgs     []word `yaml:"diffArgs,omitempty"`
	SyncArgs     []word `yaml:"syncArgs,omitempty"`
	TemplateArgs []word `yaml:"templateArgs,omitempty"`
	settings     `yaml:",inline"`
}

// IsZero lets the encoder leave out helmDefaults only if it was never written. It cannot see into embedded types.
func (d defaults) IsZero() bool { return d.at == spec.Position{} }

// release is an item of `releases` or `templates`. Hooks see it as .Release, so its field names are part of the format.
type release struct {
	placed        `yaml:"-"`
	Name          string `yaml:"name,omitempty"`
	Namespace     string `yaml:"namespace,omitempty"`
	Chart         string `yaml:"chart,omitempty"`
	ChartPath     string `yaml:"chartPath,omitempty"`
	Directory     string `yaml:"directory,omitempty"`
	Version       string `yaml:"version,omitempty"`
	ForceGoGetter *bool  `yaml:"forceGoGetter,omitempty"`
	Description   string `yaml:"description,omitempty"`

	Labels    map[string]string      `yaml:"labels,omitempty"`
	Needs     []word                 `yaml:"needs,omitempty"`
	Installed *bool                  `yaml:"installed,omitempty"`
	Condition string                 `yaml:"condition,omitempty"`
	Inherit   oneOrMore[inheritance] `yaml:"inherit,omitempty"`
	Hooks     []hook                 `yaml:"hooks,omitempty"`

	Values           []entry   `yaml:"values,omitempty"`
	Secrets          []entry   `yaml:"secrets,omitempty"`
	Set              []setItem `yaml:"set,omitempty"`
	SetString        []setItem `yaml:"setString,omitempty"`
	Env              []setItem `yaml:"env,omitempty"`
	ValuesPathPrefix string    `yaml:"valuesPathPrefix,omitempty"`

	ValuesTemplate    []entry   `yaml:"valuesTemplate,omitempty"`
	SetTemplate       []setItem `yaml:"setTemplate,omitempty"`
	InstalledTemplate *string   `yaml:"installedTemplate,omitempty"`
	WaitTemplate      *string   `yaml:"waitTemplate,omitempty"`
	VerifyTemplate    *string   `yaml:"verifyTemplate,omitempty"`
	ConditionTemplate *string   `yaml:"conditionTemplate,omitempty"`

	APIVersions           []string     `yaml:"apiVersions,omitempty"`
	KubeVersion           string       `yaml:"kubeVersion,omitempty"`
	Dependencies          []dependency `yaml:"dependencies,omitempty"`
	JSONPatches           []entry      `yaml:"jsonPatches,omitempty"`
	StrategicMergePatches []entry      `yaml:"strategicMergePatches,omitempty"`
	Transformers          []entry      `yaml:"transformers,omitempty"`
	ForceNamespace        string       `yaml:"forceNamespace,omitempty"`
	Adopt                 []string     `yaml:"adopt,omitempty"`
	UnitTests             []string     `yaml:"unitTests,omitempty"`

	missingFiles `yaml:",inline"`
	settings     `yaml:",inline"`

	// versionNode is where Version was written.
	versionNode values.Node
}

type inheritance struct {
	placed   `yaml:"-"`
	Template string   `yaml:"template"`
	Except   []string `yaml:"except,omitempty" enum:"labels,values,valuesTemplate,set,setString,setTemplate,secrets,hooks"`
}

type setItem struct {
	placed `yaml:"-"`
	Name   string   `yaml:"name"`
	Value  string   `yaml:"value,omitempty"`
	File   string   `yaml:"file,omitempty"`
	Values []string `yaml:"values,omitempty"`

	// templated is set if a template may have left the value empty, which is how a file leaves an item out.
	templated bool
}

type dependency struct {
	Chart   string `yaml:"chart"`
	Version string `yaml:"version,omitempty"`
	Alias   string `yaml:"alias,omitempty"`
}

type driftRule struct {
	placed `yaml:"-"`
	Kind   string `yaml:"kind,omitempty"`
	Name   string `yaml:"name,omitempty"`
	Path   string `yaml:"path,omitempty"`
}

type hook struct {
	placed       `yaml:"-"`
	Name         string       `yaml:"name,omitempty"`
	Events       []string     `yaml:"events,omitempty"`
	Command      string       `yaml:"command,omitempty"`
	Args         []string     `yaml:"args,omitempty"`
	ShowLogs     bool         `yaml:"showlogs,omitempty"`
	KubectlApply kubectlApply `yaml:"kubectlApply,omitempty"`
}

type kubectlApply struct {
	Filename  string `yaml:"filename,omitempty"`
	Kustomize string `yaml:"kustomize,omitempty"`
}

// word is a string that remembers where it was written.
type word struct {
	placed `yaml:"-"`
	text   string
}

func (w word) String() string { return w.text }

// MarshalYAML writes the word as it was read.
func (w word) MarshalYAML() (any, error) { return w.text, nil }

// entry is an item of a list of values or patches: a path, or else an inline map.
type entry struct {
	placed `yaml:"-"`
	path   string
	inline map[string]any
	node   values.Node
	// problem is set for an item that is neither. As in helmfile, it is an error only once the item is read.
	problem error
}

// MarshalYAML writes the entry as it was read.
func (e entry) MarshalYAML() (any, error) {
	if e.inline != nil {
		return e.inline, nil
	}
	return e.path, nil
}

// oneOrMore is a list whose brackets may be left out around a single item.
type oneOrMore[T any] []T

func (oneOrMore[T]) takesOne() {}
