package drift

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// filledIn lists the strings and numbers of built-in kinds that the cluster sets when they
// are empty or 0. Enumerations are not listed: all of those have a default or need a value.
var filledIn = []string{
	"apiGroup", "apiVersion", "clusterIP", "failureThreshold", "healthCheckNodePort", "hostPort", "listKind",
	"nodeName", "nodePort", "path", "periodSeconds", "priorityClassName", "schedulerName", "serviceAccount",
	"serviceAccountName", "singular", "successThreshold", "targetPort", "terminationMessagePath",
	"timeoutSeconds", "volumeName",
}

// sameScalar reports whether live, which is nil if absent, is what the cluster makes of wanted.
func sameScalar(at place, wanted, live any) bool {
	switch {
	case wanted == live, isPlaceholder(at, wanted):
		return true
	case at.shape.goType == nil:
		return sameCustom(at, wanted, live)
	case at.shape.zeroIsUnset && reflect.ValueOf(wanted).IsZero() && (live == nil || hasDefault(at)):
		return true
	case at.shape.goType == quantityType:
		return sameQuantity(wanted, live)
	case at.shape.goType == bytesType:
		return sameBytes(wanted, live)
	}
	return false
}

// isPlaceholder recognises the empty certificate bundles that charts leave for a controller to fill.
func isPlaceholder(at place, wanted any) bool {
	return at.key == "caBundle" && (wanted == "" || wanted == "Cg==")
}

func hasDefault(at place) bool {
	isEnumeration := at.shape.kind() == reflect.String && at.shape.goType != reflect.TypeFor[string]()
	return isEnumeration || slices.Contains(filledIn, at.key)
}

var withUnit = regexp.MustCompile(`[0-9.](m|k|[MGTPE]|[KMGTPE]i)$`)

// sameCustom allows for an operator that reads a custom resource into its own types and writes it back.
// Versions such as "1.10" and "1.1" are equal as quantities,
// so a value counts as a quantity only if it has a unit or is in a field for one.
func sameCustom(at place, wanted, live any) bool {
	if live == nil {
		return reflect.ValueOf(wanted).IsZero()
	}
	a := fmt.Sprint(wanted)
	b := fmt.Sprint(live)
	isQuantity := at.parentKey == "requests" || at.parentKey == "limits" || withUnit.MatchString(a) || withUnit.MatchString(b)
	if isQuantity && sameQuantity(wanted, live) {
		return true
	}
	wantedTime, errWanted := time.ParseDuration(a)
	liveTime, errLive := time.ParseDuration(b)
	return errWanted == nil && errLive == nil && wantedTime == liveTime
}

// hugeExponent matches numbers that would take minutes to write out.
var hugeExponent = regexp.MustCompile(`[eE][+-]?\d{3}`)

func sameQuantity(wanted, live any) bool {
	if hugeExponent.MatchString(fmt.Sprint(wanted, " ", live)) {
		return false
	}
	a, errWanted := resource.ParseQuantity(fmt.Sprint(wanted))
	b, errLive := resource.ParseQuantity(fmt.Sprint(live))
	if errWanted != nil || errLive != nil {
		return false
	}
	if a.Cmp(b) == 0 {
		return true
	}
	// The server rounds resources up to a thousandth.
	a.RoundUp(resource.Milli)
	return a.Cmp(b) == 0
}

// sameBytes ignores the line breaks that base64 may have.
func sameBytes(wanted, live any) bool {
	a, okWanted := decode(wanted)
	b, okLive := decode(live)
	return okWanted && okLive && bytes.Equal(a, b)
}

func decode(value any) ([]byte, bool) {
	text, isString := value.(string)
	data, err := base64.StdEncoding.DecodeString(text)
	return data, isString && err == nil
}
