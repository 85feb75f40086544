package redact

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// AddObjects registers the data of each Secret, also of one that is nested in
// another object or copied into an annotation.
//
// A value that is short, or that is also a name in the objects, such as a user named after
// the release, is hidden only in base64 or next to its key: elsewhere it is an ordinary word.
func (m *Masker) AddObjects(objects []manifest.Object) {
	var secrets []map[string]any
	for _, object := range objects {
		secrets = appendSecrets(secrets, object.Body)
	}
	if len(secrets) == 0 {
		return
	}
	public := publicNames(objects)
	for _, body := range secrets {
		for field, content := range body {
			if holdsData(body, field) {
				m.addField(secretName(body), field, content, public)
			}
		}
	}
}

func (m *Masker) addField(holder, field string, content any, public map[string]bool) {
	entries, isMap := content.(map[string]any)
	if !isMap {
		entries = map[string]any{field: content}
	}
	for key, value := range entries {
		eachLeaf(value, func(text string) {
			if field == "data" {
				// The text counts too: it may be a password that the chart forgot to encode.
				m.add(secret{text: text, holder: holder})
				if data, err := base64.StdEncoding.DecodeString(text); err == nil {
					text = string(data)
				}
			}
			m.addEntry(secret{text: text, holder: holder}, key, public)
		})
	}
}

func (m *Masker) addEntry(value secret, key string, public map[string]bool) {
	text := value.text
	if trimmed := strings.TrimSpace(text); !public[trimmed] && !value.tooCommon(trimmed) {
		m.add(value)
		return
	}
	if text == "" {
		return
	}
	inBase64 := base64.StdEncoding.EncodeToString([]byte(text))
	m.add(secret{text: inBase64})
	if value.tooCommon(strings.TrimSpace(text)) {
		m.add(value) // for its digest alone
	}
	for _, form := range []string{text, inBase64} {
		m.add(secret{text: quoteJSON(key, true) + ":" + quoteJSON(form, true)})
		m.add(secret{text: key + ":" + form})
	}
}

func secretName(body map[string]any) string {
	metadata, _ := body["metadata"].(map[string]any)
	name, _ := metadata["name"].(string)
	return name
}

func publicNames(objects []manifest.Object) map[string]bool {
	names := map[string]bool{}
	for _, object := range objects {
		names[object.Name] = true
		names[object.Namespace] = true
		for _, label := range []string{"app.kubernetes.io/instance", "app.kubernetes.io/name", "app", "release"} {
			names[object.Label(label)] = true
		}
	}
	return names
}

func appendSecrets(secrets []map[string]any, tree any) []map[string]any {
	switch node := tree.(type) {
	case map[string]any:
		if isSecret(node) {
			secrets = append(secrets, node)
		}
		for _, child := range node {
			secrets = appendSecrets(secrets, child)
		}
	case []any:
		for _, child := range node {
			secrets = appendSecrets(secrets, child)
		}
	case string:
		var copied map[string]any
		if copiesSecret(node) && json.Unmarshal([]byte(node), &copied) == nil {
			secrets = appendSecrets(secrets, copied)
		}
	}
	return secrets
}

// isSecret is lenient, as a Secret that the server would refuse still holds secrets.
// A mere reference to one has neither metadata nor data.
func isSecret(node map[string]any) bool {
	kind, _ := node["kind"].(string)
	return strings.EqualFold(kind, "Secret") && (node["metadata"] != nil || node["data"] != nil || node["stringData"] != nil)
}

// holdsData reports whether a field of a Secret is to be hidden. A field that Secrets do not
// have is misspelt or wrongly indented data, unless this is a custom resource called Secret.
func holdsData(body map[string]any, field string) bool {
	switch field {
	case "data", "stringData":
		return true
	case "apiVersion", "kind", "metadata", "type", "immutable":
		return false
	}
	apiVersion, _ := body["apiVersion"].(string)
	return !strings.Contains(apiVersion, "/")
}

var (
	secretKind = regexp.MustCompile(`"kind"\s*:\s*"Secret"`)
	dataField  = regexp.MustCompile(`"(data|stringData)"\s*:`)
	// mentionsSecretKind matches in YAML too.
	mentionsSecretKind = regexp.MustCompile(`kind["']?\s*:\s*["']?Secret\b`)
)

// copiesSecret reports whether text is a Secret in JSON, as in kubectl's last-applied annotation.
func copiesSecret(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && secretKind.MatchString(text) && dataField.MatchString(text)
}
