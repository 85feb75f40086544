package helm

import (
	"context"
	"errors"
	"fmt"
	"os"

	"helm.sh/helm/v3/pkg/storage/driver"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// ErrMoved means that somebody else wrote the release since it was observed.
var ErrMoved = errors.New("somebody else changed the release meanwhile")

// store keeps release records. get, create and update fail with ErrMoved when the
// record is missing, exists already, or has changed since it was read.
type store interface {
	// list finds records by their labels, in all namespaces if namespace is empty.
	list(ctx context.Context, namespace, selector string) ([]Head, error)
	// listCached is list that may lag a moment, and spares a server that would otherwise read every record.
	listCached(ctx context.Context, namespace, selector string) ([]Head, error)
	get(ctx context.Context, id RecordID) (*Record, error)
	// create and update write record.raw, and bring record.Metadata up to date.
	create(ctx context.Context, record *Record, dryRun []string) error
	update(ctx context.Context, record *Record, dryRun []string) error
	remove(ctx context.Context, head Head, dryRun []string) error
}

func newStore(c *kube.Cluster, name string) (store, error) {
	switch name {
	case "", "secret", "secrets":
		return &objectStore{c, secrets{c.Client.CoreV1()}}, nil
	case "configmap", "configmaps":
		return &objectStore{c, configMaps{c.Client.CoreV1()}}, nil
	case "memory":
		return &driverStore{open: func(namespace string) (driver.Driver, error) {
			memory := driver.NewMemory()
			memory.SetNamespace(namespace)
			return memory, nil
		}}, nil
	case "sql":
		return &driverStore{open: func(namespace string) (driver.Driver, error) {
			return driver.NewSQL(os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING"), func(string, ...any) {}, namespace)
		}}, nil
	}
	return nil, fmt.Errorf("HELM_DRIVER is %q; Helm knows secret, configmap, sql and memory", name)
}
