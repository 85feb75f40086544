package patch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// parseDocuments returns the maps of a YAML stream, with aliases expanded, passing over empty documents.
func parseDocuments(stream string) ([]*yaml.RNode, error) {
	var documents []*yaml.RNode
	decoder := yaml.NewDecoder(strings.NewReader(stream))
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		document := yaml.NewRNode(&node)
		if yaml.IsMissingOrNull(document) {
			continue
		}
		if content := document.YNode(); content.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("line %d: a document must be a map", content.Line)
		}
		if err := expandAliases(document); err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

func encodeDocuments(documents ...*yaml.RNode) (string, error) {
	if len(documents) == 0 {
		return "", nil
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	for _, document := range documents {
		if err := encoder.Encode(document.Document()); err != nil {
			return "", err
		}
	}
	err := encoder.Close()
	return text.String(), err
}

// DefaultNamespace gives the namespace to every object of a stream that has metadata and no namespace key.
// As in helmfile, an empty namespace stays, and so means the release's.
func DefaultNamespace(stream, namespace string) (string, error) {
	documents, err := parseDocuments(stream)
	if err != nil || namespace == "" {
		return stream, err
	}
	for _, document := range documents {
		metadata := document.Field(yaml.MetadataField)
		if metadata == nil || yaml.IsMissingOrNull(metadata.Value) || metadata.Value.Field(yaml.NamespaceField) != nil {
			continue
		}
		// Quoted where needed, so that a name such as 2024 stays a string.
		if err := metadata.Value.PipeE(yaml.SetField(yaml.NamespaceField, yaml.NewStringRNode(namespace))); err != nil {
			return "", fmt.Errorf("line %d: metadata must be a map", document.YNode().Line)
		}
	}
	return encodeDocuments(documents...)
}
