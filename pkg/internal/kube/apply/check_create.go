package apply

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/helmright/helmright/pkg/internal/kube"
)

var missingPermission = regexp.MustCompile(`cannot \w+ resource "`)

// LacksPermission reports whether a request was refused for who sent it, and not for what it asked.
func LacksPermission(err error) bool {
	return apierrors.IsForbidden(err) && missingPermission.MatchString(err.Error())
}

// CheckCreate returns the server's reason why Create would fail for m.Wanted once m.Live has been deleted. It writes nothing.
func (c *Client) CheckCreate(ctx context.Context, object kube.Object, m Merge) error {
	body := withoutHeldAddresses(m.Wanted, m.Live)
	// The server validates and admits an object before it looks for the name.
	if _, err := c.trial().Create(ctx, object, body); err != nil && !apierrors.IsAlreadyExists(err) {
		return errors.Unwrap(err)
	}
	return c.checkClusterIPs(ctx, body)
}

// CheckCreate also tries the apply, which refuses what a plain create lets pass, such as a null in a custom resource.
func (s ServerSide) CheckCreate(ctx context.Context, object kube.Object, m Merge) error {
	if err := s.Client.CheckCreate(ctx, object, m); err != nil {
		return err
	}
	// Under the object's own name, an apply would be an update.
	twin := object
	twin.Name = object.Name[:max(len(object.Name)-randomLength, 1)] + rand.String(randomLength)
	body := withoutHeldAddresses(m.Wanted, m.Live)
	body.SetName(twin.Name)
	_, err := ServerSide{Client: s.trial()}.Create(ctx, twin, body)
	if err == nil {
		return nil
	}
	if _, plainErr := s.trial().Create(ctx, twin, body); plainErr != nil && plainErr.Error() == err.Error() {
		return nil // only the other name is refused
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		status.ErrStatus.Message = strings.ReplaceAll(status.ErrStatus.Message, twin.Name, object.Name)
	}
	return errors.Unwrap(err)
}

func (c *Client) trial() *Client {
	return &Client{Reader: c.Reader, Cluster: c.Cluster, Log: slog.New(slog.DiscardHandler), DryRun: true}
}

// checkClusterIPs makes up for a dry run, which does not look whether an address is free.
func (c *Client) checkClusterIPs(ctx context.Context, body *unstructured.Unstructured) error {
	if !isCore(body.Object, "Service") {
		return nil
	}
	for _, address := range clusterIPs(asMap(body.Object["spec"])) {
		// An older cluster has no such objects, and a user need not have the permission to read them.
		if _, err := c.Cluster.Client.NetworkingV1().IPAddresses().Get(ctx, address, metav1.GetOptions{}); err == nil {
			return fmt.Errorf("another Service has the cluster IP %s", address)
		}
	}
	return nil
}

func clusterIPs(spec map[string]any) []string {
	addresses, _, _ := unstructured.NestedStringSlice(spec, "clusterIPs")
	if first, _ := spec["clusterIP"].(string); !slices.Contains(addresses, first) {
		addresses = slices.Insert(addresses, 0, first)
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return address == "" || address == "None" })
}

// withoutHeldAddresses leaves out of a Service the ports and addresses that deleting the live one sets free.
// Where the Service may not have them at all they stay, for the server to refuse.
func withoutHeldAddresses(wanted, live map[string]any) *unstructured.Unstructured {
	body := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(wanted)}
	spec, liveSpec := asMap(body.Object["spec"]), asMap(live["spec"])
	if !isCore(wanted, "Service") || spec["type"] == "ExternalName" {
		return body
	}
	if spec["type"] == "NodePort" || spec["type"] == "LoadBalancer" {
		dropHeldNodePorts(spec, liveSpec)
	}
	held := clusterIPs(liveSpec)
	asked := clusterIPs(spec)
	others := slices.DeleteFunc(slices.Clone(asked), func(address string) bool { return slices.Contains(held, address) })
	if len(others) == len(asked) {
		return body
	}
	delete(spec, "clusterIP")
	delete(spec, "clusterIPs")
	if len(others) > 0 {
		// A Service has two addresses at most. The one that is left may be of the second family.
		spec["clusterIP"] = others[0]
		delete(spec, "ipFamilies")
	}
	return body
}

func dropHeldNodePorts(spec, liveSpec map[string]any) {
	held := map[string]bool{fmt.Sprint(liveSpec["healthCheckNodePort"]): true}
	livePorts, _ := liveSpec["ports"].([]any)
	for _, port := range livePorts {
		held[fmt.Sprint(asMap(port)["nodePort"])] = true
	}
	// A node port that comes free serves one port of the new Service, in any protocol.
	users := map[string]string{}
	drop := func(fields map[string]any, name, user string) {
		number := fmt.Sprint(fields[name])
		if held[number] && (users[number] == "" || users[number] == user) {
			users[number] = user
			delete(fields, name)
		}
	}
	ports, _ := spec["ports"].([]any)
	for _, port := range ports {
		drop(asMap(port), "nodePort", fmt.Sprint(asMap(port)["port"]))
	}
	if spec["type"] == "LoadBalancer" && spec["externalTrafficPolicy"] == "Local" {
		drop(spec, "healthCheckNodePort", "health check")
	}
}
