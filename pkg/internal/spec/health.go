package spec

import "time"

// Health says when a rollout has succeeded.
type Health struct {
	TrackMode TrackMode
	// TrackTimeout bounds the wait of TrackKubedog. Zero means DefaultTimeout.
	TrackTimeout     time.Duration
	TrackLogs        bool
	TrackFailedLogs  bool
	TrackFailOnError bool
	// TrackKinds, SkipKinds and TrackResources narrow what TrackKubedog waits for.
	TrackKinds     []string
	SkipKinds      []string
	TrackResources []TrackResource

	// IgnoreFailedJobs is set by a written `waitForJobs: false`. Without it, a new Job that has failed fails a wait.
	IgnoreFailedJobs bool

	WaitFor []WaitRule
	// FailAfter is how long a pod of the new revision may keep failing. Zero means until the timeout.
	FailAfter time.Duration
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
	Kind      string
	Name      string
	Namespace string
}

// WaitRule is an entry of waitFor. Name is a glob pattern, and empty matches all. For is as in `kubectl wait --for`.
type WaitRule struct {
	Kind   string
	Name   string
	For    string
	Source Position
	// Optional is set for a rule of helmDefaults, which is skipped where it matches nothing.
	Optional bool
}
