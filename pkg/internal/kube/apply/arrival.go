package apply

import (
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/managed"
)

// ForArrival returns the merge for an object that other releases may have written. What they set and Wanted lacks is removed.
// All releases share one field manager, so the live object itself tells which fields those are.
func (m Merge) ForArrival() Merge {
	own := managed.Own(m.Live, kube.FieldManager)
	written, _ := own.Part(m.Live, managed.Others(m.Live, kube.FieldManager)).(map[string]any)
	if written != nil && isSecret(m.Wanted) {
		// A server-side apply holds the keys of stringData, and the server keeps them in data.
		data := map[string]any{}
		for key, value := range asMap(m.Live["data"]) {
			if own.Field("data").Field(key).Held || own.Field("stringData").Field(key).Held {
				data[key] = value
			}
		}
		written["data"] = data
	}
	if written != nil {
		m.Tried = append(m.Tried, written)
	}
	m.Good = FoldStringData(m.Good)
	m.TwoWay = false
	return m
}
