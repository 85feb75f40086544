package manifest

import (
	"bytes"
	"strings"
)

const sourceHeader = "---\n# Source: "

// WriteDocument adds a document to a stream, under the comment that names its source.
func WriteDocument(stream *strings.Builder, source, content string) {
	stream.WriteString(sourceHeader + source + "\n")
	stream.WriteString(content)
	stream.WriteString("\n")
}

// WriteFile is WriteDocument for a file of a chart, which may be large and may start with a byte order mark.
func WriteFile(stream *strings.Builder, source string, content []byte) {
	stream.WriteString(sourceHeader + source + "\n")
	stream.Write(bytes.TrimPrefix(content, []byte("\ufeff")))
	stream.WriteString("\n")
}
