package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// ClaimsIn lists the PersistentVolumeClaims of a namespace that are not being deleted.
func (g *Gate) ClaimsIn(ctx context.Context, namespace string) ([]manifest.Key, error) {
	claims := g.Cluster.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims"))
	list, err := claims.Namespace(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var keys []manifest.Key
	for _, item := range list.Items {
		if item.DeletionTimestamp == nil {
			keys = append(keys, manifest.Key{Kind: "PersistentVolumeClaim", Namespace: namespace, Name: item.Name})
		}
	}
	return keys, nil
}

// Removal is a set of objects that leave a release.
type Removal struct {
	Objects []manifest.Object
	// Destroys reports whether one of them is deleted with its data.
	Destroys func(manifest.Key) bool
}

// NeededSecrets finds the Secrets of a removal without which data that stays could not be opened: those that a workload names
// if one of its PersistentVolumeClaims outlives it. It gives the warning for each, and sends no request if there is no such Secret.
func (g *Gate) NeededSecrets(ctx context.Context, removal Removal) map[manifest.Key]string {
	leaves := map[manifest.Key]bool{}
	for _, object := range removal.Objects {
		leaves[object.Key()] = true
	}
	needed := map[manifest.Key]string{}
	for _, object := range removal.Objects {
		found := workloadOf(object)
		secrets := slices.DeleteFunc(found.secrets, func(key manifest.Key) bool { return !leaves[key] })
		if len(secrets) == 0 || len(found.claims) == 0 && !found.hasClaimTemplates {
			continue
		}
		claims, err := g.ClaimsIn(ctx, object.Namespace)
		outlives := func(claim manifest.Key) bool {
			if isClaimOf(object, claim.Name) {
				return retention(object, "whenDeleted") != "Delete" || !removal.Destroys(object.Key())
			}
			return slices.Contains(found.claims, claim) && (!leaves[claim] || !removal.Destroys(claim))
		}
		if err == nil && !slices.ContainsFunc(claims, outlives) {
			continue
		}
		for _, key := range secrets {
			needed[key] = fmt.Sprintf("%s stays, since the data that %s leaves behind may need it; --allow-data-loss would delete it",
				key, object.Key())
		}
	}
	return needed
}

// workload is what the pods of an object use.
type workload struct {
	secrets, claims   []manifest.Key
	hasClaimTemplates bool
}

// workloadOf is empty for an object without pods, and for a Job, which only visits the data of others.
func workloadOf(object manifest.Object) (found workload) {
	path := []string{"spec", "template", "spec"}
	switch object.Kind {
	case "Job":
		return found
	case "Pod":
		path = []string{"spec"}
	}
	templates, _, _ := unstructured.NestedFieldNoCopy(object.Body, "spec", "volumeClaimTemplates")
	found.hasClaimTemplates = !manifest.IsBlank(templates)
	pod, _, _ := unstructured.NestedFieldNoCopy(object.Body, path...)
	eachText(pod, "", func(path, text string) {
		ends := func(ending string) bool { return strings.HasSuffix(path, ending) }
		switch {
		case slices.ContainsFunc([]string{".secretKeyRef.name", ".secretRef.name", ".secret.secretName", ".secret.name"}, ends):
			found.secrets = append(found.secrets, manifest.Key{Kind: "Secret", Namespace: object.Namespace, Name: text})
		case ends(".persistentVolumeClaim.claimName"):
			found.claims = append(found.claims, manifest.Key{Kind: "PersistentVolumeClaim", Namespace: object.Namespace, Name: text})
		}
	})
	return found
}

// eachText visits the strings of a tree. Their paths have no indexes.
func eachText(value any, path string, visit func(path, text string)) {
	switch value := value.(type) {
	case string:
		visit(path, value)
	case []any:
		for _, item := range value {
			eachText(item, path, visit)
		}
	case map[string]any:
		for name, inner := range value {
			eachText(inner, path+"."+name, visit)
		}
	}
}
