package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/redact"
)

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func knowing(secrets ...string) *redact.Masker {
	masker := redact.New()
	for _, secret := range secrets {
		masker.Add(secret)
	}
	return masker
}

func parse(t *testing.T, text string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func expectMasked(t *testing.T, masker *redact.Masker, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := masker.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMask(t *testing.T) {
	wrapped := b64(strings.Repeat("x", 53) + "tok-5f2a9c81")
	expectMasked(t, knowing("tok-5f2a9c81\n", "9c81-overlap", "prod", "4711", "abc", "true", "False", "it's me",
		"line one\n  line two\n}\n"), map[string]string{
		"a tok-5f2a9c81 b":                   "a *** b",
		"xtok-5f2a9c81-overlapx":             "x***x",
		"abc true False }":                   "abc true False }",
		"prod production prod-eu \\nprod":    "*** production ***-eu \\n***",
		"pin4711 147110":                     "pin*** 147110",
		"  a: it's\n    me\n  b: c":          "  a: ***\n  b: c",
		"a: 'it''s me'":                      "a: '***'",
		"k: |\n    line one\n      line two": "k: |\n    ***\n      ***",

		"Basic " + b64("me:tok-5f2a9c81") + " sent":         "Basic *** sent",
		b64(`{"auth":"` + b64("me:tok-5f2a9c81") + `"}`):    "***",
		"  " + wrapped[:76] + "\n  " + wrapped[76:] + "\n.": "  ***\n.",
		b64("nothing to hide"):                              b64("nothing to hide"),
	})
}

func randomText(random *rand.Rand, alphabet string, size int) string {
	runes := []rune(alphabet)
	text := make([]rune, size)
	for i := range text {
		text[i] = runes[random.IntN(len(runes))]
	}
	return string(text)
}

func TestNoSecretSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		secret := "S" + randomText(random, "abcXYZ019 \"'\\<>&/+=%\t\n\x01é世😀", 6+random.IntN(200)) + "E"
		before, after := randomText(random, "mnop:", random.IntN(9)), randomText(random, "mnop:", random.IntN(9))
		whole := before + secret + after
		expectMasked(t, knowing(secret), map[string]string{
			whole:                         before + "***" + after,
			inJSON(whole):                 `"` + before + "***" + after + `"`,
			strconv.Quote(whole):          `"` + before + "***" + after + `"`,
			strconv.Quote(inJSON(whole)):  `"\"` + before + "***" + after + `\""`,
			inJSON(inJSON(whole)):         `"\"` + before + "***" + after + `\""`,
			"?" + url.QueryEscape(secret): "?***",
			"(" + b64(whole) + ")":        "(***)",
			before[:min(len(before), 1)] + b64(inJSON(whole)):   strings.Repeat(":", strings.Count(before[:min(len(before), 1)], ":")) + "***",
			base64.RawURLEncoding.EncodeToString([]byte(whole)): "***",
			b64(b64(whole)): "***",
		})
	}
}

func TestAddValuesTakesEveryLeafAndNoKey(t *testing.T) {
	masker := redact.New()
	masker.AddValues(map[string]any{
		"database": map[any]any{"list": []any{"first-secret", 12345678, 87654321.0, true, nil}},
		"typed":    []string{"second-secret"},
	})
	expectMasked(t, masker, map[string]string{
		"database first-secret second-secret true":         "database *** *** true",
		"12345678 1.2345678e+07 87654321 8.7654321e+07 ok": "*** *** *** *** ok",
	})
}

func TestAddObjects(t *testing.T) {
	masker := redact.New()
	masker.AddObjects(parse(t, `
{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {app: frontend}}, data: {a: `+b64("from-data")+`, b: not-base64!},
 stringData: {user: frontend, port: "5432", c: from-text, d: {nested: from-a-map}}, stringdata: {e: from-a-typo}}
---
{apiVersion: v1, kind: ConfigMap, data: {a: harmless},
 metadata: {annotations: {copy: '{"kind":"Secret","stringData":{"a":"from-a-copy"}}'}}}
---
{apiVersion: a.test/v1, kind: Template, objects: [{kind: Secret, stringData: {a: from-within}}], ref: {kind: Secret, name: harmless}}
---
{apiVersion: a.test/v1, kind: Secret, metadata: {name: custom}, spec: {region: harmless}}`))
	expectMasked(t, masker, map[string]string{
		"from-data not-base64! from-text from-a-map":   "*** *** *** ***",
		"from-a-typo from-a-copy from-within harmless": "*** *** *** harmless",
		"Service frontend has no port 5432":            "Service frontend has no port 5432",
		b64("from-text") + " " + b64("frontend"):       "*** ***",
		`"{\"port\":\"5432\",\"user\":\"frontend\"}"`:  `"{***,***}"`,
		"map[port:5432 user:frontend]":                 "map[*** ***]",
	})
}

func TestMaskNameSparesOrdinaryWords(t *testing.T) {
	masker := knowing("orders-db", "tok-5f2a9c81")
	masker.AddObjects(parse(t, "{kind: Secret, stringData: {host: cache-01}}"))
	if got := masker.MaskName("orders-db.cache-01.tok-5f2a9c81"); got != "orders-db.cache-01.***" {
		t.Error(got)
	}
}

func TestReveal(t *testing.T) {
	masker := knowing("tok-5f2a9c81")
	masker.Reveal()
	expectMasked(t, masker, map[string]string{"tok-5f2a9c81": "tok-5f2a9c81"})
}

func TestSecretsSurviveASavedPlan(t *testing.T) {
	first := knowing("tok-5f2a9c81", "binary\xff\xfe")
	first.AddObjects(parse(t, "{kind: Secret, stringData: {host: cache-01}}"))
	saved, err := json.Marshal(first.Export())
	if err != nil {
		t.Fatal(err)
	}
	var loaded redact.Secrets
	if err := json.Unmarshal(saved, &loaded); err != nil {
		t.Fatal(err)
	}
	second := redact.New()
	second.Import(loaded)
	expectMasked(t, second, map[string]string{"tok-5f2a9c81 cache-01 " + b64("binary\xff\xfe"): "*** *** ***"})
}

func TestCostIsNotSecretsTimesLines(t *testing.T) {
	masker := knowing(strings.Repeat("a", 1<<20) + "b")
	var text strings.Builder
	var adding sync.WaitGroup
	for i := range 20000 {
		adding.Go(func() { masker.Add(fmt.Sprintf("password%06d", i)) })
		fmt.Fprintf(&text, "key: password%06d %s\n", i*2, strings.Repeat("a", 40))
	}
	adding.Wait()
	began := time.Now()
	if got := strings.Count(masker.Mask(text.String()), "***"); got != 10000 {
		t.Errorf("%d secrets masked", got)
	}
	if took := time.Since(began); took > 20*time.Second {
		t.Errorf("took %v", took)
	}
}

func BenchmarkAddAKeyFile(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var file strings.Builder
	for range 26 {
		file.WriteString(randomText(random, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/", 64) + "\n")
	}
	objects := []manifest.Object{{Body: map[string]any{"kind": "Secret", "data": map[string]any{"tls.key": b64(file.String())}}}}
	b.ReportAllocs()
	for b.Loop() {
		redact.New().AddObjects(objects)
	}
}

func TestSecretThatWasTakenApartOrMangled(t *testing.T) {
	expectMasked(t, knowing(`{"password": "Zq9Kx7Wv"}`, `first\second`, "commented #tail", "a<b>&cdef"), map[string]string{
		"key: Zq9Kx7Wv": "key: ***", "key: firstsecond": "key: ***", "key: commented": "key: ***", "a&lt;b&gt;&amp;cdef": "***",
	})
}
