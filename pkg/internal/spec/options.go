package spec

import "time"

// DefaultTimeout bounds each hook and wait of a release that sets no timeout.
const DefaultTimeout = 300 * time.Second

// ValuesMode says what becomes of the values of the release's last revision.
type ValuesMode string

// The zero ValuesMode forgets the last revision's values.
const (
	ResetValues          ValuesMode = ""
	ReuseValues          ValuesMode = "reuse"
	ResetThenReuseValues ValuesMode = "reset-then-reuse"
)

// ServerSide says whether a release is applied server-side.
type ServerSide string

// The zero ServerSide keeps the method of the release's last revision.
const (
	ServerSideAuto ServerSide = ""
	ServerSideOn   ServerSide = "true"
	ServerSideOff  ServerSide = "false"
)

// Metadata is labels and annotations.
type Metadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Options says how a release is rendered, written and removed. It is final once the release's file is loaded.
// Saved plans store it, so its JSON names are a stored format.
type Options struct {
	// Helm4 is set when the run has Helm 4's behaviour.
	Helm4          bool       `json:"helm4,omitempty"`
	ServerSide     ServerSide `json:"serverSide,omitempty"`
	ForceConflicts bool       `json:"forceConflicts,omitempty"`

	Health Health `json:"health,omitzero"`

	Wait        bool `json:"wait,omitempty"`
	WaitForJobs bool `json:"waitForJobs,omitempty"`
	// Timeout is never zero: it is DefaultTimeout unless set.
	Timeout time.Duration `json:"timeout"`
	// Atomic undoes a failure, and implies Wait.
	Atomic bool `json:"atomic,omitempty"`
	// RollbackOnFailure undoes a failure and leaves Wait as it is. The loader
	// turns Wait on with it unless the file says `wait: false`.
	RollbackOnFailure    bool `json:"rollbackOnFailure,omitempty"`
	CleanupOnFail        bool `json:"cleanupOnFail,omitempty"`
	Force                bool `json:"force,omitempty"`
	RecreatePods         bool `json:"recreatePods,omitempty"`
	ReinstallIfForbidden bool `json:"reinstallIfForbidden,omitempty"`
	ReplaceIfForbidden   bool `json:"replaceIfForbidden,omitempty"`
	// ProtectData stops a run that would delete a protected object of the release.
	ProtectData      bool `json:"protectData,omitempty"`
	CreateNamespace  bool `json:"createNamespace,omitempty"`
	CleanupNamespace bool `json:"cleanupNamespace,omitempty"`
	// HistoryMax is the number of revisions to keep; 0 keeps all.
	HistoryMax    int        `json:"historyMax"`
	ValuesMode    ValuesMode `json:"valuesMode,omitempty"`
	Description   string     `json:"description,omitempty"`
	TakeOwnership bool       `json:"takeOwnership,omitempty"`
	// Adopt names objects that may be taken over, each as [namespace/]kind/name.
	Adopt []string `json:"adopt,omitempty"`
	// RecordLabels go on Helm's release record.
	RecordLabels map[string]string `json:"recordLabels,omitempty"`

	// NoHooks runs none of the chart's hooks. IgnoreHooks only leaves them out of the comparison.
	IgnoreHooks          bool `json:"ignoreHooks,omitempty"`
	NoHooks              bool `json:"noHooks,omitempty"`
	SkipCRDs             bool `json:"skipCRDs,omitempty"`
	UpgradeCRDs          bool `json:"upgradeCRDs,omitempty"`
	SkipSchemaValidation bool `json:"skipSchemaValidation,omitempty"`
	EnableDNS            bool `json:"enableDNS,omitempty"`
	HideNotes            bool `json:"hideNotes,omitempty"`
	// DisableValidation lets a plan pass although the cluster lacks a kind that the chart uses.
	DisableValidation bool `json:"disableValidation,omitempty"`
	// DisableValidationOnInstall does so only while the release is absent.
	DisableValidationOnInstall bool `json:"disableValidationOnInstall,omitempty"`
	// KubeVersion and APIVersions are the capabilities of a render without a cluster.
	KubeVersion string   `json:"kubeVersion,omitempty"`
	APIVersions []string `json:"apiVersions,omitempty"`

	// Cascade is "background", "foreground" or "orphan"; empty means background.
	Cascade    string `json:"cascade,omitempty"`
	DeleteWait bool   `json:"deleteWait,omitempty"`
	// DeleteTimeout is never zero: it is DefaultTimeout unless set.
	DeleteTimeout time.Duration `json:"deleteTimeout"`
	KeepHistory   bool          `json:"keepHistory,omitempty"`

	DetectDrift bool        `json:"detectDrift,omitempty"`
	DriftIgnore []DriftRule `json:"driftIgnore,omitempty"`

	// IgnoreChanges names fields whose differences are no change, and which an upgrade leaves as they are.
	IgnoreChanges []DriftRule `json:"ignoreChanges,omitempty"`
	// NamespaceMetadata is kept up on the release's namespace.
	NamespaceMetadata Metadata `json:"namespaceMetadata,omitzero"`

	// SuppressDiff and SuppressLines hide changes from the output; they are still applied.
	SuppressDiff  bool     `json:"suppressDiff,omitempty"`
	SuppressLines []string `json:"suppressLines,omitempty"`
}

// DriftRule exempts fields from drift detection and repair. Kind and Name are glob
// patterns, and empty matches all. Path is dotted, such as spec.replicas; empty means the whole object.
type DriftRule struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
	Path string `json:"path,omitempty"`
}

// WritesCRDs reports whether an install, or else an upgrade, touches the chart's crds/ folder.
func (o Options) WritesCRDs(install bool) bool { return !o.SkipCRDs && (install || o.UpgradeCRDs) }
