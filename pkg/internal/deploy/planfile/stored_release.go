package planfile

import (
	"encoding/json"
	"time"
)

// The types of this file are the parts of a saved plan that versions 1 and 2 share. Their JSON names are a stored format.

type releaseID struct {
	Context   string `json:"context,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	Name      string `json:"name,omitzero"`
}

type position struct {
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
}

type objectKey struct {
	Group     string `json:"group,omitzero"`
	Kind      string `json:"kind,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	Name      string `json:"name,omitzero"`
}

type identity struct {
	UID       string `json:"uid,omitzero"`
	Server    string `json:"server,omitzero"`
	Authority string `json:"authority,omitzero"`
	User      string `json:"user,omitzero"`
}

type secrets struct {
	FromSources [][]byte            `json:"fromSources,omitzero"`
	FromObjects [][]byte            `json:"fromObjects,omitzero"`
	Holders     map[string][]string `json:"holders,omitzero"`
	Owners      map[string][]string `json:"owners,omitzero"`
}

type options struct {
	Helm4                      bool              `json:"helm4,omitzero"`
	ServerSide                 string            `json:"serverSide,omitzero"`
	ForceConflicts             bool              `json:"forceConflicts,omitzero"`
	Health                     healthOptions     `json:"health,omitzero"`
	Wait                       bool              `json:"wait,omitzero"`
	WaitForJobs                bool              `json:"waitForJobs,omitzero"`
	Timeout                    time.Duration     `json:"timeout,omitzero"`
	Atomic                     bool              `json:"atomic,omitzero"`
	Test                       bool              `json:"test,omitzero"`
	Soak                       time.Duration     `json:"soak,omitzero"`
	RollbackOnFailure          bool              `json:"rollbackOnFailure,omitzero"`
	CleanupOnFail              bool              `json:"cleanupOnFail,omitzero"`
	Force                      bool              `json:"force,omitzero"`
	RestartStalePods           bool              `json:"restartStalePods,omitzero"`
	RecreatePods               bool              `json:"recreatePods,omitzero"`
	ReinstallIfForbidden       bool              `json:"reinstallIfForbidden,omitzero"`
	ReplaceIfForbidden         bool              `json:"replaceIfForbidden,omitzero"`
	ProtectData                bool              `json:"protectData,omitzero"`
	AllowDataLoss              bool              `json:"allowDataLoss,omitzero"`
	DisableOpenAPIValidation   bool              `json:"disableOpenAPIValidation,omitzero"`
	CreateNamespace            bool              `json:"createNamespace,omitzero"`
	CleanupNamespace           bool              `json:"cleanupNamespace,omitzero"`
	HistoryMax                 int               `json:"historyMax,omitzero"`
	ValuesMode                 string            `json:"valuesMode,omitzero"`
	Description                string            `json:"description,omitzero"`
	TakeOwnership              bool              `json:"takeOwnership,omitzero"`
	Adopt                      []string          `json:"adopt,omitzero"`
	RecordLabels               map[string]string `json:"recordLabels,omitzero"`
	IgnoreHooks                bool              `json:"ignoreHooks,omitzero"`
	NoHooks                    bool              `json:"noHooks,omitzero"`
	SkipCRDs                   bool              `json:"skipCRDs,omitzero"`
	UpgradeCRDs                bool              `json:"upgradeCRDs,omitzero"`
	SkipSchemaValidation       bool              `json:"skipSchemaValidation,omitzero"`
	EnableDNS                  bool              `json:"enableDNS,omitzero"`
	HideNotes                  bool              `json:"hideNotes,omitzero"`
	DisableValidation          bool              `json:"disableValidation,omitzero"`
	DisableValidationOnInstall bool              `json:"disableValidationOnInstall,omitzero"`
	KubeVersion                string            `json:"kubeVersion,omitzero"`
	APIVersions                []string          `json:"apiVersions,omitzero"`
	Cascade                    string            `json:"cascade,omitzero"`
	DeleteWait                 bool              `json:"deleteWait,omitzero"`
	DeleteTimeout              time.Duration     `json:"deleteTimeout,omitzero"`
	KeepHistory                bool              `json:"keepHistory,omitzero"`
	DetectDrift                bool              `json:"detectDrift,omitzero"`
	DriftIgnore                []driftRule       `json:"driftIgnore,omitzero"`
	IgnoreChanges              []driftRule       `json:"ignoreChanges,omitzero"`
	NamespaceMetadata          metadata          `json:"namespaceMetadata,omitzero"`
	SuppressDiff               bool              `json:"suppressDiff,omitzero"`
	SuppressLines              []string          `json:"suppressLines,omitzero"`
}

type healthOptions struct {
	TrackMode        string          `json:"trackMode,omitzero"`
	TrackTimeout     time.Duration   `json:"trackTimeout,omitzero"`
	TrackLogs        bool            `json:"trackLogs,omitzero"`
	TrackFailedLogs  bool            `json:"trackFailedLogs,omitzero"`
	IgnoreFailedJobs bool            `json:"ignoreFailedJobs,omitzero"`
	TrackFailOnError bool            `json:"trackFailOnError,omitzero"`
	TrackKinds       []string        `json:"trackKinds,omitzero"`
	SkipKinds        []string        `json:"skipKinds,omitzero"`
	TrackResources   []trackResource `json:"trackResources,omitzero"`
	WaitFor          []waitRule      `json:"waitFor,omitzero"`
	FailAfter        time.Duration   `json:"failAfter,omitzero"`
}

type trackResource struct {
	Kind      string `json:"kind,omitzero"`
	Name      string `json:"name,omitzero"`
	Namespace string `json:"namespace,omitzero"`
}

type waitRule struct {
	Kind     string   `json:"kind,omitzero"`
	Name     string   `json:"name,omitzero"`
	For      string   `json:"for,omitzero"`
	Source   position `json:"source,omitzero"`
	Optional bool     `json:"optional,omitzero"`
}

type driftRule struct {
	Kind string `json:"kind,omitzero"`
	Name string `json:"name,omitzero"`
	Path string `json:"path,omitzero"`
}

type metadata struct {
	Labels      map[string]string `json:"labels,omitzero"`
	Annotations map[string]string `json:"annotations,omitzero"`
}

type ownerLabels struct {
	Owner string `json:"owner,omitzero"`
	Scope string `json:"scope,omitzero"`
	File  string `json:"file,omitzero"`
	Entry string `json:"entry,omitzero"`
}

type checks struct {
	Test     bool          `json:"test,omitzero"`
	PostSync bool          `json:"postsync,omitzero"`
	Soak     time.Duration `json:"soak,omitzero"`
}

type summary struct {
	Status        string      `json:"status,omitzero"`
	Revision      int         `json:"revision,omitzero"`
	UID           string      `json:"uid,omitzero"`
	Chart         string      `json:"chart,omitzero"`
	ChartVersion  string      `json:"chartVersion,omitzero"`
	FirstDeployed time.Time   `json:"firstDeployed,omitzero"`
	Updated       time.Time   `json:"updated,omitzero"`
	Suspension    *suspension `json:"suspension,omitzero"`
	OwnerLabels   ownerLabels `json:"mark,omitzero"`
	Environment   string      `json:"environment,omitzero"`
	ProtectData   bool        `json:"protectData,omitzero"`
	Unverified    checks      `json:"unverified,omitzero"`
	NeverDeployed bool        `json:"neverDeployed,omitzero"`
	Leased        bool        `json:"leased,omitzero"`
	ServerSide    bool        `json:"serverSide,omitzero"`
	BeforeWait    bool        `json:"beforeWait,omitzero"`
	RecordVersion string      `json:"recordVersion,omitzero"`
}

type suspension struct {
	By     string    `json:"by,omitzero"`
	Since  time.Time `json:"since,omitzero"`
	Reason string    `json:"reason,omitzero"`
	Until  time.Time `json:"until,omitzero"`
}

type rendered struct {
	Install  bool   `json:"install,omitzero"`
	Revision int    `json:"revision,omitzero"`
	Manifest string `json:"manifest,omitzero"`
	// Hooks and Chart are as in Helm's release record.
	Hooks        json.RawMessage `json:"hooks,omitzero"`
	Chart        json.RawMessage `json:"chart,omitzero"`
	Notes        string          `json:"notes,omitzero"`
	CRDs         string          `json:"crds,omitzero"`
	LookedUp     []string        `json:"lookedUp,omitzero"`
	SteadyHooks  []string        `json:"steadyHooks,omitzero"`
	Values       typedValues     `json:"values,omitzero"`
	ComparedCRDs *comparedCRDs   `json:"comparedCRDs,omitzero"`
}

type comparedCRDs struct {
	Chart string   `json:"chart,omitzero"`
	Live  string   `json:"live,omitzero"`
	Stale []string `json:"stale,omitzero"`
}

type chart struct {
	Name       string      `json:"name,omitzero"`
	Version    string      `json:"version,omitzero"`
	AppVersion string      `json:"appVersion,omitzero"`
	Files      []chartFile `json:"files,omitzero"`
}

type chartFile struct {
	Name string `json:"name,omitzero"`
	Data []byte `json:"data,omitzero"`
}

type patches struct {
	StrategicMerge   []document `json:"strategicMerge,omitzero"`
	JSON             []document `json:"json,omitzero"`
	Transformers     []document `json:"transformers,omitzero"`
	ForceNamespace   string     `json:"forceNamespace,omitzero"`
	PostRenderer     string     `json:"postRenderer,omitzero"`
	PostRendererArgs []string   `json:"postRendererArgs,omitzero"`
	Dir              string     `json:"dir,omitzero"`
}

type document struct {
	Source position `json:"source,omitzero"`
	YAML   string   `json:"yaml,omitzero"`
}

type hook struct {
	Name         string   `json:"name,omitzero"`
	Source       position `json:"source,omitzero"`
	Event        string   `json:"event,omitzero"`
	ShowLogs     bool     `json:"showLogs,omitzero"`
	Command      command  `json:"command,omitzero"`
	AfterFailure *command `json:"afterFailure,omitzero"`
}

type command struct {
	Program        string   `json:"program,omitzero"`
	Args           []string `json:"args,omitzero"`
	Dir            string   `json:"dir,omitzero"`
	ApplyFilename  string   `json:"applyFilename,omitzero"`
	ApplyKustomize string   `json:"applyKustomize,omitzero"`
}

type holding struct {
	Cluster string         `json:"cluster,omitzero"`
	Release releaseID      `json:"release,omitzero"`
	Before  []holdingEntry `json:"before,omitzero"`
	After   []holdingEntry `json:"after,omitzero"`
	Implied bool           `json:"implied,omitzero"`
}

type holdingEntry struct {
	Key       objectKey `json:"key,omitzero"`
	Place     string    `json:"place,omitzero"`
	Text      string    `json:"text,omitzero"`
	Attempted bool      `json:"attempted,omitzero"`
}
