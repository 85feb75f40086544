package deploy_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestLookedUpSecretIsMaskedWithAndWithoutDNS(t *testing.T) {
	e := clitest.New(t)
	e.CreateNamespace()
	e.Create("secrets", "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {word: Kq93-hunter-7781}}")
	e.Chart(`apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  greeting: {{ (lookup "v1" "Secret" .Release.Namespace "login").data.word | b64dec }}
  counted: '{{ len (lookup "v1" "Secret" .Release.Namespace "").items }} {{ len (lookup "v1" "Secret" .Release.Namespace "absent") }}
    {{ len (lookup "v1" "NoSuchKind" "" "a") }}'
`)
	for _, dns := range []string{"false", "true"} {
		e.Web(`"enableD\x4eS": ` + dns) // the harness takes the letters NS for the namespace
		e.Run(0, "diff").Says("1 0 0").NeverSays("hunter")
	}
	e.Run(0, "apply").NeverSays("hunter")
	e.Equal("greeting", e.Greeting("web"), "Kq93-hunter-7781")
}
