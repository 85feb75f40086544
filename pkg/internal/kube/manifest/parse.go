package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// Parse splits a stream of YAML documents, or of JSON objects, as Kubernetes does.
// It skips empty documents, expands lists and keeps duplicates.
// Its errors never quote a document, which may be a Secret.
func Parse(stream string) ([]Object, error) { return (*Cache)(nil).Parse(stream) }

// Parse is the function Parse. The objects that it returns share nothing with those of another call.
func (c *Cache) Parse(stream string) ([]Object, error) {
	documents, err := split(strings.TrimPrefix(stream, "\ufeff"))
	if err != nil {
		return nil, err
	}
	parsed, errs := c.parseDocuments(documents)
	var objects []Object
	for i, text := range documents {
		source := sourceOf(text)
		if err := errs[i]; err != nil {
			if source != "" {
				return nil, fmt.Errorf("the object rendered from %s %w", source, err)
			}
			return nil, fmt.Errorf("document %d of the manifest %w", i+1, err)
		}
		for _, object := range parsed[i] {
			object.Source = source
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// largeDocument is the size from which a document is worth a goroutine of its own.
const largeDocument = 4 << 10

func (c *Cache) parseDocuments(documents []string) ([][]Object, []error) {
	parsed := make([][]Object, len(documents))
	errs := make([]error, len(documents))
	var large errgroup.Group
	large.SetLimit(runtime.GOMAXPROCS(0))
	for i, text := range documents {
		parse := func() error {
			parsed[i], errs[i] = c.parseDocument(text)
			return nil
		}
		if len(text) < largeDocument {
			_ = parse()
		} else {
			large.Go(parse)
		}
	}
	_ = large.Wait() // the errors are in errs
	return parsed, errs
}

func split(stream string) ([]string, error) {
	if documents, ok := splitJSON(stream); ok {
		return documents, nil
	}
	stream = strings.ReplaceAll(stream, "\r\n", "\n")
	var documents []string
	start, offset, number := 0, 0, 0
	for line := range strings.Lines(stream) {
		number++
		if rest, separator := strings.CutPrefix(line, "---"); separator {
			rest = strings.TrimSpace(rest)
			if rest != "" && rest[0] != '#' {
				return nil, fmt.Errorf("line %d of the manifest has text after ---; move it to the next line", number)
			}
			if offset > start {
				documents = append(documents, stream[start:offset])
			}
			start = offset + len(line)
		}
		offset += len(line)
	}
	// Kubernetes' reader ends the last line too, which shows in a block of text.
	return append(documents, strings.TrimSuffix(stream[start:], "\n")+"\n"), nil
}

// splitJSON splits a stream that is nothing but JSON objects, which need no separator.
func splitJSON(stream string) (documents []string, ok bool) {
	if !strings.HasPrefix(strings.TrimSpace(stream), "{") {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(stream))
	for {
		var document json.RawMessage
		if err := decoder.Decode(&document); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		documents = append(documents, string(document)+"\n")
	}
}

// sourceOf finds Helm's comment among those that open the document.
func sourceOf(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if source, ok := strings.CutPrefix(line, "# Source: "); ok {
			return source
		}
		if line != "" && line[0] != '#' {
			break
		}
	}
	return ""
}

func toJSON(text string) ([]byte, error) {
	if data := []byte(text); json.Valid(data) {
		return data, nil
	}
	return yaml.YAMLToJSON([]byte(text))
}

func decode(text string) (body map[string]any, err error) {
	data, err := toJSON(text)
	if err != nil {
		return nil, withoutContent(err)
	}
	if kubejson.Unmarshal(data, &body) != nil {
		return nil, errors.New("is not a Kubernetes object: it must be a mapping with apiVersion, kind and metadata")
	}
	return body, nil
}

func (c *Cache) parseDocument(text string) ([]Object, error) {
	body, err := c.decode(text)
	if err != nil || len(body) == 0 {
		return nil, err
	}
	object := identify(body)
	object.Text = text
	return expand(object)
}

// syntaxError matches the YAML scanner's and parser's messages, which are fixed phrases.
// The decoder's messages have no line, and may quote a key or a value.
var syntaxError = regexp.MustCompile(`^yaml: (line \d+: [^\n]*)$`)

func withoutContent(err error) error {
	if match := syntaxError.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Errorf("is not valid YAML: %s", match[1])
	}
	return errors.New("is not valid YAML; look for a value that needs quotes, such as one that starts with *, ! or {")
}

// expand replaces a list with its items. A custom resource may be called
// AllowList, so the name of the kind does not make it one.
func expand(list Object) ([]Object, error) {
	items, isArray := list.Body["items"].([]any)
	isEmpty := list.Kind == "List" && list.Body["items"] == nil
	if !isEmpty && (!isArray || !strings.HasSuffix(list.Kind, "List")) {
		return []Object{list}, nil
	}
	var objects []Object
	for i, item := range items {
		body, ok := item.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("is a list whose item %d is not an object", i+1)
		}
		// The items of a typed list, such as a SecretList, may leave their type out.
		if body["kind"] == nil && body["apiVersion"] == nil {
			body["kind"] = strings.TrimSuffix(list.Kind, "List")
			body["apiVersion"] = list.APIVersion
		}
		found, err := expand(identify(body))
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	for i, object := range objects {
		if object.Text == "" {
			objects[i] = FromBody(object.Body)
		}
		objects[i].ListAnnotations = list.metadataEntries("annotations")
	}
	return objects, nil
}
