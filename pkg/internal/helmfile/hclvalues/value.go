package hclvalues

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// What the files of one list may come to. Values that each repeat the last would otherwise double without end.
const (
	maxValues = 1_000_000
	maxBytes  = 64 << 20
)

var errTooDeep = fmt.Errorf("nested past the limit of %d levels", maxDepth)

type budget struct{ values, bytes int }

// spend counts a value against the limits, and checks that toGo can convert it.
func (b *budget) spend(marked cty.Value, depth int) error {
	value, _ := marked.Unmark()
	b.values++
	switch {
	case b.values > maxValues || b.bytes > maxBytes:
		return errors.New("the values grow past the limit of a million values or 64 MiB; repeat less")
	case depth > maxDepth:
		return errTooDeep
	case !value.IsKnown():
		return errors.New("its value cannot be worked out; look for a null that is given to a function")
	case value.IsNull():
	case value.Type() == cty.String:
		b.bytes += len(value.AsString())
	case value.Type() == cty.Number && math.IsInf(toFloat(value), 0):
		return errors.New("the number is infinite or too large")
	case value.CanIterateElements():
		for _, item := range value.Elements() {
			if err := b.spend(item, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func isTable(value cty.Value) bool {
	return !value.IsNull() && (value.Type().IsObjectType() || value.Type().IsMapType())
}

// merge lays a later definition over an earlier one: maps merge, null changes nothing, and all else replaces.
func merge(lower, upper cty.Value) cty.Value {
	if upper.IsNull() {
		return lower
	}
	if !isTable(lower) || !isTable(upper) {
		return upper
	}
	merged := entries(lower)
	for key, value := range entries(upper) {
		if earlier, ok := merged[key]; ok {
			value = merge(earlier, value)
		}
		merged[key] = value
	}
	return cty.ObjectVal(merged)
}

// entries hands the marks of a table down to its values.
func entries(table cty.Value) map[string]cty.Value {
	table, marks := table.Unmark()
	all := map[string]cty.Value{}
	maps.Copy(all, table.AsValueMap())
	for key, value := range all {
		all[key] = value.WithMarks(marks)
	}
	return all
}

// markLeaves leaves maps and lists unmarked, so that plain values which are merged into them stay plain.
func markLeaves(value cty.Value) cty.Value {
	marked, _ := cty.Transform(value, func(_ cty.Path, item cty.Value) (cty.Value, error) {
		if item.Type().IsPrimitiveType() {
			return item.Mark(secretMark{}), nil
		}
		return item, nil
	})
	return marked
}

func toFloat(number cty.Value) float64 {
	float, _ := number.AsBigFloat().Float64()
	return float
}

func toGo(marked cty.Value, secret bool, mask func(string)) any {
	value, marks := marked.Unmark()
	secret = secret || len(marks) > 0
	switch {
	case value.IsNull():
		return nil
	case value.Type() == cty.Bool:
		return value.True()
	case value.Type() == cty.String:
		if secret {
			mask(value.AsString())
		}
		return value.AsString()
	case value.Type() == cty.Number:
		number := toFloat(value)
		if secret {
			// Templates print a large number with an exponent.
			mask(strconv.FormatFloat(number, 'f', -1, 64))
			mask(fmt.Sprint(number))
		}
		return number
	case isTable(value):
		table := map[string]any{}
		for key, item := range value.AsValueMap() {
			table[key] = toGo(item, secret, mask)
		}
		return table
	}
	list := []any{}
	for _, item := range value.Elements() {
		list = append(list, toGo(item, secret, mask))
	}
	return list
}
