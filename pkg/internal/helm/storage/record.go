package storage

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/spec"
)

var errNotARelease = errors.New("it is not a Helm release")

// Head is what is known of a revision without decoding its record.
type Head struct {
	ID       RecordID
	Status   spec.Status
	Metadata metav1.ObjectMeta
}

// RecordID names one revision of a release within a cluster.
type RecordID struct {
	Namespace string
	Release   string
	Revision  int
}

func (id RecordID) objectName() string {
	return fmt.Sprintf("sh.helm.release.v1.%s.v%d", id.Release, id.Revision)
}

// Record is one revision as Helm stores it. Changes go into the stored JSON, so that
// what another version of Helm put there survives.
type Record struct {
	Head
	content
	raw []byte
	// maybeStored holds the payloads of writes that failed on the way back, and so may be stored.
	maybeStored [][]byte
}

// content is the part of a record that is read. The chart's files, which are most of it, are not.
type content struct {
	Info struct {
		FirstDeployed helmtime.Time `json:"first_deployed"`
		LastDeployed  helmtime.Time `json:"last_deployed"`
		Deleted       helmtime.Time `json:"deleted"`
		Description   string        `json:"description"`
		Status        spec.Status   `json:"status"`
		// RollbackRevision is the revision that a rollback restores. Helm writes it since 4.3.
		RollbackRevision int `json:"rollback_revision"`
	} `json:"info"`
	Chart struct {
		Metadata struct {
			Name       string `json:"name"`
			Version    string `json:"version"`
			AppVersion string `json:"appVersion"`
		} `json:"metadata"`
	} `json:"chart"`
	Values   json.RawMessage `json:"config"`
	Manifest string          `json:"manifest"`
	Hooks    Hooks           `json:"hooks"`
	// ApplyMethod is "ssa" if Helm 4 applied the revision server-side.
	ApplyMethod string `json:"apply_method"`
	// Extension is nil if plain Helm wrote the record last.
	Extension *extension `json:"helmright"`
}

// UnreadableError is a record that cannot be decoded.
type UnreadableError struct {
	ID  RecordID
	Err error
}

func (e *UnreadableError) Error() string {
	return fmt.Sprintf("its record %s cannot be decoded (%v); restore it from a backup, or %s",
		e.ID.objectName(), e.Err, purgeAdvice(e.ID.Release))
}

// Unreadable reports whether err is about a record that cannot be decoded.
func Unreadable(err error) bool {
	_, unreadable := errors.AsType[*UnreadableError](err)
	return unreadable
}

func purgeAdvice(name string) string {
	return fmt.Sprintf("forget the release and keep its objects with `helmright destroy --purge-records -l name=%s`", name)
}

func newRecord(head Head, raw []byte) (*Record, error) {
	record := &Record{Head: head, raw: raw}
	// The decoder's message is left out: it may quote the record, which holds secrets.
	if decodeJSON(raw, &record.content) != nil || record.Info.Status == "" || slices.Contains(record.Hooks, nil) {
		return nil, &UnreadableError{head.ID, errNotARelease}
	}
	record.Status = record.Info.Status // the payload is what Helm goes by
	return record, nil
}

// whole decodes all of the record.
func (r *Record) whole() (*release.Release, error) {
	var whole release.Release
	if json.Unmarshal(r.raw, &whole) != nil || whole.Chart == nil || whole.Chart.Metadata == nil {
		return nil, &UnreadableError{r.ID, errNotARelease}
	}
	return &whole, nil
}

// lastSignOfLife is the latest moment at which the record's writer is known to have been alive.
func (r *Record) lastSignOfLife() time.Time {
	latest := r.Info.LastDeployed.Time
	later := func(moment helmtime.Time) {
		if moment.Time.After(latest) {
			latest = moment.Time
		}
	}
	later(r.Info.Deleted)
	for _, hook := range r.Hooks {
		later(hook.LastRun.StartedAt)
	}
	return latest
}

// mayBeBeforeWait reports whether the record's last sign of life may be the start of a hook that comes before the wait.
// Helm gives each of the two the whole timeout, and writes nothing in between.
func (r *Record) mayBeBeforeWait() bool {
	before := map[spec.Status]release.HookEvent{
		spec.PendingInstall: release.HookPreInstall, spec.PendingUpgrade: release.HookPreUpgrade,
		spec.PendingRollback: release.HookPreRollback, spec.Uninstalling: release.HookPreDelete,
	}[r.Status]
	latest := r.lastSignOfLife()
	return slices.ContainsFunc(r.Hooks, func(hook *release.Hook) bool {
		return slices.Contains(hook.Events, before) && hook.LastRun.StartedAt.Time.Equal(latest)
	})
}

// revised returns the stored JSON with the record's present info and hooks.
func (r *Record) revised() ([]byte, error) {
	var fields, info map[string]json.RawMessage
	if err := decodeJSON(r.raw, &fields); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(fields["info"], &info); err != nil {
		return nil, err
	}
	changes := map[string]any{"status": r.Info.Status, "description": r.Info.Description}
	if !r.Info.Deleted.IsZero() {
		changes["deleted"] = r.Info.Deleted
	}
	if err := setFields(info, changes); err != nil {
		return nil, err
	}
	hooks, err := r.revisedHooks(fields["hooks"])
	if err != nil {
		return nil, err
	}
	changes = map[string]any{"info": info}
	if len(hooks) > 0 {
		changes["hooks"] = hooks
	}
	if err := setFields(fields, changes); err != nil {
		return nil, err
	}
	return joinFields(fields, len(r.raw)+recordHeadroom)
}

// joinFields writes a record's JSON with the small fields first, where recordStart finds them early.
func joinFields(fields map[string]json.RawMessage, likelySize int) ([]byte, error) {
	first := []string{"info", "helmright"}
	joined := make([]byte, 0, likelySize)
	separator := byte('{')
	for i, name := range slices.Concat(first, slices.Sorted(maps.Keys(fields))) {
		if fields[name] == nil || i >= len(first) && slices.Contains(first, name) {
			continue
		}
		quoted, err := json.Marshal(name)
		if err != nil {
			return nil, err
		}
		joined = fmt.Appendf(joined, "%c%s:", separator, quoted)
		joined = append(joined, fields[name]...)
		separator = ','
	}
	return append(joined, '}'), nil
}

func (r *Record) revisedHooks(stored json.RawMessage) ([]map[string]json.RawMessage, error) {
	if len(r.Hooks) == 0 {
		return nil, nil
	}
	var hooks []map[string]json.RawMessage
	if err := json.Unmarshal(stored, &hooks); err != nil {
		return nil, err
	}
	for i, hook := range r.Hooks {
		if hook.LastRun.StartedAt.IsZero() {
			continue
		}
		if err := setFields(hooks[i], map[string]any{"last_run": hook.LastRun}); err != nil {
			return nil, err
		}
	}
	return hooks, nil
}

func setFields(fields map[string]json.RawMessage, changes map[string]any) (err error) {
	for name, value := range changes {
		if fields[name], err = json.Marshal(value); err != nil {
			return err
		}
	}
	return nil
}

// storedMetadata is the record's metadata with the labels by which Helm finds it.
func (r *Record) storedMetadata() metav1.ObjectMeta {
	metadata := r.Metadata
	metadata.Name = r.ID.objectName()
	metadata.Namespace = r.ID.Namespace
	metadata.ManagedFields = nil
	metadata.Labels = map[string]string{}
	maps.Copy(metadata.Labels, r.Metadata.Labels)
	stamp := "modifiedAt"
	if metadata.ResourceVersion == "" {
		stamp = "createdAt"
	}
	maps.Copy(metadata.Labels, map[string]string{
		"owner": "helm", "name": r.ID.Release, "version": fmt.Sprint(r.ID.Revision),
		"status": string(r.Info.Status), stamp: fmt.Sprint(time.Now().Unix()),
	})
	return metadata
}

// WithPurgeAdvice adds the way out to the error of an uninstall.
func WithPurgeAdvice(err error, id spec.ID) error {
	return errors.Join(err, errors.New("mend that and try again, or "+purgeAdvice(id.Name)))
}
