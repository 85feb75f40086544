package diff

import (
	"fmt"
	"strings"

	"github.com/helmright/helmright/pkg/internal/phrase"
)

// Shortens reports whether the options leave room for Sizes, as they ask for neither all lines nor a special format.
func (p *Printer) Shortens() bool { return p.options.Format == Lines && p.options.Context >= 0 }

// Sizes names added objects with their lengths, in place of their text.
func (p *Printer) Sizes(added []Change) string {
	var text strings.Builder
	for _, change := range added {
		lines := strings.Count(strings.TrimSpace(change.After.Text), "\n") + 1
		fmt.Fprintf(&text, "+ %s (%s)\n", escaped(p.masker.MaskName(change.After.Key().String())), phrase.Count(lines, "line"))
	}
	return text.String() + "--context -1 prints them.\n"
}
