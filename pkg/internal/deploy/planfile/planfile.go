// Package planfile reads and writes saved plans. It touches their files, and no cluster.
package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"filippo.io/age"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/redact"
)

const (
	format  = "helmright-plan"
	version = 1
	maxSize = 1 << 30
	// ageIntro opens every file that age has encrypted.
	ageIntro = "age-encryption.org/"
)

// ErrEncrypted means that a plan is encrypted and no key was given.
var ErrEncrypted = errors.New("it is encrypted")

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// File is the content of a saved plan. Its JSON is a stored format.
type File struct {
	header
	Created time.Time `json:"created"`
	// Clusters identifies the cluster behind each context, as the state files name it.
	Clusters map[string]kube.Identity `json:"clusters"`
	// Secrets are what the run that applies the plan has to mask.
	Secrets redact.Secrets `json:"secrets"`
	// Commit and Dirty are those of the files that the plan was made from.
	Commit string      `json:"commit,omitempty"`
	Dirty  *bool       `json:"dirty,omitempty"`
	Plan   *plan.Saved `json:"plan"`
}

// Write saves a plan for its owner's eyes only, encrypted if there are recipients.
// The file appears whole or not at all.
func Write(path string, file File, recipients []age.Recipient) error {
	file.header = header{format, version}
	temporary, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	if err := errors.Join(encode(temporary, file, recipients), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

func encode(w io.Writer, file File, recipients []age.Recipient) error {
	if len(recipients) == 0 {
		return json.NewEncoder(w).Encode(file)
	}
	encrypted, err := age.Encrypt(w, recipients...)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(encrypted).Encode(file), encrypted.Close())
}

// Read opens a saved plan.
func Read(path string, identities []age.Identity) (*File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return decode(data, identities)
}

func decode(data []byte, identities []age.Identity) (_ *File, err error) {
	if bytes.HasPrefix(data, []byte(ageIntro)) {
		if data, err = decrypt(data, identities); err != nil {
			return nil, err
		}
	}
	// The decoder's messages are left out: they may quote a secret.
	var file File
	if json.Unmarshal(data, &file.header) != nil || file.Format != format {
		return nil, errors.New("it is not a saved plan, or has been cut short; make one with `helmright diff --out`")
	}
	if file.Version != version {
		return nil, fmt.Errorf("it has format version %d, and this helmright reads version %d; use the helmright that saved it", file.Version, version)
	}
	if json.Unmarshal(data, &file) != nil || file.Plan == nil {
		return nil, plan.ErrDamaged
	}
	return &file, nil
}

func decrypt(data []byte, identities []age.Identity) ([]byte, error) {
	if len(identities) == 0 {
		return nil, ErrEncrypted
	}
	plain, err := age.Decrypt(bytes.NewReader(data), identities...)
	if err != nil {
		return nil, fmt.Errorf("decrypt it: %w", err)
	}
	return io.ReadAll(plain)
}
