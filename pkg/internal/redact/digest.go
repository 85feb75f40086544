package redact

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// digestStart is how many hex digits of a SHA-256 are looked for. Charts cut digests short to fit them into names and labels.
const digestStart = 8

// digests returns the start of each SHA-256 that a chart may publish of the secret, and against which guesses could be tried.
func (s secret) digests() []string {
	trimmed := strings.TrimSpace(s.text)
	if trimmed == "" || isBoolean(trimmed) {
		return nil
	}
	var starts []string
	for _, form := range []string{s.text, trimmed, base64.StdEncoding.EncodeToString([]byte(s.text))} {
		sum := sha256.Sum256([]byte(form))
		starts = append(starts, hex.EncodeToString(sum[:])[:digestStart])
	}
	return starts
}

func isHex(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'f' }

func isBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}
