package spec

// Provenance says which run wrote a revision, and from where. Records store it, so its JSON names are a stored format.
type Provenance struct {
	// Run is the run's ID. It is empty for a revision that plain Helm wrote.
	Run  string `json:"run,omitempty"`
	User string `json:"user,omitempty"`
	// Job is the URL of the CI job.
	Job string `json:"job,omitempty"`
	// Commit is the git commit that the release files were read from.
	Commit string `json:"commit,omitempty"`
	// Dirty says whether tracked files differed from Commit. It is nil if that is not known.
	Dirty *bool `json:"dirty,omitempty"`
}
