package helmfile

// Credentials finds the values that are secret because of the name of their key or variable.
type Credentials interface {
	// AddCredentials takes the values of a release.
	AddCredentials(release string, values any)
	// AddVariables takes environment variables or state values.
	AddVariables(variables map[string]any)
}

func (l Loader) noteValues(release string, table map[string]any) {
	if l.Credentials != nil {
		l.Credentials.AddCredentials(release, table)
	}
}

func (l Loader) noteVariables(table map[string]any) {
	if l.Credentials != nil {
		l.Credentials.AddVariables(table)
	}
}

func (l Loader) noteVariable(name, value string) { l.noteVariables(map[string]any{name: value}) }
