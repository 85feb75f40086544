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

func (h helmLog) Write(line []byte) (int, error) {
	text := quotedValue.ReplaceAllString(strings.TrimSpace(string(line)), "$1")
	if level, message, _ := strings.Cut(text, ": "); strings.EqualFold(level, "warning") || strings.Contains(text, "unknown hook") {
		h.log.Warn("Helm: " + message)
	} else {
		h.log.Debug(text)
	}
	return len(line), nil
}
