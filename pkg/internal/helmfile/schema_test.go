package helmfile

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

const (
	schemaPath    = "../../../docs/helmfile.schema.json"
	referencePath = "../../../docs/format.md"
)

type object = map[string]any

// sections names the headings of the reference under which each type's keys are described.
var sections = map[string][]string{
	"document":           {"Top level"},
	"release":            {"Releases", "Settings"},
	"defaults":           {"helmDefaults", "Settings"},
	"environment":        {"Environments"},
	"subHelmfile":        {"Sub-helmfiles"},
	"repository":         {"Repositories"},
	"hook":               {"Hooks"},
	"kubectlApply":       {"Hooks"},
	"setItem":            {"Set items"},
	"inheritance":        {"Templates and inheritance"},
	"dependency":         {"Dependencies"},
	"waitRule":           {"Wait rules"},
	"trackResource":      {"Tracked resources"},
	"namespaceMetadata":  {"Namespace metadata"},
	"driftRule":          {"Drift rules"},
	"missingFilesConfig": {"Missing files"},
}

// schemaWriter derives the JSON Schema from the format's types, and its descriptions from the reference.
type schemaWriter struct {
	t           *testing.T
	described   map[[2]string]string
	definitions object
}

func readReference(t *testing.T) map[[2]string]string {
	t.Helper()
	text, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	described := map[[2]string]string{}
	section := ""
	keyName := regexp.MustCompile("`(\\w+)`")
	link := regexp.MustCompile(`\[([^]]+)\]\([^)]+\)`)
	for line := range strings.Lines(string(text)) {
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			section = strings.TrimSpace(heading)
		} else if strings.HasPrefix(line, "| `") {
			cells := strings.Split(strings.Trim(line, "| \n"), " | ")
			for _, match := range keyName.FindAllStringSubmatch(cells[0], -1) {
				described[[2]string{section, match[1]}] = link.ReplaceAllString(cells[len(cells)-1], "$1")
			}
		}
	}
	return described
}

func (w *schemaWriter) of(t reflect.Type, choices string) object {
	// YAML leaves a key null if nothing follows it, and any scalar is read as text where text is wanted.
	kinds := func(names ...string) object { return object{"type": append(names, "null")} }
	switch {
	case t == reflect.TypeFor[entry]():
		return kinds("string", "object")
	case strings.HasPrefix(choices, "true,false,"):
		return object{"anyOf": []any{kinds("boolean"), object{"enum": strings.Split(choices, ",")}}}
	case choices != "" && t.Kind() == reflect.String:
		return object{"enum": strings.Split(choices, ",")}
	case t == reflect.TypeFor[word](), t.Kind() == reflect.String:
		return kinds("string", "number", "boolean")
	}
	switch t.Kind() {
	case reflect.Pointer:
		return w.of(t.Elem(), choices)
	case reflect.Bool:
		return kinds("boolean")
	case reflect.Int:
		return object{"type": []string{"integer", "null"}, "minimum": 0}
	case reflect.Map:
		return object{"type": []string{"object", "null"}, "additionalProperties": w.of(t.Elem(), "")}
	case reflect.Slice:
		list := object{"type": []string{"array", "null"}, "items": w.of(t.Elem(), choices)}
		if t.Implements(reflect.TypeFor[interface{ takesOne() }]()) {
			return object{"anyOf": []any{list, list["items"]}}
		}
		return list
	case reflect.Struct:
		w.definitions[t.Name()] = w.ofStruct(t)
		return object{"allOf": []any{object{"$ref": "#/definitions/" + t.Name()}}}
	default:
		return object{}
	}
}

func (w *schemaWriter) ofStruct(t reflect.Type) object {
	properties := object{}
	for name, k := range keysOf(t) {
		property := w.of(k.field.Type, k.field.Tag.Get("enum"))
		for _, section := range append(sections[t.Name()], "Missing files") {
			if text := w.described[[2]string{section, name}]; text != "" && property["description"] == nil {
				property["description"] = text
			}
		}
		if reason := noEffectReasons[k.field.Tag.Get("noeffect")]; reason != "" && w.described[[2]string{"Keys without effect", name}] != "" {
			property["description"] = "Has no effect: " + reason + "."
		}
		if property["description"] == nil {
			w.t.Errorf("%s does not describe the key %s under %v", referencePath, name, sections[t.Name()])
		}
		properties[name] = property
	}
	kinds := []string{"object", "null"}
	if t == reflect.TypeFor[subHelmfile]() {
		kinds = append(kinds, "string")
	}
	return object{"type": kinds, "properties": properties, "additionalProperties": false}
}

func TestSchemaIsCurrent(t *testing.T) {
	w := &schemaWriter{t: t, described: readReference(t), definitions: object{}}
	schema := w.ofStruct(reflect.TypeFor[document]())
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	schema["title"] = "helmright release file"
	schema["definitions"] = w.definitions
	want, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(regexp.MustCompile(`\[(\s+"[^"\n]*",?)+\s+\]`).ReplaceAllFunc(want, func(list []byte) []byte {
		return bytes.Join(bytes.Fields(list), nil)
	}), '\n')
	if os.Getenv("UPDATE") == "1" {
		if err := os.WriteFile(schemaPath, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(schemaPath); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is stale; run `make docs` (%v)", schemaPath, err)
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	for _, place := range keyPlaces {
		for _, sample := range splitSamples(place.samples) {
			if err := validate(strings.Replace(place.file, "%s", sample, 1)); err != nil {
				t.Errorf("%s: %v", sample, err)
			}
		}
	}
	for _, bad := range []string{
		"relases: []", "releases: [{wait: soon}]", "helmDefaults: {updateStrategy: all}", "releases: [{timeout: 5m}]",
	} {
		if _, err := newProject(t, files{"helmfile.yaml": bad}).try(t, Request{}); err == nil || validate(bad) == nil {
			t.Errorf("%s: the loader says %v, and the schema %v", bad, err, validate(bad))
		}
	}
}
