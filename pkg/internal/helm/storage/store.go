// Package storage reads and writes Helm's release records, with helmright's labels on them. It touches no other object.
//
// Every write is a compare-and-swap, and keeps the fields that it does not know.
package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/suspension"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Store reads the release records and the suspensions of one cluster.
type Store struct {
	backend     backend
	suspensions suspension.Store
	masker      *redact.Masker
	listings    once.Map[string, *namespaceListing]
	superseded  once.Map[string, map[string]int]
	// listQueues maps a namespace to its *listQueue.
	listQueues sync.Map
	// lastSeen maps the ID of a release to the RecordID of the newest revision that was last read.
	lastSeen sync.Map
	// kept maps a RecordID to the *Record that Keep was given, until the release is next observed.
	kept sync.Map
}

// NewStore keeps records where HELM_DRIVER says.
func NewStore(cluster *kube.Cluster, masker *redact.Masker) (*Store, error) {
	name := os.Getenv("HELM_DRIVER")
	records, err := newBackend(cluster, name, masker)
	suspensions := suspension.Store{Client: cluster.Dynamic, InConfigMaps: name == "configmap" || name == "configmaps"}
	return &Store{backend: records, suspensions: suspensions, masker: masker}, err
}

// Suspensions is where the releases' suspensions are kept.
func (s *Store) Suspensions() suspension.Store { return s.suspensions }

// Get reads one revision. It fails with ErrConflict if that is gone.
func (s *Store) Get(ctx context.Context, id RecordID) (*Record, error) { return s.backend.get(ctx, id) }

// OthersInNamespace lists the records of the other releases in a release's namespace.
func (s *Store) OthersInNamespace(ctx context.Context, id spec.ID) ([]Head, error) {
	return s.backend.list(ctx, id.Namespace, "name!="+id.Name)
}

// maxNamesInSelector keeps a request's URL short.
const maxNamesInSelector = 50

// namesSelector selects the records of the releases.
func namesSelector(releases []string) string {
	return "name in (" + strings.Join(releases, ",") + ")"
}

// ErrConflict means that somebody else wrote the release since it was observed.
var ErrConflict = errors.New("somebody else changed the release meanwhile")

// backend keeps release records. get, create and update fail with ErrConflict when the
// record is missing, exists already, or has changed since it was read.
type backend interface {
	// list finds records by their labels, in all namespaces if namespace is empty.
	list(ctx context.Context, namespace, selector string) ([]Head, error)
	// listCached is list that may lag a moment, and spares a server that would otherwise read every record.
	listCached(ctx context.Context, namespace, selector string) ([]Head, error)
	// scan is list that also gives each record's packed payload.
	scan(ctx context.Context, namespace, selector string, each func(head Head, data []byte)) error
	get(ctx context.Context, id RecordID) (*Record, error)
	// create and update write record.raw, and bring record.Metadata up to date.
	create(ctx context.Context, record *Record, dryRun []string) error
	update(ctx context.Context, record *Record, dryRun []string) error
	remove(ctx context.Context, head Head, dryRun []string) error
}

func newBackend(c *kube.Cluster, name string, masker *redact.Masker) (backend, error) {
	switch name {
	case "", "secret", "secrets":
		return &objectBackend{c, secrets{c.Client.CoreV1()}}, nil
	case "configmap", "configmaps":
		return &objectBackend{c, configMaps{c.Client.CoreV1()}}, nil
	case "memory":
		return &memoryBackend{records: map[RecordID]memoryRecord{}}, nil
	case "sql":
		address := os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING")
		return &sqlBackend{open: sync.OnceValues(func() (*sql.DB, error) { return openDatabase(address, masker) })}, nil
	}
	return nil, fmt.Errorf("HELM_DRIVER is %q; Helm knows secret, configmap, sql and memory", name)
}
