package ui

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/helmright/helmright/pkg/internal/redact"
)

// colorSequence matches the colours in the output of hooks and containers.
var colorSequence = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

// printable drops colours and spells out any other character that would
// command a terminal or reorder the text around it.
func printable(text string) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	text = strings.ReplaceAll(colorSequence.ReplaceAllString(text, ""), "\r\n", "\n")
	var spelled strings.Builder
	for _, r := range text {
		if isControl(r) {
			spelled.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}

func isControl(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return r != '\n' && r != '\t' && unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// safe makes text printable and masks it, both before and after: a secret may
// hold a control character, or have a colour in its middle.
func safe(masker *redact.Masker, text string) string {
	masked := masker.Mask(text)
	if cleaned := printable(masked); cleaned != masked {
		return masker.Mask(cleaned)
	}
	return masked
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// columns measures text the same way in every locale.
var columns = &runewidth.Condition{StrictEmojiNeutral: true}

func shorten(text string, width int) string { return columns.Truncate(text, width, "…") }

// Wrap breaks a line at spaces, and inside a word only if that is wider than width.
func Wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && columns.StringWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Split(columns.Wrap(word, width), "\n")...)
		}
	}
	return lines
}

// duration gives the time to a tenth of a second while it is short, then to the second.
func duration(d time.Duration) string {
	if d < 10*time.Second {
		return strconv.FormatFloat(max(d.Seconds(), 0.1), 'f', 1, 64) + "s"
	}
	return d.Round(time.Second).String()
}
