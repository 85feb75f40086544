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
type Options struct {
	// Helm4 is set when the run has Helm 4's behaviour.
	Helm4          bool
	ServerSide     ServerSide
	ForceConflicts bool

	Health Health

	Wait        bool
	WaitForJobs bool
	// Timeout is never zero: it is DefaultTimeout unless set.
	Timeout time.Duration
	// Test and Soak are checks of each install and upgrade. The loader turns Wait on with them.
	Test bool
	Soak time.Duration
	// Atomic undoes a failure, and implies Wait.
	Atomic bool
	// RollbackOnFailure undoes a failure and leaves Wait as it is. The loader
	// turns Wait on with it unless the file says `wait: false`.
	RollbackOnFailure    bool
	CleanupOnFail        bool
	Force                bool
	RestartStalePods     bool
	RecreatePods         bool
	ReinstallIfForbidden bool
	ReplaceIfForbidden   bool
	// ProtectData stops a destroy too, if it would destroy data of the release. AllowDataLoss lets any run do so, and wins.
	ProtectData, AllowDataLoss bool
	CreateNamespace            bool
	CleanupNamespace           bool
	// HistoryMax is the number of revisions to keep; 0 keeps all.
	HistoryMax    int
	ValuesMode    ValuesMode
	Description   string
	TakeOwnership bool
	// Adopt names objects that may be taken over, each as [namespace/]kind/name.
	Adopt []string
	// RecordLabels go on Helm's release record.
	RecordLabels map[string]string

	// NoHooks runs none of the chart's hooks. IgnoreHooks only leaves them out of the comparison.
	IgnoreHooks          bool
	NoHooks              bool
	SkipCRDs             bool
	UpgradeCRDs          bool
	SkipSchemaValidation bool
	EnableDNS            bool
	HideNotes            bool
	// DisableOpenAPIValidation lets a release succeed although the server drops one of its fields.
	DisableOpenAPIValidation bool
	// DisableValidation lets a plan pass although the cluster lacks a kind that the chart uses.
	DisableValidation bool
	// DisableValidationOnInstall does so only while the release is absent.
	DisableValidationOnInstall bool
	// KubeVersion and APIVersions are the capabilities of a render without a cluster.
	KubeVersion string
	APIVersions []string

	// Cascade is "background", "foreground" or "orphan"; empty means background.
	Cascade    string
	DeleteWait bool
	// DeleteTimeout is never zero: it is DefaultTimeout unless set.
	DeleteTimeout time.Duration
	KeepHistory   bool

	DetectDrift bool
	DriftIgnore []DriftRule

	// IgnoreChanges names fields whose differences are no change, and which an upgrade leaves as they are.
	IgnoreChanges []DriftRule
	// NamespaceMetadata is kept up on the release's namespace.
	NamespaceMetadata Metadata

	// SuppressDiff and SuppressLines hide changes from the output; they are still applied.
	SuppressDiff  bool
	SuppressLines []string
}

// DriftRule exempts fields from drift detection and repair. Kind and Name are glob
// patterns, and empty matches all. Path is dotted, such as spec.replicas; empty means the whole object.
type DriftRule struct {
	Kind string
	Name string
	Path string
}

// WritesCRDs reports whether an install, or else an upgrade, touches the chart's crds/ folder.
func (o Options) WritesCRDs(install bool) bool { return !o.SkipCRDs && (install || o.UpgradeCRDs) }
