package clitest

import (
	"errors"
	"strings"
)

// echoStore is a secret store in which ref+echo://x holds "secret-x".
type echoStore struct{}

func (echoStore) Decrypt([]byte, string) ([]byte, error) { return nil, errors.ErrUnsupported }

func (echoStore) Lookup(ref string) (any, error) {
	return "secret-" + strings.TrimPrefix(ref, "echo://"), nil
}
