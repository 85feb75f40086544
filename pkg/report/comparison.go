package report

// Comparison is the outcome of `helmright compare`.
type Comparison struct {
	SchemaVersion int  `json:"schemaVersion"`
	From          Side `json:"from"`
	To            Side `json:"to"`
	// Releases has every selected release of either side, also those that are the same.
	Releases []ComparedRelease `json:"releases"`
}

// Side is one of the two states that are compared.
type Side struct {
	Environment string `json:"environment"`
	// Ref is the git ref as it was given, and Commit what it stood for. The working tree has neither.
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// ComparedRelease is how one release differs between the sides.
type ComparedRelease struct {
	Name       string     `json:"name"`
	Difference Difference `json:"difference"`
	// From and To are absent on a side that does not install the release.
	From *Declared `json:"from,omitempty"`
	To   *Declared `json:"to,omitempty"`
	// Values lists the values that differ, in a release that both sides have.
	Values []ValueChange `json:"values"`
	// Changes lists the rendered objects that differ.
	Changes []Change `json:"changes"`
	// Diff is the masked text of the values and, with --manifests, of the objects.
	Diff string `json:"diff,omitempty"`
}

// Declared is where one side puts a release, and from which chart.
type Declared struct {
	// Namespace and Context are empty if the files leave them to the kubeconfig.
	Namespace string `json:"namespace"`
	Context   string `json:"context"`
	// Chart is as the release file names it, and Version is what a range or the lock file comes to.
	Chart   string `json:"chart"`
	Version string `json:"version"`
}

// ValueChange is a value that differs. A list counts as one value.
type ValueChange struct {
	Path   string     `json:"path"`
	Change ChangeType `json:"change"`
	// From and To are masked. Each is left out if that side lacks the value, or sets it to null.
	From any `json:"from,omitempty"`
	To   any `json:"to,omitempty"`
}

// Difference says how a release compares.
type Difference string

// The differences.
const (
	Same     Difference = "same"
	Differs  Difference = "differs"
	OnlyFrom Difference = "only-from"
	OnlyTo   Difference = "only-to"
)
