package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// lookupServer answers the requests of one render's `lookup` calls in this process. Helm's engine takes
// either a client of ours or DNS, and both only through a rest.Config, so this stands in for its API server.
type lookupServer struct {
	// ctx stands in for the one that Helm passes, which never ends.
	ctx     context.Context
	slot    *cpuSlot
	cluster Cluster
	// missed is set once something that was looked up is not there.
	missed bool
	// found holds the resource versions of what is there.
	found []string
}

func (s *lookupServer) config() *rest.Config {
	return &rest.Config{Host: "http://lookup.invalid", Transport: s, QPS: -1}
}

// discoveryPath matches the request for the resources of one group and version.
var discoveryPath = regexp.MustCompile(`^/(?:api/([^/]+)|apis/([^/]+/[^/]+))/?$`)

// RoundTrip implements http.RoundTripper.
func (s *lookupServer) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	var err error
	if match := discoveryPath.FindStringSubmatch(request.URL.Path); match != nil {
		body, err = s.discover(match[1] + match[2])
	} else if request.URL.Path == "/api" {
		// This is where Helm lists a kind that its group and version do not have.
		err = notServed("this kind")
	} else {
		body, err = s.read(request.URL.Path)
	}
	code := http.StatusOK
	if refused, ok := errors.AsType[*apierrors.StatusError](err); ok {
		status := refused.Status()
		status.Kind = "Status"
		status.APIVersion = "v1"
		code = int(status.Code)
		s.missed = true
		body, err = json.Marshal(status)
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: code, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(bytes.NewReader(body)), Request: request,
	}, nil
}

func (s *lookupServer) discover(apiVersion string) ([]byte, error) {
	resources, served := s.cluster.APIs.InVersion(schema.FromAPIVersionAndKind(apiVersion, "").GroupVersion())
	if !served {
		return nil, notServed(apiVersion)
	}
	list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{Kind: "APIResourceList", APIVersion: "v1"}, GroupVersion: apiVersion}
	for _, resource := range resources {
		list.APIResources = append(list.APIResources, metav1.APIResource{
			Name: resource.Resource, Kind: resource.Kind, Namespaced: resource.Namespaced,
		})
	}
	return json.Marshal(list)
}

func notServed(what string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound,
		Message: "the cluster does not serve " + what,
	}}
}

// read passes a GET on to the cluster, and notes what it finds.
func (s *lookupServer) read(path string) ([]byte, error) {
	request := s.cluster.Connection.Client.Discovery().RESTClient().Get().AbsPath(path).SetHeader("Accept", "application/json")
	var result rest.Result
	s.slot.yieldDuring(s.ctx, func() { result = request.Do(s.ctx) })
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw() // its error is the one above
	decoded, _, err := unstructured.UnstructuredJSONScheme.Decode(body, nil, nil)
	switch found := decoded.(type) {
	case *unstructured.Unstructured:
		s.note(found)
	case *unstructured.UnstructuredList:
		s.missed = s.missed || len(found.Items) == 0
		for i := range found.Items {
			s.note(&found.Items[i])
		}
	}
	return body, err
}

func (s *lookupServer) note(live *unstructured.Unstructured) {
	s.found = append(s.found, live.GetResourceVersion())
	s.cluster.Objects.MaskLiveSecret(live)
}
