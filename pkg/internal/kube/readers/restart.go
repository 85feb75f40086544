package readers

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

const reloader = "reloader.stakater.com/"

// IsReloaded reports whether the workload asks Reloader to restart it when the source changes.
func IsReloaded(workload, source manifest.Object) bool {
	ofKind := strings.ToLower(source.Kind) + "." + reloader
	template := manifest.Object{Body: mapping(workload.Body, "spec", "template")}
	return source.Annotation(reloader+"ignore") != "true" && slices.ContainsFunc([]manifest.Object{workload, template},
		func(annotated manifest.Object) bool {
			isTrue := func(name string) bool { return annotated.Annotation(name) == "true" }
			return isTrue(reloader+"auto") || isTrue(ofKind+"auto") ||
				isTrue(reloader+"search") && source.Annotation(reloader+"match") == "true" ||
				names(annotated.Annotation(ofKind+"reload"), source.Name)
		})
}

// names reports whether one of a list of patterns, with commas between them, matches the whole name.
func names(patterns, name string) bool {
	return slices.ContainsFunc(strings.Split(patterns, ","), func(pattern string) bool {
		matched, _ := regexp.MatchString("^(?:"+strings.TrimSpace(pattern)+")$", name) // a bad pattern matches nothing
		return matched
	})
}

// HasPods is false for a workload that is scaled to zero.
func HasPods(workload manifest.Object) bool { return text(workload.Body, "spec", "replicas") != "0" }

// Rolls reports whether a new template has the workload replace its pods.
func Rolls(workload manifest.Object) bool {
	return text(workload.Body, "spec", "updateStrategy", "type") != "OnDelete" && text(workload.Body, "spec", "paused") != "true"
}
