package manifest

// RestartedAt is the annotation of a pod template that `kubectl rollout restart` sets.
const RestartedAt = "kubectl.kubernetes.io/restartedAt"

// HasRollingPods reports whether the object is a Deployment, a StatefulSet or a DaemonSet.
func (o Object) HasRollingPods() bool {
	return o.Key().Group == "apps" && (o.Kind == "Deployment" || o.Kind == "StatefulSet" || o.Kind == "DaemonSet")
}
