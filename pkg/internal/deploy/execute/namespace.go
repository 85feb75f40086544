package execute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// cleanNamespaces serves cleanupNamespace, once every release of the run has had its turn.
func (r *Runner) cleanNamespaces(ctx context.Context, p *plan.Plan, outcomes []*Outcome) {
	gone := map[*spec.Release]bool{}
	leavers := map[spec.ID][]string{}
	askers := map[spec.ID]*Outcome{}
	for _, outcome := range outcomes {
		step := outcome.Step
		removed := r.Planner.Policy.Removes(step) && (outcome.Result == report.Succeeded || outcome.Result == report.Unchanged)
		if !outcome.After.Status.Gone() || !removed && !outcome.undone || r.Planner.Policy.PurgeRecords {
			continue
		}
		gone[step.Release] = true
		leavers[step.ID.Place()] = append(leavers[step.ID.Place()], step.ID.Name)
		if step.Release.Options.CleanupNamespace {
			askers[step.ID.Place()] = outcome
		}
	}
	var cleanups sync.WaitGroup
	for place, outcome := range askers {
		cleanups.Go(func() {
			t, err := r.newTurn(outcome)
			if err == nil {
				defer r.Progress.Done(outcome.Step.Name)
				err = t.cleanNamespace(ctx, r.stillWanted(p.State, place, gone), leavers[place])
			}
			if err != nil {
				r.fail(outcome, errors.Join(outcome.Err, fmt.Errorf("clean up namespace %s: %w", place.Namespace, err)))
			}
		})
	}
	cleanups.Wait()
}

// stillWanted finds a release that the files want in a namespace, or nil.
func (r *Runner) stillWanted(state *spec.State, place spec.ID, gone map[*spec.Release]bool) *spec.Release {
	for _, release := range state.Releases {
		if !release.Enabled || !release.Installed || gone[release] {
			continue
		}
		if client, err := r.Clients(release.Context); err == nil && client.Resolve(release.ID).Place() == place {
			return release
		}
	}
	return nil
}

func (t *turn) cleanNamespace(ctx context.Context, wanted *spec.Release, leavers []string) error {
	c, name := t.client.Cluster, t.Step.ID.Namespace
	namespace, err := c.Client.CoreV1().Namespaces().Get(t.lasting, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	var keeper string
	if err == nil {
		keeper, err = t.keeperOf(namespace, wanted, leavers)
	}
	if apierrors.IsForbidden(err) {
		keeper, err = "what it holds cannot be seen: "+err.Error(), nil
	}
	if err != nil {
		return err
	}
	if keeper != "" {
		t.log.Warn(fmt.Sprintf("kept namespace %s: %s", name, keeper))
		return nil
	}
	if namespace.DeletionTimestamp == nil {
		err := c.Client.CoreV1().Namespaces().Delete(t.lasting, name, *metav1.NewPreconditionDeleteOptions(string(namespace.UID)))
		if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
			return err
		}
	}
	t.activity("deleting namespace " + name)
	timeout := min(t.Step.Release.Options.Timeout, t.Step.Release.Options.DeleteTimeout)
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	target := wait.Target{Resource: corev1.SchemeGroupVersion.WithResource("namespaces"), Kind: "Namespace", Name: name}
	if (wait.Waiter{Client: c.Client, Dynamic: c.Dynamic}).Gone(waiting, []wait.Target{target}) != nil {
		t.log.Warn(fmt.Sprintf("namespace %s is being deleted, and has not gone yet", name))
	}
	return nil
}

// keeperOf says why a namespace has to stay, or gives "".
func (t *turn) keeperOf(namespace *corev1.Namespace, wanted *spec.Release, leavers []string) (string, error) {
	switch name := namespace.Name; {
	case name == metav1.NamespaceDefault || strings.HasPrefix(name, "kube-"):
		return "it is one of Kubernetes' own", nil
	case namespace.Labels[kube.CreatedLabel] == "":
		return "helmright did not create it", nil
	case namespace.DeletionTimestamp != nil:
		return "", nil
	case asObject("", "", namespace.ObjectMeta).Protected():
		return "its resource policy is keep", nil
	case wanted != nil:
		return fmt.Sprintf("the file wants release %s there", wanted.Name), nil
	}
	apis, err := t.client.APIsSince(t.lasting, time.Now())
	if err != nil {
		return "", err
	}
	contents, err := t.client.Cluster.Contents(t.lasting, apis, namespace.Name)
	if err != nil {
		return "", err
	}
	foreign := foreignContents(apis, contents, leavers)
	if len(foreign) == 0 {
		return "", nil
	}
	slices.Sort(foreign)
	if len(foreign) > 5 {
		foreign = append(foreign[:5], fmt.Sprintf("and %d more", len(foreign)-5))
	}
	return "it holds " + strings.Join(foreign, ", "), nil
}

func asObject(apiVersion, kind string, metadata metav1.ObjectMeta) manifest.Object {
	annotations := make(map[string]any, len(metadata.Annotations))
	for name, value := range metadata.Annotations {
		annotations[name] = value
	}
	return manifest.Object{APIVersion: apiVersion, Kind: kind, Body: map[string]any{"metadata": map[string]any{"annotations": annotations}}}
}

// foreignContents names what is neither one of Kubernetes' defaults nor an unprotected leftover of the leavers.
func foreignContents(apis *kube.APIs, contents []kube.Content, leavers []string) []string {
	present := map[types.UID]bool{}
	for _, content := range contents {
		present[content.UID] = true
	}
	// What has an owner in the namespace shares its fate: that owner is judged, or has gone already.
	ownedElsewhere := func(owner metav1.OwnerReference) bool {
		resource, served := apis.Resource(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind))
		return !present[owner.UID] && (!served || !resource.Namespaced)
	}
	var foreign []string
	for _, content := range contents {
		kind := content.Resource.Kind
		protected := asObject(content.Resource.GroupVersion().String(), kind, content.ObjectMeta).Protected()
		dependent := len(content.OwnerReferences) > 0 && !slices.ContainsFunc(content.OwnerReferences, ownedElsewhere)
		expendable := !protected && (dependent || isDefault(content) || slices.ContainsFunc(leavers, func(name string) bool { return leftBy(content, name) }))
		if !expendable && content.DeletionTimestamp == nil {
			foreign = append(foreign, kind+" "+content.Name)
		}
	}
	return foreign
}

func isDefault(content kube.Content) bool {
	if content.Resource.Group != "" {
		return false
	}
	switch content.Resource.Kind {
	case "ServiceAccount":
		return content.Name == "default"
	case "ConfigMap":
		return content.Name == "kube-root-ca.crt"
	case "Secret":
		return content.Annotations[corev1.ServiceAccountNameKey] == "default" && strings.HasPrefix(content.Name, "default-token-")
	case "Endpoints":
		// They follow their Service, without naming it as their owner.
		return content.Labels["endpoints.kubernetes.io/managed-by"] != "" || content.Annotations[corev1.EndpointsLastChangeTriggerTime] != ""
	}
	return false
}

func leftBy(content kube.Content, release string) bool {
	return helm.OwnerOf(content.Annotations) == spec.ID{Namespace: content.Namespace, Name: release} ||
		content.Annotations[helm.HookOfAnnotation] == release ||
		content.Resource.Kind == "Lease" && content.Name == lease.Name(release)
}
