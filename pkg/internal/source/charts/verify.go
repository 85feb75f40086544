package charts

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/provenance"
)

// defaultKeyring is where Helm looks.
func defaultKeyring() string {
	if dir := os.Getenv("GNUPGHOME"); dir != "" {
		return filepath.Join(dir, "pubring.gpg")
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".gnupg", "pubring.gpg")
}

// verify checks an archive against its provenance file, which lists it under fileName.
func verify(fileName string, archive, signature []byte, keyring string) error {
	keys, err := provenance.NewFromKeyring(keyring, "")
	if err != nil {
		return fmt.Errorf("verify is on, and the keyring %s cannot be read: %w", keyring, err)
	}
	// Helm checks files only.
	dir, err := os.MkdirTemp("", "helmright-verify-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, filepath.Base(fileName))
	if err := errors.Join(os.WriteFile(path, archive, 0o600), os.WriteFile(path+".prov", signature, 0o600)); err != nil {
		return err
	}
	if _, err := keys.Verify(path, path+".prov"); err != nil {
		return fmt.Errorf("%s fails verification with the keyring %s: %w", fileName, keyring, err)
	}
	return nil
}
