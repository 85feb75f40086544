package redact

import "reflect"

// Holds reports whether a value of any type has a secret in it, masking being on or not. It looks at exported fields only.
func (m *Masker) Holds(value any) bool { return m.holds(reflect.ValueOf(value)) }

func (m *Masker) holds(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		return m.holds(value.Elem())
	case reflect.Struct:
		for field, content := range value.Fields() {
			if field.IsExported() && m.holds(content) {
				return true
			}
		}
	case reflect.Map, reflect.Slice:
		return m.collectionHolds(value)
	case reflect.String:
		return m.textHolds(value.String())
	case reflect.Int64, reflect.Float64:
		found := false
		eachLeaf(value.Interface(), func(text string) { found = found || m.textHolds(text) })
		return found
	}
	return false
}

func (m *Masker) collectionHolds(collection reflect.Value) bool {
	switch content := collection.Interface().(type) {
	case []byte:
		return m.textHolds(string(content))
	case map[string]any:
		if hasSecretData(content) {
			return true
		}
	}
	for _, item := range collection.Seq2() {
		if m.holds(item) {
			return true
		}
	}
	return false
}

func (m *Masker) textHolds(text string) bool {
	return m.isWholeSecret(text) || len(m.find(text, 0)) > 0
}

// hasSecretData also finds the data that is too short to be searched for.
func hasSecretData(body map[string]any) (found bool) {
	if !isSecret(body) {
		return false
	}
	for field, content := range body {
		if holdsData(body, field) {
			eachLeaf(content, func(text string) { found = found || text != "" })
		}
	}
	return found
}
