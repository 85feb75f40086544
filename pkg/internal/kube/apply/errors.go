package apply

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
)

// WriteError is a write to one object that has failed.
type WriteError struct {
	Verb   string
	Object kube.Object
	Err    error
	// Immutable is set if the object could be created as wanted, yet cannot be changed into that.
	Immutable bool
	// CreateErr is why an object whose update is invalid could not be created either.
	CreateErr error
	// Loss is what deleting an Immutable object would destroy.
	Loss change.Loss
	// Unannounced is set if an Immutable object stays only because the diff did not show its replacement.
	Unannounced bool
}

// quotedValue matches a value that the server quotes back, which can be the whole object.
var quotedValue = regexp.MustCompile(`(?s)Invalid value: (?:"(?:[^"\\]|\\.)*"|[\w.\[\]]*\{.*\}): `)

func (e *WriteError) withoutValues(err error) string {
	return quotedValue.ReplaceAllStringFunc(err.Error(), func(quoted string) string {
		if len(quoted) > 200 || e.Object.Kind == "Secret" {
			return "Invalid value: "
		}
		return quoted
	})
}

func (e *WriteError) Error() string {
	message := fmt.Sprintf("%s %s: %s", e.Verb, e.Object.Key(), e.withoutValues(e.Err))
	switch {
	case e.CreateErr != nil && !strings.Contains(message, e.withoutValues(e.CreateErr)):
		return message + "; a new object would be refused too: " + e.withoutValues(e.CreateErr)
	case e.Unannounced:
		return message + "; this cannot be changed in place, and is not replaced because the diff did not show that: run again with a new diff"
	case !e.Immutable:
		return message
	case e.Loss.Possible():
		return message + "; this cannot be changed in place, and an object that may hold data is never replaced: " + change.ImmutableHint(true)
	}
	return message + "; this cannot be changed in place: " + change.ImmutableHint(false)
}

func (e *WriteError) Unwrap() error { return e.Err }

// Fields lists the fields that the server's refusal names.
func (e *WriteError) Fields() (fields []string) {
	if status, ok := errors.AsType[*apierrors.StatusError](e.Err); ok && status.ErrStatus.Details != nil {
		for _, cause := range status.ErrStatus.Details.Causes {
			if cause.Field != "" && cause.Field != "<nil>" && !slices.Contains(fields, cause.Field) {
				fields = append(fields, cause.Field)
			}
		}
	}
	return fields
}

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
