package planfile

import (
	"encoding/json"
	"strconv"

	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// typedValues keeps integers and floats apart in JSON, since templates print them differently.
type typedValues map[string]any

func (v typedValues) MarshalJSON() ([]byte, error) {
	return json.Marshal(spellFloats(map[string]any(v)))
}

func (v *typedValues) UnmarshalJSON(data []byte) error {
	return kubejson.Unmarshal(data, (*map[string]any)(v))
}

func spellFloats(value any) any {
	switch value := value.(type) {
	case float64:
		return json.Number(strconv.FormatFloat(value, 'e', -1, 64))
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = spellFloats(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[name] = spellFloats(field)
		}
		return fields
	}
	return value
}
