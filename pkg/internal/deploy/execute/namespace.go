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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// cleanNamespaces serves the cleanupNamespace of some steps, once every release of the run has ended.
func (s schedule) cleanNamespaces(ctx context.Context, steps []int) {
	gone := map[plan.Ref]bool{}
	removedReleases := map[plan.Ref][]string{}
	claims := map[plan.Ref][]string{}
	askers := map[plan.Ref]int{}
	for _, i := range steps {
		outcome := s.outcomes[i]
		step := outcome.Step
		removed := s.plan.Mode.Removes(step) && (outcome.Result == report.Succeeded || outcome.Result == report.Unchanged)
		if !outcome.After.Status.Gone() || !removed && !outcome.undone || s.plan.PurgeRecords {
			continue
		}
		gone[step.Ref()] = true
		place := step.Ref().Place()
		removedReleases[place] = append(removedReleases[place], step.ID.Name)
		if s.DiscardClaims {
			claims[place] = append(claims[place], claimPrefixes(step)...)
		}
		if step.Options.CleanupNamespace {
			askers[place] = i
		}
	}
	var cleanups sync.WaitGroup
	for place, i := range askers {
		cleanups.Go(func() {
			outcome := s.outcomes[i]
			release, err := s.newReleaseRun(outcome.Step)
			if err == nil {
				defer s.Progress.Done(outcome.Step.Name)
				err = release.cleanNamespace(ctx, s.stillWanted(place, gone), removals{removedReleases[place], claims[place]})
				outcome.Warnings = append(outcome.Warnings, release.warnings.list()...)
				s.outcomes[i] = outcome
			}
			if err != nil {
				s.outcomes[i] = s.failed(outcome, errors.Join(outcome.Err, fmt.Errorf("clean up namespace %s: %w", place.Namespace, err)))
			}
		})
	}
	cleanups.Wait()
}

// removals is what a run has uninstalled in one namespace.
type removals struct {
	releases []string
	// claimPrefixes names the claims that may go with the namespace.
	claimPrefixes []string
}

// stillWanted names a release that the files want in a namespace, or gives "".
func (r *run) stillWanted(place plan.Ref, gone map[plan.Ref]bool) string {
	for _, wanted := range r.plan.Wanted {
		if wanted.Ref.Place() == place && !gone[wanted.Ref] {
			return wanted.Ref.Name
		}
	}
	return ""
}

func (r *releaseRun) cleanNamespace(ctx context.Context, wanted string, removed removals) error {
	c, name := r.client.Cluster, r.step.ID.Namespace
	namespace, err := c.Client.CoreV1().Namespaces().Get(r.run.writing, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	var reason string
	if err == nil {
		reason, err = r.reasonToKeep(namespace, wanted, removed)
	}
	if apierrors.IsForbidden(err) {
		reason, err = "what it holds cannot be seen: "+err.Error(), nil
	}
	if err != nil {
		return err
	}
	if reason != "" {
		r.log.Warn(fmt.Sprintf("kept namespace %s: %s", name, reason))
		return nil
	}
	if namespace.DeletionTimestamp == nil {
		live := &unstructured.Unstructured{}
		live.SetUID(namespace.UID)
		objects := &apply.Client{Reader: r.client.Reader, Cluster: c, Log: r.log}
		// It has just been seen to hold nothing worth keeping.
		if _, err := objects.Delete(r.run.writing, kube.NamespaceObject(name), live, apply.DeletePolicy{AllowDataLoss: true}); err != nil {
			return err
		}
	}
	r.activity("deleting namespace " + name)
	timeout := min(r.step.Options.Timeout, r.step.Options.DeleteTimeout)
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	target := wait.TargetOf(kube.NamespaceObject(name))
	if (wait.Waiter{Client: c.Client, Dynamic: c.Dynamic}).Gone(waiting, []wait.Target{target}) != nil {
		r.log.Warn(fmt.Sprintf("namespace %s is being deleted, and has not gone yet", name))
	}
	return nil
}

// reasonToKeep says why a namespace has to stay, or gives "".
func (r *releaseRun) reasonToKeep(namespace *corev1.Namespace, wanted string, removed removals) (string, error) {
	switch name := namespace.Name; {
	case name == metav1.NamespaceDefault || strings.HasPrefix(name, "kube-"):
		return "it is one of Kubernetes' own", nil
	case namespace.Labels[kube.CreatedLabel] == "":
		return "helmright did not create it", nil
	case namespace.DeletionTimestamp != nil:
		return "", nil
	case asObject("", "", namespace.ObjectMeta).Kept():
		return "its resource policy is keep", nil
	case wanted != "":
		return fmt.Sprintf("the file wants release %s there", wanted), nil
	}
	apis, err := r.client.APIsSince(r.run.writing, time.Now())
	if err != nil {
		return "", err
	}
	contents, err := r.client.Cluster.Contents(r.run.writing, apis, namespace.Name)
	if err != nil {
		return "", err
	}
	foreign := foreignContents(apis, withoutClaims(contents, removed.claimPrefixes), removed.releases)
	if len(foreign) == 0 {
		return "", nil
	}
	slices.Sort(foreign)
	return "it holds " + phrase.List(foreign, 5), nil
}

func asObject(apiVersion, kind string, metadata metav1.ObjectMeta) manifest.Object {
	annotations := make(map[string]any, len(metadata.Annotations))
	for name, value := range metadata.Annotations {
		annotations[name] = value
	}
	return manifest.Object{APIVersion: apiVersion, Kind: kind, Body: map[string]any{"metadata": map[string]any{"annotations": annotations}}}
}

// foreignContents names what is neither one of Kubernetes' defaults nor an unprotected leftover of the removed releases.
func foreignContents(apis *kube.APIs, contents []kube.Content, removedReleases []string) []string {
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
		object := asObject(content.Resource.GroupVersion().String(), kind, content.ObjectMeta)
		protected := object.Protected() || object.KeptOnUninstall()
		dependent := len(content.OwnerReferences) > 0 && !slices.ContainsFunc(content.OwnerReferences, ownedElsewhere)
		leftover := slices.ContainsFunc(removedReleases, func(name string) bool { return leftBy(content, name) })
		expendable := !protected && (dependent || leftover || isDefault(content))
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
	return change.ReleaseOf(content.Annotations) == spec.ID{Namespace: content.Namespace, Name: release} ||
		content.Annotations[helm.HookOfAnnotation] == release ||
		content.Resource.Kind == "Lease" && content.Name == lease.Name(release)
}
