package planfile

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/source/charts"
)

// fill gives every field that a value has, however deep, a value that is not zero.
func fill(t *testing.T, value reflect.Value, random *rand.Rand) {
	t.Helper()
	switch kind := value.Kind(); {
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.Unix(1+random.Int64N(1<<31), 0).UTC()))
	case kind == reflect.Interface && value.NumMethod() == 0:
		value.Set(reflect.ValueOf([]any{random.Int64(), float64(random.IntN(9)), "text", nil}))
	case kind == reflect.String:
		value.SetString(strconv.Itoa(random.Int()))
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(1 + random.Int64N(100))
	case value.CanUint():
		value.SetUint(1 + random.Uint64N(100))
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		if !isHelms(value.Type().Elem()) {
			fill(t, value.Elem(), random)
		}
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(t, value.Index(0), random)
	case kind == reflect.Map:
		key, item := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		fill(t, key, random)
		fill(t, item, random)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, item)
	case kind == reflect.Struct:
		fillFields(t, value, random)
	default:
		t.Fatalf("a plan holds a %s, which is not plain data", value.Type())
	}
}

func fillFields(t *testing.T, value reflect.Value, random *rand.Rand) {
	t.Helper()
	for field, inner := range value.Fields() {
		if field.IsExported() {
			fill(t, inner, random)
		} else if value.Type() != reflect.TypeFor[charts.Chart]() { // a source's chart remembers that it was parsed
			t.Fatalf("a plan holds the hidden field %s of %s", field.Name, value.Type())
		}
	}
}

// isHelms reports whether the type is one of Helm's release record, which is stored as Helm stores it.
func isHelms(of reflect.Type) bool { return strings.HasPrefix(of.PkgPath(), "helm.sh/") }

// A field that is missing here needs a twin of the same name in stored_plan.go or stored_release.go.
func TestEveryFieldSurvivesASavedPlan(t *testing.T) {
	for seed := range uint64(5) {
		var file File
		fill(t, reflect.ValueOf(&file).Elem(), rand.New(rand.NewPCG(seed, 0)))
		stored, err := toV2(file)
		var text bytes.Buffer
		if err != nil || encode(&text, stored, nil) != nil {
			t.Fatal(err)
		}
		var read fileV2
		if err := json.Unmarshal(text.Bytes(), &read); err != nil {
			t.Fatal(err)
		}
		got, err := read.open()
		if err != nil {
			t.Fatal(err)
		}
		if difference := cmp.Diff(&file, got, cmp.Exporter(func(reflect.Type) bool { return true })); difference != "" {
			t.Fatalf("seed %d (-saved +read):\n%s", seed, difference)
		}
	}
}

func TestNoInternalTypeIsStored(t *testing.T) {
	own := reflect.TypeFor[fileV2]().PkgPath()
	var visit func(of reflect.Type)
	visit = func(of reflect.Type) {
		if of.PkgPath() != own && strings.Contains(of.PkgPath(), ".") {
			t.Errorf("a saved plan stores %s, which a change elsewhere could alter", of)
			return
		}
		switch of.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(of.Elem())
		case reflect.Struct:
			for field := range of.Fields() {
				if field.IsExported() {
					visit(field.Type)
				}
			}
		}
	}
	visit(reflect.TypeFor[fileV2]())
}
