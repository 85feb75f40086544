package secrets

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The formats of sops that can hold values. binaryFormat is a file that was encrypted as one text.
const (
	yamlFormat   = "yaml"
	jsonFormat   = "json"
	binaryFormat = "binary"
)

var flatMetadata = regexp.MustCompile(`(?m)^(sops_mac=|\[sops\]\s*$)`)

// formatOf tells a sops file's format by its content, as the file's name may be any.
func formatOf(encrypted []byte) (string, error) {
	var document map[string]json.RawMessage
	if json.Unmarshal(encrypted, &document) != nil {
		if flatMetadata.Match(encrypted) && !isMap(encrypted) {
			return "", errors.New("sops encrypted it as a dotenv or INI file, which holds no values; encrypt a YAML or JSON file")
		}
		return yamlFormat, nil
	}
	if len(document) == 2 && strings.HasPrefix(string(document["data"]), `"ENC[`) &&
		strings.HasSuffix(string(document["data"]), `type:str]"`) {
		return binaryFormat, nil
	}
	return jsonFormat, nil
}

func isMap(text []byte) bool {
	var document yaml.Node
	return yaml.Unmarshal(text, &document) == nil && len(document.Content) == 1 && document.Content[0].Kind == yaml.MappingNode
}

// valueOfLine finds what follows the dash or the key on a line of text that is not YAML yet.
var valueOfLine = regexp.MustCompile(`(?m)^[ \t]*(?:- +)?(?:[^\s:]+:(?:[ \t]+|\r?$))?["']?(.*?)["']?[ \t]*\r?$`)

// maskLines masks the values of a template that was encrypted as a whole.
func (s *Store) maskLines(text []byte) {
	for _, match := range valueOfLine.FindAllSubmatch(text, -1) {
		s.Masker.AddValues(string(match[1]))
	}
}
