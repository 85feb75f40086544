package planfile

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSavedValuesKeepTheirTypes(t *testing.T) {
	values := typedValues{"set": int64(3000000), "file": float64(3000000), "more": []any{0.5, nil, "1", map[string]any{"big": int64(1) << 60}}}
	text, err := json.Marshal(values)
	var got typedValues
	if err != nil || json.Unmarshal(text, &got) != nil {
		t.Fatalf("%s: %v", text, err)
	}
	if difference := cmp.Diff(values, got); difference != "" {
		t.Error(difference)
	}
}
