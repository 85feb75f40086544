package storage

// environmentLabel is followed by ".0", ".1" and so on, which hold the environment's name in base32. It is a stored format.
// It names no revision: a release that plain Helm upgrades, and whose labels it copies, stays in its environment.
const environmentLabel = labelPrefix + "environment"

// Environment is the one that the revision was deployed for, or "" if it names none.
func (h Head) Environment() string { return h.labelledText(environmentLabel) }

func (r *Record) setEnvironment(name string) { r.setLabelledText(environmentLabel, name) }
