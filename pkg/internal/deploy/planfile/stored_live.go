package planfile

// The types of this file are the part of version 2 that says what a step does to the live cluster. Their JSON names are a stored format.

type liveFacts struct {
	Overwrites   []overwrite    `json:"overwrites,omitzero"`
	Edited       []objectChange `json:"edited,omitzero"`
	Unshown      []overwrite    `json:"unshown,omitzero"`
	Additions    []addition     `json:"additions,omitzero"`
	StaleReaders []staleReader  `json:"staleReaders,omitzero"`
	LeftClaims   []leftClaims   `json:"leftClaims,omitzero"`
	NewerChart   string         `json:"newerChart,omitzero"`
	NewerCommit  string         `json:"newerCommit,omitzero"`
	Commit       string         `json:"commit,omitzero"`
	Unread       string         `json:"unread,omitzero"`
}

type overwrite struct {
	Object   objectKey `json:"object,omitzero"`
	Field    string    `json:"field,omitzero"`
	Live     string    `json:"live,omitzero"`
	Wanted   string    `json:"wanted,omitzero"`
	Author   string    `json:"author,omitzero"`
	Identity string    `json:"identity,omitzero"`
}

type addition struct {
	Object objectKey `json:"object,omitzero"`
	Field  string    `json:"field,omitzero"`
	Author string    `json:"author,omitzero"`
	InList bool      `json:"inList,omitzero"`
}

type staleReader struct {
	Workload objectKey `json:"workload,omitzero"`
	Release  string    `json:"release,omitzero"`
	Reads    []string  `json:"reads,omitzero"`
	Rolls    bool      `json:"rolls,omitzero"`
	Restart  bool      `json:"restart,omitzero"`
	Wait     bool      `json:"wait,omitzero"`
}

type leftClaims struct {
	Set    objectKey `json:"set,omitzero"`
	Claims []string  `json:"claims,omitzero"`
}
