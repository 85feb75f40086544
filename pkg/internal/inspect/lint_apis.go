package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/kube/lifecycle"
)

// lintAPIs adds what the request's version of Kubernetes would make of the chart's objects, hooks included.
func (in *Inspector) lintAPIs(ctx context.Context, request render.Request, strict bool, result lintResult) lintResult {
	kubernetes, err := version.ParseGeneric(request.Options.KubeVersion)
	if err != nil {
		return result // Helm's linter has said so
	}
	objects, err := in.renderObjects(ctx, request)
	if err != nil && result.passed {
		return lintResult{messages: append(result.messages, "[ERROR] "+err.Error())}
	}
	minor := int(kubernetes.Minor())
	for _, object := range objects {
		api := lifecycle.At(object.APIVersion, object.Kind, minor)
		if !api.IsDeprecated(minor) && !api.IsRemoved(minor) {
			continue
		}
		// Helm's linter warns of some of these too, without the object's name.
		result.messages = slices.DeleteFunc(result.messages, func(message string) bool {
			return strings.Contains(message, object.APIVersion+" "+object.Kind+" is deprecated")
		})
		advice := "nothing takes its place"
		if api.Replacement != "" {
			advice = "use " + api.Replacement
		}
		level, fate := "WARNING", fmt.Sprintf("has deprecated since 1.%d", api.Deprecated)
		if api.IsRemoved(minor) {
			level, fate = "ERROR", fmt.Sprintf("has not served since 1.%d", api.Removed)
		}
		result.passed = result.passed && !strict && !api.IsRemoved(minor)
		result.messages = append(result.messages,
			fmt.Sprintf("[%s] %s: %s has the API %s, which Kubernetes %s; %s", level, object.Source, object.Key(), object.APIVersion, fate, advice))
	}
	return result
}
