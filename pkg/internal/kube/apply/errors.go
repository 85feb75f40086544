package apply

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// WriteError is the API server's no to a write.
type WriteError struct {
	Verb   string
	Object kube.Object
	Err    error
	// Immutable is set if the object is valid as wanted, yet cannot be changed into that.
	Immutable bool
	// Protected is set if it is Immutable, and deleting it in order to make it anew may destroy data.
	Protected bool
}

// echo matches a value that the server quotes back, which can be the whole object.
var echo = regexp.MustCompile(`(?s)Invalid value: (?:"(?:[^"\\]|\\.)*"|[\w.\[\]]*\{.*\}): `)

func (e *WriteError) Error() string {
	message := echo.ReplaceAllStringFunc(e.Err.Error(), func(quoted string) string {
		if len(quoted) > 200 || e.Object.Kind == "Secret" {
			return "Invalid value: "
		}
		return quoted
	})
	message = fmt.Sprintf("%s %s: %s", e.Verb, e.Object.Key(), message)
	switch {
	case e.Immutable && e.Protected:
		return message + "; this cannot be changed in place, and an object that may hold data is never replaced: undo the change, or replace the object yourself"
	case e.Immutable:
		return message + "; this cannot be changed in place: undo the change, or have the object replaced with updateStrategy: replaceIfForbidden"
	}
	return message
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

// Reinstallable reports whether err is nothing but refusals that a reinstall would get past.
func Reinstallable(err error) bool {
	return err != nil && !slices.ContainsFunc(Flatten(err), func(err error) bool {
		refused, ok := errors.AsType[*WriteError](err)
		return !ok || !refused.Immutable || refused.Protected
	})
}
