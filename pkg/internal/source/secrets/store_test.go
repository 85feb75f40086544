package secrets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/redact"
)

// shelf is a backend that holds values and errors by reference. The tests of cli use sops and vals themselves.
type shelf struct {
	values map[string]any
	plain  string
	mu     sync.Mutex
	asked  []string
}

func (s *shelf) Lookup(ref string) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, ref)
	if err, ok := s.values[ref].(error); ok {
		return nil, err
	}
	return s.values[ref], nil
}

func (s *shelf) Decrypt([]byte, string) ([]byte, error) {
	s.asked = append(s.asked, "decrypt")
	return []byte(s.plain), nil
}

func TestExpandFetchesOnceAndMasksOnlyTheSecret(t *testing.T) {
	backend := &shelf{values: map[string]any{"vault://db#/password": "open-sesame", "vault://db#/all": map[string]any{"port": 54321}}}
	masker := redact.New()
	store := &Store{Backend: backend, Masker: masker}
	values := map[string]any{
		"url": "postgres://app:ref+vault://db#/password+@db", "list": []any{"ref+vault://db#/all", 1, nil}, "none": "ref+vault://db#/null",
	}
	want := map[string]any{"url": "postgres://app:open-sesame@db", "list": []any{map[string]any{"port": 54321}, 1, nil}, "none": nil}
	var group sync.WaitGroup
	for range 10 {
		group.Go(func() {
			got, err := store.Expand(t.Context(), values, "")
			if err != nil || !cmp.Equal(got, want) {
				t.Errorf("got %v, %v", got, err)
				return
			}
			// What one release does to its values must not reach another's.
			clear(got["list"].([]any)[0].(map[string]any))
		})
	}
	group.Wait()
	if len(backend.asked) != 3 {
		t.Errorf("asked for %v", backend.asked)
	}
	if got := masker.Mask("postgres://app:open-sesame@db:54321"); got != "postgres://app:***@db:***" {
		t.Errorf("masked: %s", got)
	}
}

func TestValuesWithoutReferencesNeedNoBackend(t *testing.T) {
	store := &Store{}
	if _, err := store.Expand(t.Context(), map[string]any{"a": []any{"href+text"}}, ""); err != nil {
		t.Error(err)
	}
	if _, err := store.Expand(t.Context(), map[string]any{"a": []any{"ref+vault://db"}}, ""); !errors.Is(err, errNoBackend) {
		t.Errorf("got %v", err)
	}
}

func TestRelativePathsStartAtTheFolder(t *testing.T) {
	for ref, want := range map[string]string{
		"file://token.txt":            "file:///my%20c%2B%2B/token.txt",
		"sops://../s.yaml#/key":       "sops:///my%20c%2B%2B/../s.yaml#/key",
		"file:///etc/token":           "file:///etc/token",
		"sops://YQ==?key_type=base64": "sops://YQ==?key_type=base64",
		"vault://secret/db":           "vault://secret/db",
	} {
		if got := withAbsolutePath(ref, "/my c++"); got != want {
			t.Errorf("%s gives %s, want %s", ref, got, want)
		}
	}
}

func TestErrorsQuoteNoSecret(t *testing.T) {
	for ref, failure := range map[string]string{
		"vault://db?secret_id=hush": "denied",
		"file:///token#/key":        "yaml: line 1: cannot unmarshal !!str `hush-hu...` into map",
		"vault://db#/a/b":           "unexpected type of value: expected a map, got hush(string)",
	} {
		store := &Store{Backend: &shelf{values: map[string]any{ref: errors.New(failure)}}}
		if _, err := store.Fetch(t.Context(), "ref+"+ref, ""); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gives %v", ref, err)
		}
	}
}

func TestDecryptMasksWhatWasEncrypted(t *testing.T) {
	backend := &shelf{plain: "password: open-sesame\npin: 87654321\nregion_unencrypted: north-west\n"}
	masker := redact.New()
	store := &Store{Backend: backend, Masker: masker}
	path := filepath.Join(t.TempDir(), "secrets.yaml")
	for _, edition := range []int{1, 1, 2} {
		encrypted := fmt.Sprintf("password: ENC[%d]\npin: ENC[0]\nregion_unencrypted: north-west\n", edition)
		if err := os.WriteFile(path, []byte(encrypted), 0o600); err != nil {
			t.Fatal(err)
		}
		if plain, err := store.Decrypt(t.Context(), path); err != nil || string(plain) != backend.plain {
			t.Fatalf("got %q, %v", plain, err)
		}
	}
	if len(backend.asked) != 2 {
		t.Errorf("decrypted %d times, want once for each edition", len(backend.asked))
	}
	if got := masker.Mask("password open-sesame 87654321 north-west"); got != "password *** *** north-west" {
		t.Errorf("masked: %s", got)
	}
}

func TestHangingBackendCanBeInterrupted(t *testing.T) {
	backend := &shelf{}
	backend.mu.Lock()
	defer backend.mu.Unlock()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (&Store{Backend: backend}).Fetch(ctx, "ref+vault://db", ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
