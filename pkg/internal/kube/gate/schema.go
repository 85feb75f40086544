package gate

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// fieldSchema is one node of a CRD's OpenAPI schema. It stays undecoded, because a CRD can take megabytes.
type fieldSchema map[string]any

func (s fieldSchema) child(name string) fieldSchema {
	child, _ := s[name].(map[string]any)
	return child
}

// field gives the schema of an object's field, or nil if it has none.
func (s fieldSchema) field(name string) fieldSchema {
	if declared := s.child("properties").child(name); declared != nil {
		return declared
	}
	return s.child("additionalProperties")
}

func (s fieldSchema) keepsUnknownFields() bool {
	return s["x-kubernetes-preserve-unknown-fields"] == true || s["additionalProperties"] == true
}

// narrows reports whether some field that is stored under before would be dropped under after.
func narrows(before, after fieldSchema) bool {
	if before == nil {
		return false
	}
	narrowsTo := func(was, now fieldSchema) bool {
		return was != nil && (now == nil && !after.keepsUnknownFields() || now != nil && narrows(was, now))
	}
	for name := range before.child("properties") {
		if narrowsTo(before.field(name), after.field(name)) {
			return true
		}
	}
	if before.keepsUnknownFields() || before.child("additionalProperties") != nil {
		// What was stored freely is cut down to a schema that is declared for it now.
		for name := range after.child("properties") {
			if before.child("properties").child(name) == nil {
				return true
			}
		}
	}
	return before.keepsUnknownFields() && !after.keepsUnknownFields() ||
		narrowsTo(before.child("additionalProperties"), after.child("additionalProperties")) ||
		narrowsTo(before.child("items"), after.child("items"))
}

// erased lists the fields below path that the value has and that after would drop, but for those that only repeat a default.
func erased(value any, before, after fieldSchema, path string) (paths []string) {
	switch value := value.(type) {
	case []any:
		if after.child("items") == nil {
			return nil
		}
		for i, item := range value {
			paths = append(paths, erased(item, before.child("items"), after.child("items"), fmt.Sprintf("%s[%d]", path, i))...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			switch now := after.field(name); {
			case after["x-kubernetes-embedded-resource"] == true && isEnvelope(name):
			case now != nil:
				paths = append(paths, erased(value[name], before.field(name), now, path+"."+name)...)
			case !after.keepsUnknownFields() && !isDefault(value[name], before.field(name)):
				paths = append(paths, path+"."+name)
			}
		}
	}
	return paths
}

// isEnvelope reports whether the server keeps a resource's field of this name whatever the schema says.
func isEnvelope(name string) bool {
	return name == "apiVersion" || name == "kind" || name == "metadata"
}

// isDefault reports whether the value holds nothing but what the server fills in.
func isDefault(value any, schema fieldSchema) bool {
	fields, isObject := value.(map[string]any)
	if !isObject {
		return manifest.IsBlank(value) || reflect.DeepEqual(value, schema["default"])
	}
	for name, inner := range fields {
		if !isDefault(inner, schema.field(name)) {
			return reflect.DeepEqual(value, schema["default"])
		}
	}
	return true
}

// erasedFromResource is erased for a whole custom resource. Its status is left out, since the operator writes that again.
func erasedFromResource(body map[string]any, before, after fieldSchema) []string {
	content := maps.Clone(body)
	maps.DeleteFunc(content, func(name string, _ any) bool { return isEnvelope(name) || name == "status" })
	paths := erased(content, before, after, "")
	for i, path := range paths {
		paths[i] = path[len("."):]
	}
	return paths
}
