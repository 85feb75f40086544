package manifest

import (
	"regexp"
	"strings"
)

// Identities lists a stream's objects with only their type, namespace and name. It is many times faster than Parse,
// which it leaves every document that is not laid out plainly. A document that cannot be read is left out.
func (c *Cache) Identities(stream string) []Object {
	documents, _ := split(stream)
	var objects []Object
	for _, text := range documents {
		if object, ok := plainIdentity(text); ok {
			objects = append(objects, object)
			continue
		}
		parsed, _ := c.parseDocument(text)
		for _, object := range parsed {
			objects = append(objects, Object{APIVersion: object.APIVersion, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name})
		}
	}
	return objects
}

// plainScalar matches a text, bare or quoted, that needs no decoding.
var plainScalar = regexp.MustCompile(`^(?:[a-zA-Z][\w./:-]*|"[\w./:-]+"|'[\w./:-]+')$`)

func plainIdentity(text string) (object Object, ok bool) {
	inMetadata, metadataIndent := false, 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if indent > 0 && !inMetadata || strings.TrimSpace(content) == "" || content[0] == '#' {
			continue
		}
		key, value, _ := strings.Cut(content, ":")
		var field *string
		if indent == 0 {
			inMetadata = key == "metadata"
			field = either(key, "apiVersion", &object.APIVersion, "kind", &object.Kind)
		} else if metadataIndent == 0 || indent == metadataIndent {
			metadataIndent = indent
			field = either(key, "name", &object.Name, "namespace", &object.Namespace)
		}
		if field == nil {
			continue
		}
		value = strings.TrimSpace(value)
		if *field != "" || !plainScalar.MatchString(value) || strings.EqualFold(value, "null") {
			return object, false
		}
		*field = strings.Trim(value, `"'`)
	}
	return object, object.APIVersion != "" && object.Name != "" && object.Kind != "" && !strings.HasSuffix(object.Kind, "List")
}

// either returns the field that has the key's name, or nil.
func either(key, firstName string, first *string, secondName string, second *string) *string {
	switch key {
	case firstName:
		return first
	case secondName:
		return second
	}
	return nil
}
