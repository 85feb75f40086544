// Package testnode stands in for a kubelet and a volume provisioner, so that a test cluster's real controllers have pods
// to work with. It runs no container and gives no pod an address: it reports the states that each image's name asks for.
// It talks only to the API server that it is given, and serves logs on loopback. While nothing changes, it does nothing.
package testnode

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// Name is the node's name.
const Name = "stand-in"

type node struct {
	client kubernetes.Interface

	mu   sync.Mutex
	pods map[cache.ObjectName]*simulatedPod
}

// Start registers the node, and runs it until stop is called.
func Start(client kubernetes.Interface) (stop func(), err error) {
	n := &node{client: client, pods: map[cache.ObjectName]*simulatedPod{}}
	ctx, cancel := context.WithCancel(context.Background())
	logs := httptest.NewTLSServer(n.logHandler())
	var controllers sync.WaitGroup
	stop = func() {
		cancel()
		controllers.Wait()
		logs.CloseClientConnections()
		logs.Close()
	}
	if err := n.register(ctx, logs.Listener.Addr().(*net.TCPAddr)); err != nil {
		stop()
		return nil, err
	}
	core := client.CoreV1().RESTClient()
	pods := cache.NewListWatchFromClient(core, "pods", "", fields.OneTermEqualSelector("spec.nodeName", Name))
	claims := cache.NewListWatchFromClient(core, "persistentvolumeclaims", "", fields.Everything())
	controllers.Go(func() { control(ctx, pods, &corev1.Pod{}, n.syncPod) })
	controllers.Go(func() { control(ctx, claims, &corev1.PersistentVolumeClaim{}, n.provision) })
	return stop, nil
}

func (n *node) register(ctx context.Context, logs *net.TCPAddr) error {
	capacity := corev1.ResourceList{"cpu": resource.MustParse("1k"), "memory": resource.MustParse("4Ti"), "pods": resource.MustParse("5k")}
	_, err := n.client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: Name, Labels: map[string]string{corev1.LabelHostname: Name, corev1.LabelOSStable: "linux"}},
		Status: corev1.NodeStatus{
			Capacity: capacity, Allocatable: capacity,
			Conditions:      []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: logs.IP.String()}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(logs.Port)}},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	// Admission taints a new node as not ready, and the controller that would lift that does not run.
	_, err = n.client.CoreV1().Nodes().Patch(ctx, Name, types.MergePatchType, []byte(`{"spec":{"taints":null}}`), metav1.PatchOptions{})
	return err
}

func (n *node) syncPod(ctx context.Context, name cache.ObjectName, pod *corev1.Pod) (next time.Time, err error) {
	if pod == nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.pods, name)
		return next, nil
	}
	pods := n.client.CoreV1().Pods(pod.Namespace)
	if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
		updated := pod.DeepCopy()
		next = n.simulate(name, updated)
		if !sameStatus(pod, updated) {
			if _, err = pods.UpdateStatus(ctx, updated, metav1.UpdateOptions{}); err == nil {
				err = n.warn(ctx, pod, updated)
			}
		}
		return next, err
	}
	// As with a kubelet, a deleted pod goes only once it has reported its end.
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace > 0 {
		err = pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64),
			Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
	}
	return next, err
}

// sameStatus compares the encoded forms, because the server keeps times only to the second.
func sameStatus(a, b *corev1.Pod) bool {
	first, errA := json.Marshal(a.Status)
	second, errB := json.Marshal(b.Status)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// simulate brings the pod's status up to date, and returns the time of its next change.
func (n *node) simulate(name cache.ObjectName, pod *corev1.Pod) time.Time {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := n.pods[name]
	if p == nil || p.uid != pod.UID {
		p = newSimulatedPod(pod)
		n.pods[name] = p
	}
	now := time.Now()
	next := p.advance(pod, now, func(image string) Behaviour {
		behaviour := behaviourOf(pod, image)
		if limit, limited := behaviour.number("only-"); limited {
			p.working = p.working || n.workingPods(pod.Namespace) < limit
			if !p.working {
				return Crash
			}
		}
		return behaviour
	})
	p.report(&pod.Status, now)
	return next
}

func (n *node) workingPods(namespace string) (count int) {
	for name, p := range n.pods {
		if name.Namespace == namespace && p.working {
			count++
		}
	}
	return count
}

// warn records an Event for each container that has a new reason not to run.
func (n *node) warn(ctx context.Context, before, pod *corev1.Pod) error {
	known := slices.Concat(before.Status.InitContainerStatuses, before.Status.ContainerStatuses)
	for i, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		state := status.State.Waiting
		if state == nil || state.Message == "" || i < len(known) && equality.Semantic.DeepEqual(state, known[i].State.Waiting) {
			continue
		}
		reason := "Failed"
		if strings.HasSuffix(state.Reason, "BackOff") {
			reason = "BackOff"
		}
		_, err := n.client.CoreV1().Events(pod.Namespace).Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{GenerateName: pod.Name + "."},
			InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
			Source:         corev1.EventSource{Component: "kubelet", Host: Name},
			Type:           corev1.EventTypeWarning, Reason: reason, Message: state.Message,
			Count: 1, FirstTimestamp: metav1.Now(), LastTimestamp: metav1.Now(),
		}, metav1.CreateOptions{})
		if err != nil {
			return err
		}
	}
	return nil
}
