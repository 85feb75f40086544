package storage

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/lib/pq"
	"helm.sh/helm/v3/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/redact"
)

// maxConnections bounds the connections to the database, however many releases are worked on at once.
const maxConnections = 8

// labelsKey is the key of a record's rows in Helm's table of labels. That column is too short for a release with a long name,
// whose labels go under a digest. Helm leaves those rows when it deletes the record, so the digest covers its time too.
// It is a stored format.
const labelsKey = `CASE WHEN length(r.key) <= 64 THEN r.key
	ELSE encode(sha256(convert_to(r.key || '@' || r.createdAt, 'UTF8')), 'hex') END`

// PostgreSQL gives a row a new xmin with every write, so that serves as its resource version.
const (
	selectRecords = `SELECT r.namespace, r.name, r.version, r.status, r.createdAt, r.xmin::text, CASE WHEN $3 THEN r.body ELSE '' END,
		(SELECT coalesce(json_object_agg(l.key, l.value), '{}') FROM custom_labels_v1 l
			WHERE l.releaseKey = ` + labelsKey + ` AND l.releaseNamespace = r.namespace)
		FROM releases_v1 r
		WHERE r.owner = 'helm' AND ($1 = '' OR r.namespace = $1) AND ($2::text[] IS NULL OR r.name = ANY($2)) AND ($4 = 0 OR r.version = $4)`
	insertRecord = `INSERT INTO releases_v1 AS r (key, namespace, body, status, createdAt, name, version, type, owner)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 'helm.sh/release.v1', 'helm') ON CONFLICT DO NOTHING` + returningWritten
	updateRecord = `UPDATE releases_v1 r SET body = $3, status = $4, modifiedAt = $5
		WHERE r.key = $1 AND r.namespace = $2 AND r.xmin::text = $6` + returningWritten
	returningWritten = ` RETURNING r.createdAt, r.xmin::text, ` + labelsKey
	deleteRecord     = `WITH gone AS (DELETE FROM releases_v1 r WHERE r.key = $1 AND r.namespace = $2 AND r.createdAt::text = $3
		RETURNING ` + labelsKey + ` AS key)
		DELETE FROM custom_labels_v1 WHERE releaseKey IN (SELECT key FROM gone) AND releaseNamespace = $2`
	deleteLabels = `DELETE FROM custom_labels_v1 WHERE releaseKey = $1 AND releaseNamespace = $2`
	insertLabels = `INSERT INTO custom_labels_v1 (releaseKey, releaseNamespace, key, value) SELECT $1, $2, key, value FROM json_each_text($3)`
)

// sqlBackend keeps records in the tables of Helm's SQL driver. Unlike that driver, it keeps the fields that it does not know,
// writes with a precondition, and takes no failed query for a missing record.
type sqlBackend struct {
	open func() (*sql.DB, error)
}

// openDatabase has Helm's driver create the tables, if they are missing.
func openDatabase(address string, masker *redact.Masker) (*sql.DB, error) {
	if _, err := driver.NewSQL(address, func(string, ...any) {}, ""); err != nil {
		masker.Add(address) // the error may quote it, password and all
		return nil, fmt.Errorf("open the database of HELM_DRIVER_SQL_CONNECTION_STRING: %w", err)
	}
	database, err := sql.Open("postgres", address)
	if err != nil {
		return nil, err
	}
	database.SetMaxOpenConns(maxConnections)
	database.SetMaxIdleConns(maxConnections)
	return database, nil
}

// rowFilter picks rows. Each zero field picks all.
type rowFilter struct {
	namespace string
	names     []string
	revision  int
	withBody  bool
}

func (s *sqlBackend) query(ctx context.Context, filter rowFilter, each func(Head, []byte)) error {
	database, err := s.open()
	if err != nil {
		return err
	}
	rows, err := database.QueryContext(ctx, selectRecords, filter.namespace, pq.Array(filter.names), filter.withBody, filter.revision)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var metadata metav1.ObjectMeta
		var name, revision, status string
		var created int64
		var body, ownLabels []byte
		if err := rows.Scan(&metadata.Namespace, &name, &revision, &status, &created, &metadata.ResourceVersion, &body, &ownLabels); err != nil {
			return err
		}
		if err := json.Unmarshal(ownLabels, &metadata.Labels); err != nil {
			return err
		}
		maps.Copy(metadata.Labels, map[string]string{"owner": "helm", "name": name, "version": revision, "status": status})
		setCreated(&metadata, created)
		each(headOf(metadata), body)
	}
	return rows.Err()
}

// setCreated also makes the time a UID, as a row has nothing else that tells it from an earlier one of its key.
func setCreated(metadata *metav1.ObjectMeta, seconds int64) {
	metadata.CreationTimestamp = metav1.Unix(seconds, 0)
	metadata.UID = types.UID(strconv.FormatInt(seconds, 10))
}

// matching leaves the releases' names to the database, and the rest of the selector to Kubernetes' library.
func (s *sqlBackend) matching(ctx context.Context, filter rowFilter, selector string, each func(Head, []byte)) error {
	wanted, err := labels.Parse(selector)
	if err != nil {
		return err
	}
	requirements, _ := wanted.Requirements()
	for _, requirement := range requirements {
		if operator := requirement.Operator(); requirement.Key() == "name" && (operator == selection.Equals || operator == selection.In) {
			filter.names = requirement.ValuesUnsorted()
		}
	}
	return s.query(ctx, filter, func(head Head, body []byte) {
		if wanted.Matches(labels.Set(head.Metadata.Labels)) {
			each(head, body)
		}
	})
}

func (s *sqlBackend) list(ctx context.Context, namespace, selector string) ([]Head, error) {
	var heads []Head
	err := s.matching(ctx, rowFilter{namespace: namespace}, selector, func(head Head, _ []byte) { heads = append(heads, head) })
	return heads, err
}

func (s *sqlBackend) listCached(ctx context.Context, namespace, selector string) ([]Head, error) {
	return s.list(ctx, namespace, selector)
}

func (s *sqlBackend) scan(ctx context.Context, namespace, selector string, each func(Head, []byte)) error {
	return s.matching(ctx, rowFilter{namespace: namespace, withBody: true}, selector, each)
}

func (s *sqlBackend) get(ctx context.Context, id RecordID) (*Record, error) {
	var head Head
	var body []byte
	filter := rowFilter{namespace: id.Namespace, names: []string{id.Release}, revision: id.Revision, withBody: true}
	if err := s.query(ctx, filter, func(found Head, data []byte) { head, body = found, data }); err != nil {
		return nil, err
	}
	if head.ID != id {
		return nil, fmt.Errorf("%w: revision %d is gone", ErrConflict, id.Revision)
	}
	raw, err := unpack(body)
	if err != nil {
		return nil, &UnreadableError{id, err}
	}
	return newRecord(head, raw)
}

func (s *sqlBackend) create(ctx context.Context, record *Record, dryRun []string) error {
	return s.write(ctx, record, dryRun, insertRecord, record.ID.Release, record.ID.Revision)
}

func (s *sqlBackend) update(ctx context.Context, record *Record, dryRun []string) error {
	return s.write(ctx, record, dryRun, updateRecord, record.Metadata.ResourceVersion)
}

// write runs insertRecord or updateRecord, whose own arguments are more, and replaces the record's labels.
func (s *sqlBackend) write(ctx context.Context, record *Record, dryRun []string, statement string, more ...any) error {
	body, err := pack(record.raw)
	if err != nil {
		return err
	}
	metadata := record.storedMetadata()
	err = s.transact(ctx, dryRun, func(transaction *sql.Tx) error {
		arguments := append([]any{metadata.Name, metadata.Namespace, string(body), string(record.Info.Status), time.Now().Unix()}, more...)
		var created int64
		var key string
		if err := transaction.QueryRowContext(ctx, statement, arguments...).Scan(&created, &metadata.ResourceVersion, &key); err != nil {
			return err
		}
		setCreated(&metadata, created)
		return replaceLabels(ctx, transaction, key, metadata)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%w: revision %d", ErrConflict, record.ID.Revision)
	}
	if err == nil && dryRun == nil {
		record.Metadata = metadata
	}
	return err
}

func replaceLabels(ctx context.Context, transaction *sql.Tx, key string, metadata metav1.ObjectMeta) error {
	own := maps.Clone(metadata.Labels)
	maps.DeleteFunc(own, func(name, _ string) bool { return slices.Contains(driver.GetSystemLabels(), name) })
	encoded, err := json.Marshal(own)
	if err != nil {
		return err
	}
	if _, err := transaction.ExecContext(ctx, deleteLabels, key, metadata.Namespace); err != nil {
		return err
	}
	_, err = transaction.ExecContext(ctx, insertLabels, key, metadata.Namespace, string(encoded))
	return err
}

func (s *sqlBackend) remove(ctx context.Context, head Head, dryRun []string) error {
	return s.transact(ctx, dryRun, func(transaction *sql.Tx) error {
		_, err := transaction.ExecContext(ctx, deleteRecord, head.ID.objectName(), head.ID.Namespace, string(head.Metadata.UID))
		return err
	})
}

// transact rolls a dry run back.
func (s *sqlBackend) transact(ctx context.Context, dryRun []string, work func(*sql.Tx) error) error {
	database, err := s.open()
	if err != nil {
		return err
	}
	transaction, err := database.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = transaction.Rollback() }() // it does nothing after a commit
	if err := work(transaction); err != nil || dryRun != nil {
		return err
	}
	return transaction.Commit()
}
