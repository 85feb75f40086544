// Package report holds the types of helmright's JSON report, and of its JSON comparison.
// Within one schema version, fields are only ever added.
package report

import "time"

// SchemaVersion is the version of the JSON that this package describes.
const SchemaVersion = 1

// Report is the outcome of one command.
type Report struct {
	SchemaVersion int    `json:"schemaVersion"`
	Command       string `json:"command"`
	// Environment names all of the run's, such as "staging,eu+us".
	Environment string    `json:"environment"`
	Releases    []Release `json:"releases"`
	// Run is the ID that the revisions written by this run store.
	Run string `json:"run,omitempty"`
	// Error is what stopped the run, if it belongs to no single release.
	Error string `json:"error,omitempty"`
}

// Release is what was found, decided and done for one release.
type Release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Context   string `json:"context"`
	// Environment is the one that the release was planned for. It is empty if the run read no release file and named none.
	Environment string `json:"environment"`
	Chart       string `json:"chart"`
	Version     string `json:"version"`
	// VersionBefore is the chart version of the revision that the run found.
	VersionBefore string `json:"versionBefore,omitempty"`
	// StatusBefore and StatusAfter are Helm's status, "absent", or "unknown" if it could not be read.
	StatusBefore string `json:"statusBefore"`
	StatusAfter  string `json:"statusAfter"`
	// Revision is the newest one after the run, or 0.
	Revision int      `json:"revision"`
	Action   Action   `json:"action"`
	Result   Result   `json:"result"`
	Reason   string   `json:"reason"`
	Error    string   `json:"error,omitempty"`
	Seconds  float64  `json:"seconds"`
	Changes  []Change `json:"changes"`
	// Images lists the containers whose image changes.
	Images []Image `json:"images,omitempty"`
	// Deployment is set by `status`.
	Deployment
	// Health and HealthCause are set by `status --health`.
	Health      Health `json:"health,omitempty"`
	HealthCause string `json:"healthCause,omitempty"`
	// Drift lists the live objects that differ from the release. Without --drift, it has only the edits that the write undoes.
	Drift []Change `json:"drift,omitempty"`
	// Diff is the masked text of the changes and the drift.
	Diff     string   `json:"diff,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Findings lists what the checks of the plan have found.
	Findings []Finding `json:"findings"`
	// Diagnosis describes the objects that made the release fail.
	Diagnosis []Trouble `json:"diagnosis,omitempty"`
	// RolledBackTo is the revision whose content was restored after the release had failed, as `atomic` asks.
	RolledBackTo int `json:"rolledBackTo,omitempty"`
}

// Deployment describes a release's newest revision.
type Deployment struct {
	AppVersion string    `json:"appVersion,omitempty"`
	Time       time.Time `json:"time,omitzero"`
	// User and Commit are absent if plain Helm wrote the revision.
	User   string `json:"user,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Running lists the containers of the stored manifest.
	Running []Container `json:"running,omitempty"`
}

// Container is a container of a workload, and its image.
type Container struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Container string `json:"container"`
	Image     string `json:"image"`
}

// Finding is what one check has to say about a release.
type Finding struct {
	// Rule is the check's stable name, such as "data-loss".
	Rule string `json:"rule"`
	// Level is "invalid", "stop-run", "fail-release", "warn" or "consequence".
	Level string `json:"level"`
	// Object names the object that the finding is about, or is empty.
	Object  string `json:"object"`
	Message string `json:"message"`
}

// ConsequenceLevel is the level of a finding that is listed with the effects of the changes.
const ConsequenceLevel = "consequence"

// Action is what helmright decided to do with a release.
type Action string

// The actions.
const (
	Install   Action = "install"
	Upgrade   Action = "upgrade"
	Recover   Action = "recover"
	Rollback  Action = "rollback"
	Uninstall Action = "uninstall"
	Verify    Action = "verify"
	None      Action = "none"
)

// Result is how an action ended.
type Result string

// The results.
const (
	Succeeded Result = "succeeded"
	Unchanged Result = "unchanged"
	Planned   Result = "planned"
	Failed    Result = "failed"
	Blocked   Result = "blocked"
	Suspended Result = "suspended"
	Cancelled Result = "cancelled"
)

// Change is one object that differs.
type Change struct {
	Kind      string     `json:"kind"`
	Namespace string     `json:"namespace"`
	Name      string     `json:"name"`
	Change    ChangeType `json:"change"`
	// Effects lists the consequences of the change, the worst first.
	Effects Effects `json:"effects,omitempty"`
	// Detail explains the worst effect, or says who made a drifted change and when.
	Detail string `json:"detail,omitempty"`
}

// Image is a container whose image changes.
type Image struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Container string `json:"container"`
	From      string `json:"from"`
	To        string `json:"to"`
}

// Health is how a release's objects are doing.
type Health string

// The states of health.
const (
	Ready       Health = "ready"
	Progressing Health = "progressing"
	Degraded    Health = "degraded"
	Missing     Health = "missing"
)

// ChangeType says how an object differs.
type ChangeType string

// The types of change.
const (
	Add    ChangeType = "add"
	Modify ChangeType = "change"
	Remove ChangeType = "remove"
)

// Trouble is what the cluster says about an object that is not ready or has failed.
type Trouble struct {
	Kind       string   `json:"kind"`
	Namespace  string   `json:"namespace"`
	Name       string   `json:"name"`
	Summary    string   `json:"summary"`
	Conditions []string `json:"conditions,omitempty"`
	Containers []string `json:"containers,omitempty"`
	Events     []string `json:"events,omitempty"`
	Logs       []string `json:"logs,omitempty"`
}
