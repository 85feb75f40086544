package helm

import (
	"slices"

	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// MayBePatched reports whether a hook's object may be protected, and so be patched where Helm would delete it and make it again.
func MayBePatched(hook *release.Hook) bool {
	objects, _ := manifest.Parse(hook.Manifest) // one that cannot be parsed fails when it is run
	return slices.ContainsFunc(objects, func(object manifest.Object) bool {
		return !RunsPods(object.Kind) && object.Kind != "PersistentVolumeClaim" &&
			(object.Protected() || object.Kind == "StatefulSet" || kube.Object{Object: object}.IsCustom())
	})
}
