package charts

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"helm.sh/helm/v3/pkg/provenance"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// sign saves app 1.0.0 and its provenance file, made with a new key, and returns the archive's path and a keyring.
func sign(t *testing.T, chart testrepo.Files) (archive, keyring string, signature []byte) {
	t.Helper()
	key, err := openpgp.NewEntity("Test", "", "test@example.test", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	must(t, err)
	var public bytes.Buffer
	must(t, key.Serialize(&public))
	dir := testrepo.Files{"app-1.0.0.tgz": string(chart.Archive(t)), "keys.gpg": public.String()}.Write(t, t.TempDir())
	archive = filepath.Join(dir, "app-1.0.0.tgz")
	text, err := (&provenance.Signatory{Entity: key}).ClearSign(archive)
	must(t, err)
	must(t, os.WriteFile(archive+".prov", []byte(text), 0o600))
	return archive, filepath.Join(dir, "keys.gpg"), []byte(text)
}

func TestVerify(t *testing.T) {
	chart := testrepo.Chart("app", "1.0.0")
	archive, keyring, signature := sign(t, chart)
	_, strangers, _ := sign(t, chart)
	site := testrepo.NewRepository(t, testrepo.Options{}, chart)
	registry := testrepo.NewRegistry(t, testrepo.Options{}, chart)
	refs := []spec.ChartRef{
		fromShop(spec.Repository{URL: site.URL}, ""),
		{Name: site.URL + "/app-1.0.0.tgz"},
		{Name: "oci://" + registry.Host() + "/charts/app", PlainHTTP: true},
	}
	dir := t.TempDir()
	for _, ref := range refs {
		ref.Verify = true
		ref.Keyring = keyring
		wantFailure(t, newRun(dir), ref, "provenance file")
	}
	site.Put("/app-1.0.0.tgz.prov", signature)
	registry.Push(chart, signature)
	for _, ref := range append(refs, spec.ChartRef{Name: "./app-1.0.0.tgz", Path: archive}) {
		ref.Verify = true
		ref.Keyring = keyring
		wantVersion(t, newRun(dir), ref, "1.0.0")
		ref.Keyring = strangers
		wantFailure(t, newRun(dir), ref, "fails verification")
	}

	altered := testrepo.NewRepository(t, testrepo.Options{}, chart.With("extra", "x"))
	altered.Put("/app-1.0.0.tgz.prov", signature)
	wantFailure(t, newRun(dir), fromShop(spec.Repository{URL: altered.URL, Verify: true, Keyring: keyring}, ""), "sum does not match")
	folder := inFolder(t, chart)
	folder.Verify = true
	wantFailure(t, newRun(dir), folder, "a folder has no signature")
}
