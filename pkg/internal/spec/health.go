package spec

import "time"

// Health says when a rollout has succeeded. Saved plans store it, so its JSON names are a stored format.
type Health struct {
	TrackMode TrackMode `json:"trackMode,omitempty"`
	// TrackTimeout bounds the wait of TrackKubedog. Zero means DefaultTimeout.
	TrackTimeout     time.Duration `json:"trackTimeout,omitempty"`
	TrackLogs        bool          `json:"trackLogs,omitempty"`
	TrackFailedLogs  bool          `json:"trackFailedLogs,omitempty"`
	TrackFailOnError bool          `json:"trackFailOnError,omitempty"`
	// TrackKinds, SkipKinds and TrackResources narrow what TrackKubedog waits for.
	TrackKinds     []string        `json:"trackKinds,omitempty"`
	SkipKinds      []string        `json:"skipKinds,omitempty"`
	TrackResources []TrackResource `json:"trackResources,omitempty"`

	WaitFor []WaitRule `json:"waitFor,omitempty"`
	// FailAfter is how long a pod of the new revision may keep failing. Zero means until the timeout.
	FailAfter time.Duration `json:"failAfter,omitempty"`
}

// TrackMode picks the rules of a wait.
type TrackMode string

// The zero TrackMode waits for complete rollouts, if the release asks to wait.
const (
	TrackRollouts TrackMode = ""
	TrackLegacy   TrackMode = "helm-legacy"
	TrackKubedog  TrackMode = "kubedog"
)

// TrackResource picks objects. An empty field matches all.
type TrackResource struct {
	Kind      string `json:"kind,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// WaitRule is an entry of waitFor. Name is a glob pattern, and empty matches all. For is as in `kubectl wait --for`.
type WaitRule struct {
	Kind   string   `json:"kind"`
	Name   string   `json:"name,omitempty"`
	For    string   `json:"for"`
	Source Position `json:"source"`
	// Optional is set for a rule of helmDefaults, which is skipped where it matches nothing.
	Optional bool `json:"optional,omitempty"`
}
