package plan

import (
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/report"
)

// Facts is what planning has found out about a release as a whole. The rules of check turn facts into findings.
type Facts struct {
	// NamespaceTerminating is set if the release's namespace is being deleted.
	NamespaceTerminating bool
	// ClusterServesEnvironment is set if a release of the files in this cluster is recorded as being of the step's environment.
	ClusterServesEnvironment bool
	// Postponed says why the chart cannot be rendered until what runs before it has run.
	Postponed string
	// Unrendered names a postponed or failed release of the same cluster, which may want what this one drops.
	Unrendered string
	// Reclaims is set if the release is written although its manifest is unchanged, because it gets an object back.
	Reclaims bool
	// Spared lists the objects that are not deleted although no release is going to have them, and says why.
	Spared []Problem
	// UnplannedLoss names the data that would be destroyed only because another run has written the release meanwhile.
	UnplannedLoss []manifest.Key

	// Disputes lists the other environments of the run that reach the release, and want it otherwise.
	Disputes []Dispute

	// NearMisses describes the values whose keys look misspelt.
	NearMisses []string
	// InvalidObjects lists the objects that Helm would refuse.
	InvalidObjects []Problem
	// UnservedKinds lists the objects whose kind the cluster lacks. AwaitedKinds lists such kinds that may yet come.
	UnservedKinds []Problem
	AwaitedKinds  []string
	// BadWaitRules describes the entries of waitFor that match nothing.
	BadWaitRules []string
	// Unstorable says why the record could not be stored.
	Unstorable string

	// ServerSide says whether a new render of the chart is applied server-side. It is nil if there is none.
	ServerSide *bool
	// StaleCRDs names the objects of the chart's crds/ that differ from the cluster's, and will stay so.
	StaleCRDs []string
	// DroppedAPIs lists the stored objects whose API version the cluster no longer serves.
	DroppedAPIs []DroppedAPI
	// RandomFields names the fields that differ between any two renders of an upgrade.
	RandomFields []string
	// SkippedInstallHooks names the install hooks that a recovery does not run.
	SkippedInstallHooks []string
	// Health is set for an unchanged release that waits, and is not known to be ready.
	Health *Health
	// KeptSecrets lists the Secrets that leave the release and stay, since a PersistentVolumeClaim that may need them does.
	KeptSecrets []Problem
	// RollbackSkipped says why a rollback leaves a release that the user would expect to go back.
	RollbackSkipped string

	Live      Live
	Preflight Preflight
	// Saved is set for a step of a saved plan.
	Saved *Saved
}

// Dispute is what another environment wants differently of a release.
type Dispute struct{ Environment, About string }

// Problem is something wrong with one object.
type Problem struct {
	Object  manifest.Key
	Message string
}

// DroppedAPI is a stored object whose API version has gone.
type DroppedAPI struct {
	Object manifest.Key
	// Stored is the version that the manifest names. Served is the one that took its place, if any did.
	Stored, Served string
}

// Health says how a release's objects are doing. Status is empty if that could not be found out.
type Health struct {
	Status report.Health
	Cause  string
	// Broken is set if the release has `wait`, and one of its objects serves nobody. A run then waits for it.
	Broken bool
}

// Preflight is what the dry run of a step has shown.
type Preflight struct {
	// Refusal is what the cluster would refuse.
	Refusal string
	// Warnings holds the server's warnings, and what could not be checked yet.
	Warnings []string
}

// Saved compares a release with how it was when its plan was saved. Step.Found is how it is now.
type Saved struct {
	Found storage.Summary
	// SuspensionEnded is set if the plan skips the release for a suspension that no longer holds.
	SuspensionEnded bool
	// NeededBy names a planned change that relies on the release, if there is one.
	NeededBy string
}
