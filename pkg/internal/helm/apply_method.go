package helm

import (
	"errors"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// AppliesServerSide reports whether the next revision of a release is applied server-side.
func AppliesServerSide(options spec.Options, found storage.Summary) (bool, error) {
	switch {
	case options.ServerSide == spec.ServerSideOn && options.Force:
		return false, errors.New("force: true replaces objects, which server-side apply cannot do; drop it or serverSide: true. " +
			"To overwrite the fields of other managers, use forceConflicts: true")
	case options.ServerSide != spec.ServerSideAuto || options.Force:
		return options.ServerSide == spec.ServerSideOn, nil
	}
	return found.ServerSide || found.Status.Gone() && options.Helm4, nil
}

// RefusesConflicts reports whether a server-side apply fails where another field manager has set another value.
func RefusesConflicts(options spec.Options) bool {
	return !options.ForceConflicts && (options.Helm4 || options.ServerSide == spec.ServerSideOn)
}
