package redact_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/helmright/helmright/pkg/internal/redact"
)

func TestIsCredential(t *testing.T) {
	for _, c := range []struct {
		name  string
		value any
		want  bool
	}{
		{"DB_PASSWORD", "x", true}, {"adminPassword", "mysecretpassword", true}, {"api-key", "x", true}, {"AWS_SECRET_ACCESS_KEY", "x", true},
		{"secretKey", "minioadmin", true}, {"token", 123456.0, true}, {"password", "$ecret", true},
		{"password", "", false}, {"automountServiceAccountToken", true, false}, {"passwordKey", "x", false}, {"IMAGE_TAG", "x", false},
		{"existingSecretKey", "key1", false}, {"tokenSecretKey", "api-token", false}, {"password", map[string]any{}, false},
		{"password", "$(DB_PASSWORD)", false}, {"password", "${DB_PASSWORD}", false}, {"password", "{{ .Values.x }}", false},
	} {
		if got := redact.IsCredential(c.name, c.value); got != c.want {
			t.Errorf("%s: %v is a credential: %v, want %v", c.name, c.value, got, c.want)
		}
	}
}

func TestCredentialsAreMaskedAsASecretsData(t *testing.T) {
	masker := redact.New()
	masker.AddCredentials("db", map[string]any{
		"auth": map[string]any{"password": "postgres", "token": "db", "user": "shop-user"},
		"env":  []any{map[string]any{"name": "API_KEY", "value": "key-0c4e71"}, map[string]any{"name": "MODE", "value": "thorough"}},
	})
	masker.AddVariables(map[string]any{"REPO_TOKEN": "tok-5f2a9c81", "STAGE": "stage-42"})
	const text = "postgres db shop-user key-0c4e71 thorough tok-5f2a9c81 stage-42"
	expectMasked(t, masker.For("db"), map[string]string{text: "*** db shop-user *** thorough *** stage-42"})
	expectMasked(t, masker.For("web"), map[string]string{text: "postgres db shop-user *** thorough *** stage-42"})
	expectMasked(t, masker.OfSources(), map[string]string{text: text})
	if !masker.HoldsExternal("https://h.test/tok-5f2a9c81") || masker.HoldsExternal("key-0c4e71") {
		t.Error("only the variable comes from outside the release")
	}
}

func TestDigestsOfSecretsAreMasked(t *testing.T) {
	masker := knowing("Summer2026", "true")
	masker.AddObjects(parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {pin: abc}}"))
	sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	expectMasked(t, masker, map[string]string{
		"sum: " + sum("Summer2026"):            "sum: ***",
		"job-" + sum("Summer2026")[:10] + "-1": "job-***-1",
		sum(b64("Summer2026")):                 "***",
		sum("abc") + " abc":                    "*** abc",
		sum("true"):                            sum("true"),
	})
}

func TestHoldsLooksIntoAnyType(t *testing.T) {
	type file struct{ Data []byte }
	masker := knowing("tok-5f2a9c81")
	masker.Reveal()
	for _, c := range []struct {
		value any
		want  bool
	}{
		{[]*file{nil, {[]byte(b64("x tok-5f2a9c81"))}}, true},
		{parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {pin: a}}"), true},
		{parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {}}"), false},
		{map[string]any{"kind": "Secret", "name": "s", "size": 1.5, "none": nil}, false},
	} {
		if got := masker.Holds(c.value); got != c.want {
			t.Errorf("%v holds a secret: %v, want %v", c.value, got, c.want)
		}
	}
}
