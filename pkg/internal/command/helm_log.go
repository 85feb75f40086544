package command

import (
	"log/slog"
	"regexp"
	"strings"
)

// helmLog passes what Helm writes to the standard logger on to a run's log, which masks it.
type helmLog struct{ log *slog.Logger }

// quotedValue matches the value that Helm appends to a warning about merging, which may be a secret.
var quotedValue = regexp.MustCompile(`(?s)( value| table) \(.*\)$`)

// warningPrefix matches how Helm 3 starts a warning, and how Helm 4's structured logger does.
var warningPrefix = regexp.MustCompile(`^(?:(?i:warning): |WARN |(?:info:|INFO) (skipping unknown hook))`)

func (h helmLog) Write(line []byte) (int, error) {
	text := quotedValue.ReplaceAllString(strings.TrimSpace(string(line)), "$1")
	// In `lint`, Helm 4 warns of each `required` value that is missing, which Helm 3 only notes.
	if warningPrefix.MatchString(text) && !strings.HasPrefix(text, "WARN missing required value") {
		h.log.Warn("Helm: " + warningPrefix.ReplaceAllString(text, "$1"))
	} else {
		h.log.Debug(text)
	}
	return len(line), nil
}
