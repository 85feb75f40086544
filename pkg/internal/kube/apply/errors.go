package apply

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
)

// WriteError is a write to one object that has failed.
type WriteError struct {
	Verb   string
	Object kube.Object
	Err    error
	// Immutable is set if the object is valid as wanted, yet cannot be changed into that.
	Immutable bool
	// Loss is what deleting an Immutable object would destroy.
	Loss change.Loss
}

// quotedValue matches a value that the server quotes back, which can be the whole object.
var quotedValue = regexp.MustCompile(`(?s)Invalid value: (?:"(?:[^"\\]|\\.)*"|[\w.\[\]]*\{.*\}): `)

func (e *WriteError) Error() string {
	message := quotedValue.ReplaceAllStringFunc(e.Err.Error(), func(quoted string) string {
		if len(quoted) > 200 || e.Object.Kind == "Secret" {
			return "Invalid value: "
		}
		return quoted
	})
	message = fmt.Sprintf("%s %s: %s", e.Verb, e.Object.Key(), message)
	switch {
	case !e.Immutable:
		return message
	case e.Loss.Possible():
		return message + "; this cannot be changed in place, and an object that may hold data is never replaced: " + change.ImmutableHint(true)
	}
	return message + "; this cannot be changed in place: " + change.ImmutableHint(false)
}

func (e *WriteError) Unwrap() error { return e.Err }

// Flatten lists the errors that errors.Join has joined.
func Flatten(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return slices.DeleteFunc([]error{err}, func(err error) bool { return err == nil })
	}
	var all []error
	for _, inner := range joined.Unwrap() {
		all = append(all, Flatten(inner)...)
	}
	return all
}
