package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func TestAGroupThatIsDownIsUnknownAndIsNotAskedForAgain(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
		response.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/apis":
			fmt.Fprint(response, `{"groups": [{"name": "metrics.test", "versions": [{"groupVersion": "metrics.test/v1", "version": "v1"}]}]}`)
		case "/apis/metrics.test/v1":
			asked.Add(1)
			response.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprint(response, "{}")
		}
	}))
	defer server.Close()
	config := &rest.Config{Host: server.URL}
	apis, err := (&Cluster{Config: config, Client: kubernetes.NewForConfigOrDie(config)}).APIs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = apis.ResourceInAnyVersion(schema.GroupVersionKind{Group: "metrics.test", Version: "v1", Kind: "Metric"})
	if !strings.Contains(fmt.Sprint(err), "is not answering") || asked.Load() != 1 {
		t.Errorf("got %v after %d requests", err, asked.Load())
	}
}
