package drift

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// shape is what the API's Go types say about a value. The server decodes an object
// into those types, so they tell what it drops and rewrites. The zero shape stands for an unknown type.
type shape struct {
	goType reflect.Type
	// unknown is set for a field that its type does not have.
	unknown bool
	// zeroIsUnset is set where the server cannot tell a zero value from none.
	zeroIsUnset bool
	// merged is set for a list that several writers share, and mergeKey tells its items apart.
	merged   bool
	mergeKey string
}

var (
	quantityType    = reflect.TypeFor[resource.Quantity]()
	bytesType       = reflect.TypeFor[[]byte]()
	unmarshalerType = reflect.TypeFor[json.Unmarshaler]()
)

// customResource is all that is known of a kind that is not built in.
type customResource struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
}

func shapeOf(object manifest.Object) shape {
	if goType := object.BuiltInType(); goType != nil {
		return shape{goType: goType}
	}
	return shape{goType: reflect.TypeFor[customResource]()}
}

func shapeOfType(goType reflect.Type) shape {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	return shape{goType: goType}
}

func (s shape) kind() reflect.Kind {
	if s.goType == nil {
		return reflect.Invalid
	}
	return s.goType.Kind()
}

func (s shape) element() shape {
	if s.kind() != reflect.Slice && s.kind() != reflect.Map {
		return shape{}
	}
	return shapeOfType(s.goType.Elem())
}

func (s shape) field(key string) shape {
	if s.kind() != reflect.Struct {
		return s.element()
	}
	known := fieldsOf(s.goType)
	if field, ok := known[key]; ok {
		return field
	}
	return shape{unknown: len(known) > 0 && s.goType != reflect.TypeFor[customResource]()}
}

// structFields caches fieldsOf by type.
var structFields sync.Map

// fieldsOf returns a struct's fields by their JSON names, or none if it has a JSON form of its own.
func fieldsOf(goType reflect.Type) map[string]shape {
	cached, _ := structFields.Load(goType)
	if known, ok := cached.(map[string]shape); ok {
		return known
	}
	known := map[string]shape{}
	if !reflect.PointerTo(goType).Implements(unmarshalerType) {
		addFields(known, goType)
	}
	structFields.Store(goType, known)
	return known
}

func addFields(known map[string]shape, goType reflect.Type) {
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		s := shapeOfType(field.Type)
		if name == "" && field.Anonymous {
			addFields(known, s.goType)
			continue
		}
		s.zeroIsUnset = field.Type.Kind() != reflect.Pointer
		s.merged = strings.Contains(field.Tag.Get("patchStrategy"), "merge")
		s.mergeKey = field.Tag.Get("patchMergeKey")
		known[name] = s
	}
}
