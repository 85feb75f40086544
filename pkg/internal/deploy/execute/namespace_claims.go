package execute

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/kube"
)

// claimPrefixes gives the names, up to the pod's number, of the claims that an uninstall's StatefulSets leave in its namespace.
func claimPrefixes(step plan.Step) []string {
	var prefixes []string
	for _, c := range step.Changes {
		if c.Key.Kind != "StatefulSet" || c.Before == nil || c.Key.Namespace != step.ID.Namespace {
			continue
		}
		field, _, _ := unstructured.NestedFieldNoCopy(c.Before.Body, "spec", "volumeClaimTemplates")
		templates, _ := field.([]any)
		for _, template := range templates {
			body, _ := template.(map[string]any)
			if name, _, _ := unstructured.NestedString(body, "metadata", "name"); name != "" {
				prefixes = append(prefixes, name+"-"+c.Key.Name+"-")
			}
		}
	}
	return prefixes
}

// withoutClaims drops the claims that have one of the prefixes, unless their resource policy is keep.
func withoutClaims(contents []kube.Content, prefixes []string) []kube.Content {
	return slices.DeleteFunc(contents, func(content kube.Content) bool {
		cut := strings.LastIndex(content.Name, "-") + 1
		_, err := strconv.Atoi(content.Name[cut:])
		return content.Resource.Kind == "PersistentVolumeClaim" && err == nil && slices.Contains(prefixes, content.Name[:cut]) &&
			!asObject("", "", content.ObjectMeta).Kept()
	})
}
