package manifest

import (
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/api/resource"
)

var plainQuantity = regexp.MustCompile(`^[+-]?[0-9.]{1,30}([eE][+-]?[0-9]{1,2}|[a-zA-Z]{0,2})$`)

// SameScalar reports whether two scalars have the same text, or are the same quantity, as 1Gi and 1024Mi are.
func SameScalar(first, second any) bool {
	a, b := fmt.Sprint(first), fmt.Sprint(second)
	if a == b {
		return true
	}
	// Parsing a long exponent takes very long, and no real quantity has one.
	if !plainQuantity.MatchString(a) || !plainQuantity.MatchString(b) {
		return false
	}
	one, oneErr := resource.ParseQuantity(a)
	other, otherErr := resource.ParseQuantity(b)
	return oneErr == nil && otherErr == nil && one.Equal(other)
}
