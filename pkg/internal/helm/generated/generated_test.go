package generated_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/helm/generated"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// render fills in a Secret and a ConfigMap, in whose fields PW stands for the password and SALT for other random text.
func render(t *testing.T, secret, config, password, salt string) []manifest.Object {
	t.Helper()
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	objects, err := manifest.Parse(strings.NewReplacer(
		"B64URL", encode("db://app:"+password+"@db"), "B64", encode(password), "SUM", fmt.Sprintf("%x", sha256.Sum256([]byte(password))),
		"PW", password, "SALT", salt,
	).Replace("{apiVersion: v1, kind: Secret, metadata: {name: s}, " + secret + "}\n---\n" +
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {" + config + "}}"))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func TestPasswordsAndTheirCopiesAreKept(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
		var made strings.Builder
		for range 24 {
			made.WriteByte(alphabet[random.IntN(len(alphabet))])
		}
		return made.String()
	}
	const inUse = "In-Use-1"
	for name, c := range map[string]struct {
		secret, config string
		kept           bool
	}{
		"in data":             {`data: {password: "B64"}`, "", true},
		"copies in a Secret":  {`data: {again: "B64", url: "B64URL"}, stringData: {password: "PW", file: "a\npassword: PW"}`, "", true},
		"copies elsewhere":    {`stringData: {password: "PW"}`, `a: "x=PW", b: "B64", c: "#SUM", d: "B64URL"`, true},
		"beside a nonce":      {`stringData: {password: "PW"}`, `nonce: "SALT"`, true},
		"beside a PEM":        {`stringData: {password: "PW", key: "-----BEGIN KEY-----\nSALT"}`, "", false},
		"beside a bcrypt":     {`stringData: {password: "PW", hash: "$2a$10$SALT"}`, "", false},
		"only within a value": {`stringData: {password: "db://app:PW@db"}`, "", false},
	} {
		for range 50 {
			password, salt := text(), text()
			ours, theirs := render(t, c.secret, c.config, password, salt), render(t, c.secret, c.config, text(), text())
			passwords := generated.Find(ours, theirs).KeptFrom(func(place generated.Place) (string, bool) {
				return inUse, place.Key == "password"
			})
			if c.kept {
				password = inUse
			}
			for i, want := range render(t, c.secret, c.config, password, salt) {
				got, _ := passwords.InObject(ours[i], theirs[i])
				if difference := cmp.Diff(want.Body, got.Body); difference != "" {
					t.Fatalf("%s (-want +got):\n%s", name, difference)
				}
			}
		}
	}
}

func TestShortPasswordChangesNoSteadyField(t *testing.T) {
	ours := render(t, `stringData: {pin: "PW"}`, `port: "8080"`, "80", "")
	theirs := render(t, `stringData: {pin: "PW"}`, `port: "8080"`, "17", "")
	passwords := generated.Find(ours, theirs).KeptFrom(func(generated.Place) (string, bool) { return "55", true })
	secret, _ := passwords.InObject(ours[0], theirs[0])
	pin, _ := generated.Value(secret.Body, "pin")
	if _, changed := passwords.InObject(ours[1], theirs[1]); changed || pin != "55" {
		t.Errorf("the pin is %s, and the port has changed: %v", pin, changed)
	}
}
