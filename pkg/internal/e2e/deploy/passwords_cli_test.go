package deploy_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

const generatedLogin = `{{- $password := .Values.password | default (randAlphaNum 24) }}
apiVersion: v1
kind: Secret
metadata: {name: login, annotations: {helm.sh/resource-policy: keep}}
data: {password: {{ b64enc $password }}}
stringData: {url: "db://app:{{ $password }}@{{ .Values.host }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: access}
data: {hash: "#{{ sha256sum $password }}"}
`

func TestGeneratedPasswordKeepsItsLiveValue(t *testing.T) {
	e := clitest.New(t)
	e.Chart(generatedLogin)
	secret := func(key string) string {
		data, err := base64.StdEncoding.DecodeString(strings.Trim(e.Field("secrets", "login", "data."+key), `"`))
		e.Must(err)
		return string(data)
	}
	expect := func(password, host string) {
		t.Helper()
		e.Equal("password", secret("password"), password)
		e.Equal("url", secret("url"), "db://app:"+password+"@"+host)
		e.Equal("hash", e.Field("configmaps", "access", "data.hash"), fmt.Sprintf(`"#%x"`, sha256.Sum256([]byte(password))))
	}
	e.Web("values: [{host: first}]")
	e.Run(0, "apply")
	password := secret("password")
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
	e.Web("values: [{host: second}]")
	e.Run(0, "apply").NeverSays("renders differently", password)
	expect(password, "second")

	e.Patch("secrets", "login", "stringData: {password: Rotated-By-Hand-1}")
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode", "--drift")
	e.Run(0, "sync").NeverSays("Rotated-By-Hand-1")
	expect("Rotated-By-Hand-1", "second")
	e.Remove("secrets", "login")
	e.Run(0, "sync")
	expect("Rotated-By-Hand-1", "second")

	e.Run(0, "destroy")
	e.Run(0, "apply")
	expect("Rotated-By-Hand-1", "second")
	e.Web("values: [{host: second, password: Chosen-By-Us-2}]")
	e.Run(0, "apply")
	expect("Chosen-By-Us-2", "second")
}

func TestCredentialsAreMaskedAndKeptOutOfPlainPlans(t *testing.T) {
	e := clitest.New(t).WithEnv("DB_PASSWORD=tok-5f2a9c81", "UNREAD_TOKEN=readable-77", "STAGE=stage-42")
	e.Chart(`{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {all: {{ toJson .Values | quote }}}}`)
	e.Write("values.yaml.gotmpl", `{url: "db://app:{{ requiredEnv "DB_PASSWORD" }}@db", stage: {{ env "STAGE" }}, other: readable-77}`)
	path := filepath.Join(e.Dir, "plan")
	refused := func() {
		t.Helper()
		e.Run(1, "diff", "--out", path).Says("would hold secrets of "+e.Namespace+"/web", "--encrypt-to").NeverSays("5f2a9c81", "key-0c4e71")
		_, err := os.Stat(path)
		e.Equal("no plan is written", os.IsNotExist(err), true)
	}
	e.Web("values: [values.yaml.gotmpl, {apiKey: key-0c4e71}]")
	refused()
	e.Run(0, "apply").Says("stage-42", "readable-77").NeverSays("5f2a9c81", "key-0c4e71")
	refused()
	e.Web("")
	refused() // for the side that goes
	e.Run(0, "apply").NeverSays("5f2a9c81", "key-0c4e71")

	e.Chart("{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {pin: {{ quote .Values.pin }}}}")
	e.Web("values: [{pin: pin-90417}]")
	refused()
	e.Run(0, "apply")
	refused() // although nothing changes
}

func TestValidatedTemplateCanBeAnUpgrade(t *testing.T) {
	e := clitest.New(t)
	e.Chart(`{apiVersion: v1, kind: ConfigMap, metadata: {name: "upgrade-{{ .Release.IsUpgrade }}"}}`)
	e.Web("ignoreChanges: [{kind: Secret}]")
	e.Run(0, "template", "--validate").Says("upgrade-false")
	e.Run(0, "template", "--validate", "--is-upgrade").Says("upgrade-true")
}
