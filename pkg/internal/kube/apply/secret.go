package apply

import (
	"encoding/base64"
	"maps"

	"k8s.io/apimachinery/pkg/runtime"
)

func isCore(body map[string]any, kind string) bool {
	return body["kind"] == kind && body["apiVersion"] == "v1"
}

func isSecret(body map[string]any) bool { return isCore(body, "Secret") }

// FoldStringData returns a Secret with its stringData moved into its data, where the server keeps it.
// A key without a value is left out. Any other object is returned as it is.
func FoldStringData(body map[string]any) map[string]any {
	if !isSecret(body) || asMap(body["stringData"]) == nil || asMap(body["data"]) == nil && body["data"] != nil {
		return body
	}
	body = runtime.DeepCopyJSON(body)
	plain, data := asMap(body["stringData"]), map[string]any{}
	maps.Copy(data, asMap(body["data"]))
	for key, value := range plain {
		text, isText := value.(string)
		if isText {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		}
		// Any other type stays, for the server to refuse.
		if isText || value == nil {
			delete(plain, key)
		}
	}
	if len(data) > 0 {
		body["data"] = data
	}
	if len(plain) == 0 {
		delete(body, "stringData")
	}
	return body
}

// staleSecretKeys lists the keys that have to leave a live Secret: those that have left its data, and those that only a
// failed revision wrote. A key that leaves stringData stays, as with Helm: charts rely on that for passwords made at install.
func (m Merge) staleSecretKeys() []string {
	if !isSecret(m.Wanted) {
		return nil
	}
	has := func(body map[string]any, field, key string) bool {
		_, found := asMap(body[field])[key]
		return found
	}
	tried := make([]map[string]any, len(m.Tried))
	for i, body := range m.Tried {
		tried[i] = asMap(FoldStringData(body)["data"])
	}
	var stale []string
	for key, value := range asMap(m.Live["data"]) {
		if has(m.Wanted, "data", key) || has(m.Wanted, "stringData", key) {
			continue
		}
		leaves := has(m.Good, "data", key)
		for _, data := range tried {
			leaves = leaves || data[key] == value && !has(m.Good, "stringData", key)
		}
		if leaves {
			stale = append(stale, key)
		}
	}
	return stale
}

// withoutNullStringData returns Wanted without the keys of stringData that have no value, if they are live. An apply would empty them.
func (m Merge) withoutNullStringData() map[string]any {
	if !isSecret(m.Wanted) {
		return m.Wanted
	}
	wanted := runtime.DeepCopyJSON(m.Wanted)
	maps.DeleteFunc(asMap(wanted["stringData"]), func(key string, value any) bool {
		return value == nil && asMap(m.Live["data"])[key] != nil
	})
	return wanted
}

// withSecretData moves a Secret's keys to its data, so that the rest of a merge sees only data, and nulls for what is to go.
func (m Merge) withSecretData() Merge {
	if !isSecret(m.Wanted) {
		return m
	}
	stale := m.staleSecretKeys()
	without := func(body map[string]any) map[string]any {
		body = maps.Clone(body)
		delete(body, "data")
		delete(body, "stringData")
		return body
	}
	m.Good, m.Wanted = without(m.Good), runtime.DeepCopyJSON(FoldStringData(m.Wanted))
	tried := m.Tried
	m.Tried = nil
	for _, body := range tried {
		m.Tried = append(m.Tried, without(body))
	}
	if m.Wanted["data"] == nil {
		delete(m.Wanted, "data")
		if len(stale) > 0 {
			m.Wanted["data"] = map[string]any{}
		}
	}
	if data := asMap(m.Wanted["data"]); data != nil {
		for _, key := range stale {
			data[key] = nil
		}
	}
	return m
}
