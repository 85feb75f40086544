package helm

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// WriteOf describes the update of one of a release's objects. How it is merged is left to the caller.
func WriteOf(id spec.ID, stored, wanted kube.Object) drift.Write {
	write := drift.Write{Stored: stored.Object, Wanted: wanted.Object, Manager: kube.FieldManager}
	write.Stored.Body = apply.FoldStringData(OwnedBy(id, stored).Object)
	write.Wanted.Body = apply.FoldStringData(OwnedBy(id, wanted).Object)
	if wanted.Kind == "Secret" {
		// A null here is not sent, so it removes no key.
		maps.DeleteFunc(write.Wanted.Body, func(_ string, value any) bool { return value == nil })
	}
	for _, key := range KeysThatStay(stored.Object, wanted.Object) {
		unstructured.RemoveNestedField(write.Stored.Body, "data", key)
	}
	return write
}

// KeysThatStay lists the keys that leave a Secret's stringData. As with Helm, they stay in the live Secret.
func KeysThatStay(stored, wanted manifest.Object) []string {
	plain, _ := stored.Body["stringData"].(map[string]any)
	if len(plain) == 0 {
		return nil
	}
	data, _ := apply.FoldStringData(wanted.Body)["data"].(map[string]any)
	var keys []string
	for key := range plain {
		if data[key] == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// MaskPair hides the secrets in two versions of a release's object, as its diff does.
func (c *Client) MaskPair(release string, before, after map[string]any) (maskedBefore, maskedAfter map[string]any) {
	return c.masker.For(release).MaskPair(before, after)
}

// LearnCredentials has the values masked that an edited object holds under the name of a credential, such as DB_PASSWORD.
func (c *Client) LearnCredentials(release string, edited manifest.Object) {
	if edited.Kind != "Secret" {
		c.masker.AddCredentials(release, edited.Body)
	}
}

// ClaimsLeft names the PersistentVolumeClaims of a StatefulSet that its successor, which may be nil, does not take.
func (c *Client) ClaimsLeft(ctx context.Context, set manifest.Object, successor *manifest.Object) ([]string, error) {
	return c.gate.ClaimsLeft(ctx, set, successor)
}
