package planfile

import (
	"encoding/json"
	"errors"
	"reflect"
)

// convert copies between a plan's types and the stored ones, in either direction. It pairs fields by their names,
// so a field that one side lacks is left out; a test holds that every field of a plan has its stored twin.
func convert(to, from any) error {
	return convertValue(reflect.ValueOf(to).Elem(), reflect.ValueOf(from))
}

var rawJSON = reflect.TypeFor[json.RawMessage]()

func convertValue(to, from reflect.Value) error {
	switch {
	case from.IsZero():
		return nil
	case to.Type() == rawJSON && from.Type() != rawJSON:
		raw, err := json.Marshal(from.Interface())
		to.SetBytes(raw)
		return err
	case from.Type() == rawJSON && to.Type() != rawJSON:
		return json.Unmarshal(from.Bytes(), to.Addr().Interface())
	case from.Type().ConvertibleTo(to.Type()):
		to.Set(from.Convert(to.Type()))
		return nil
	}
	switch to.Kind() {
	case reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return convertValue(to.Elem(), from.Elem())
	case reflect.Slice:
		return convertSlice(to, from)
	case reflect.Map:
		return convertMap(to, from)
	default:
		return convertStruct(to, from)
	}
}

func convertSlice(to, from reflect.Value) error {
	to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
	var errs []error
	for i := range from.Len() {
		errs = append(errs, convertValue(to.Index(i), from.Index(i)))
	}
	return errors.Join(errs...)
}

func convertMap(to, from reflect.Value) error {
	to.Set(reflect.MakeMap(to.Type()))
	var errs []error
	for key, value := range from.Seq2() {
		converted := reflect.New(to.Type().Elem()).Elem()
		errs = append(errs, convertValue(converted, value))
		to.SetMapIndex(key.Convert(to.Type().Key()), converted)
	}
	return errors.Join(errs...)
}

func convertStruct(to, from reflect.Value) error {
	var errs []error
	for i := range to.NumField() {
		field := to.Type().Field(i)
		if twin := from.FieldByName(field.Name); twin.IsValid() && field.IsExported() {
			errs = append(errs, convertValue(to.Field(i), twin))
		}
	}
	return errors.Join(errs...)
}
