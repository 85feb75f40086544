package secrets

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestReferenceIsReadAgainOnceForEachLaterTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := &shelf{values: map[string]any{"k8s://db?token=hush": errors.New("not found")}}
		store := &Store{Backend: backend, Masker: redact.New()}
		if _, err := store.Fetch(t.Context(), "ref+k8s://db?token=hush", ""); !errors.Is(err, spec.ErrUnresolvedReference) {
			t.Errorf("got %v", err)
		}
		for _, value := range []string{"first", "second"} {
			time.Sleep(time.Second)
			backend.values["k8s://db?token=hush"] = value
			ctx := spec.WithSecretsReadSince(t.Context(), time.Now())
			for range 2 {
				if got, err := store.Fetch(ctx, "ref+k8s://db?token=hush", ""); got != value {
					t.Errorf("got %q, %v, want %q", got, err, value)
				}
			}
		}
		if len(backend.asked) != 3 {
			t.Errorf("asked %d times, want 3", len(backend.asked))
		}
	})
}
