package stores

import (
	"os"
	"path/filepath"
	"testing"
)

func TestForgetDropsTheDocumentsOfVals(t *testing.T) {
	backend := New()
	path := filepath.Join(t.TempDir(), "db.yaml")
	for _, password := range []string{"first", "second"} {
		if err := os.WriteFile(path, []byte("password: "+password), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := backend.Lookup("file://" + path + "#/password"); got != password {
			t.Errorf("got %v, %v, want %s", got, err, password)
		}
		backend.Forget()
	}
}
