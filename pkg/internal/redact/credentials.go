package redact

import (
	"regexp"
	"slices"
	"strings"
)

// credentialEndings are those of the keys and variables that hold a secret, wherever it comes from.
var credentialEndings = []string{
	"password", "passwd", "passphrase", "token", "apikey", "accesskey", "secretkey", "privatekey", "clientsecret",
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "")

func plainName(name string) string { return withoutSeparators.Replace(strings.ToLower(name)) }

func hasCredentialEnding(name string) bool {
	name = plainName(name)
	return slices.ContainsFunc(credentialEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// standIn matches a text that only says where a secret is: a variable that a pod expands, a template, or a reference.
var standIn = regexp.MustCompile(`^(\$\(\w+\)|\$\{\w+\}|\{\{.*\}\}|(secret)?ref\+\w+://.*)$`)

// IsCredential reports whether a value is a secret because of the name of its key or variable.
func IsCredential(name string, value any) bool {
	switch value := value.(type) {
	case int, int64, float64:
		return hasCredentialEnding(name)
	case string:
		return value != "" && hasCredentialEnding(name) && !standIn.MatchString(value) && !namesSecretKey(plainName(name), value)
	}
	return false
}

// namesSecretKey knows the values by which charts pick a key of a Secret, such as `existingSecretKey: password`.
func namesSecretKey(name, value string) bool {
	if !strings.HasSuffix(name, "secretkey") {
		return false
	}
	isName := consistsOf(plainName(value), lowerCaseName)
	return strings.Contains(name, "existing") || isName && hasCredentialEnding(value)
}

// credentialIn returns the name under which a field of a mapping is a credential.
// That is its key or, for the value of a container's variable, the name beside it.
func credentialIn(fields map[string]any, key string) (name string, found bool) {
	name = key
	if key == "value" {
		name, _ = fields["name"].(string)
	}
	return name, IsCredential(name, fields[key])
}

func isCredential(fields map[string]any, key string) bool {
	_, found := credentialIn(fields, key)
	return found
}

func eachCredential(tree any, visit func(name, text string)) {
	switch node := tree.(type) {
	case map[string]any:
		for key, value := range node {
			if name, found := credentialIn(node, key); found {
				eachLeaf(value, func(text string) { visit(name, text) })
			}
			eachCredential(value, visit)
		}
	case []any:
		for _, item := range node {
			eachCredential(item, visit)
		}
	}
}

// AddCredentials registers the credentials among a release's values, as if a Secret of that release held them.
func (m *Masker) AddCredentials(release string, values any) {
	// No Secret's name has a space.
	holder := "values of " + release
	eachCredential(values, func(name, text string) {
		m.mu.Lock()
		m.words.owners.add(holder, release)
		m.mu.Unlock()
		m.addEntry(secret{text: text, holder: holder}, name, map[string]bool{release: true})
	})
}

// AddVariables registers the credentials among environment variables or state values.
// A template may put these anywhere, so they belong to no one release.
func (m *Masker) AddVariables(variables map[string]any) {
	eachCredential(variables, func(name, text string) { m.addEntry(secret{text: text, variable: true}, name, nil) })
}
