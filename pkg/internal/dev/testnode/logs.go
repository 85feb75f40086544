package testnode

import (
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
)

// logHandler serves the kubelet's endpoint for logs. Each log is the one line "output of CONTAINER in POD".
func (n *node) logHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		pod, name := cache.NewObjectName(r.PathValue("namespace"), r.PathValue("pod")), r.PathValue("container")
		asked := func(option string) bool { return r.URL.Query().Get(option) == "true" }
		status := n.containerStatus(pod, name)
		ranBefore, ran := status.LastTerminationState.Terminated != nil, status.State.Running != nil || status.State.Terminated != nil
		if !ranBefore && (asked("previous") || !ran) {
			http.Error(w, fmt.Sprintf("container %q in pod %q has no such log", name, pod.Name), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain")
		if asked("timestamps") {
			fmt.Fprint(w, time.Now().UTC().Format(time.RFC3339Nano), " ")
		}
		fmt.Fprintf(w, "output of %s in %s\n", name, pod.Name)
		_ = http.NewResponseController(w).Flush() // It fails only if the reader has gone.
		for asked("follow") && r.Context().Err() == nil && n.containerStatus(pod, name).State.Running != nil {
			time.Sleep(startupTime)
		}
	})
	return mux
}

func (n *node) containerStatus(pod cache.ObjectName, name string) corev1.ContainerStatus {
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.pods[pod]; p != nil {
		for _, c := range p.containers {
			if c.status.Name == name {
				return c.status
			}
		}
	}
	return corev1.ContainerStatus{}
}
