// Package planfile reads and writes saved plans. It touches their files, and no cluster.
package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"filippo.io/age"

	"github.com/helmright/helmright/pkg/internal/atomicfile"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/redact"
)

const (
	format  = "helmright-plan"
	version = 2
	maxSize = 1 << 30
	// ageIntro opens every file that age has encrypted.
	ageIntro = "age-encryption.org/"
)

// ErrEncrypted means that a plan is encrypted and no key was given.
var ErrEncrypted = errors.New("it is encrypted")

// ErrDamaged means that a saved plan does not hold together.
var ErrDamaged = errors.New("the plan is damaged; make a new one with `helmright diff --out`")

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// File is the content of a saved plan, whichever version it was stored in.
type File struct {
	Created time.Time
	// Secrets are what the run that applies the plan has to mask.
	Secrets redact.Secrets
	// Commit and Dirty are those of the files that the plan was made from.
	Commit string
	Dirty  *bool
	Plan   *plan.Plan
	// Sources has an entry for each step.
	Sources []plan.Source
}

// Write saves a plan for its owner's eyes only, encrypted if there are recipients.
// The file appears whole or not at all.
func Write(path string, file File, recipients []age.Recipient) error {
	stored, err := toV2(file)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := encode(&content, stored, recipients); err != nil {
		return err
	}
	return atomicfile.Write(path, content.Bytes(), 0o600)
}

func encode(w io.Writer, file fileV2, recipients []age.Recipient) error {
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
	var found header
	if json.Unmarshal(data, &found) != nil || found.Format != format {
		return nil, errors.New("it is not a saved plan, or has been cut short; make one with `helmright diff --out`")
	}
	var stored interface{ open() (*File, error) }
	switch found.Version {
	case 1:
		stored = &fileV1{}
	case version:
		stored = &fileV2{}
	default:
		return nil, fmt.Errorf("it has format version %d, and this helmright reads versions 1 to %d; use the helmright that saved it",
			found.Version, version)
	}
	if json.Unmarshal(data, stored) != nil {
		return nil, ErrDamaged
	}
	file, err := stored.open()
	if err != nil || !file.holdsTogether() {
		return nil, ErrDamaged
	}
	return file, nil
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
