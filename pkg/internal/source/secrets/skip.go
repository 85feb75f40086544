package secrets

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Placeholder stands for each secret in a run that reads none.
const Placeholder = "SECRET-SKIPPED-BY-HELMRIGHT"

var errPlaceholder = errors.New("a value holds " + Placeholder + ", which --skip-secrets prints in place of a secret; " +
	"put the secret or a reference to it there")

// withAdvice says how to go on without a secret that cannot be read, if the command has a way.
func (s *Store) withAdvice(err error) error {
	if err == nil || !s.MaySkip {
		return err
	}
	return fmt.Errorf("%w; to go on without reading secrets, give --skip-secrets", err)
}

// keysOf gives a sops file's keys, each encrypted value being a placeholder of its type. One that was encrypted as a whole has none.
func keysOf(encrypted []byte) ([]byte, error) {
	if format, err := formatOf(encrypted); err != nil || format == binaryFormat {
		return []byte("{}"), err
	}
	var document map[string]any
	if yaml.Unmarshal(encrypted, &document) != nil {
		return nil, errors.New("it is neither YAML nor JSON")
	}
	delete(document, "sops")
	return yaml.Marshal(withPlaceholders(document))
}

func withPlaceholders(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = withPlaceholders(item)
		}
	case []any:
		for i, item := range value {
			value[i] = withPlaceholders(item)
		}
	case string:
		switch {
		case !strings.HasPrefix(value, "ENC["):
		case strings.HasSuffix(value, "type:int]"), strings.HasSuffix(value, "type:float]"):
			return 1
		case strings.HasSuffix(value, "type:bool]"):
			return false
		default:
			return Placeholder
		}
	}
	return value
}

// dropReferenceKeys removes the keys that stand for the entries of a secret map, since nothing says which those are.
func dropReferenceKeys(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(key string, _ any) bool { return hasReference(key) })
		for _, item := range value {
			dropReferenceKeys(item)
		}
	case []any:
		for _, item := range value {
			dropReferenceKeys(item)
		}
	}
}
