package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// heldLists reads each list when it is sent, and answers once the test lets it.
type heldLists struct {
	*memoryBackend
	answer    chan struct{}
	selectors []string
}

func (h *heldLists) list(ctx context.Context, namespace, selector string) ([]Head, error) {
	h.selectors = append(h.selectors, selector)
	heads, err := h.memoryBackend.list(ctx, namespace, selector)
	select {
	case <-h.answer:
		return heads, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

type listing struct {
	ids []RecordID
	err error
}

type listRig struct {
	t       *testing.T
	store   *Store
	backend *heldLists
}

func newListRig(t *testing.T) listRig {
	backend := &heldLists{memoryBackend: &memoryBackend{records: map[RecordID]memoryRecord{}}, answer: make(chan struct{})}
	return listRig{t, &Store{backend: backend}, backend}
}

func (r listRig) write(release string) RecordID {
	record := &Record{Head: Head{ID: RecordID{"apps", release, 1}}}
	if err := r.backend.create(r.t.Context(), record, nil); err != nil {
		r.t.Fatal(err)
	}
	return record.ID
}

// ask returns once the release's list is sent or queued.
func (r listRig) ask(ctx context.Context, release string) <-chan listing {
	result := make(chan listing, 1)
	go func() {
		heads, err := r.store.listHeads(ctx, spec.ID{Namespace: "apps", Name: release})
		found := listing{err: err}
		for _, head := range heads {
			found.ids = append(found.ids, head.ID)
		}
		result <- found
	}()
	synctest.Wait()
	return result
}

func (r listRig) expect(result <-chan listing, want ...RecordID) {
	r.t.Helper()
	if found := <-result; found.err != nil || !slices.Equal(found.ids, want) {
		r.t.Errorf("listed %v with error %v, want %v", found.ids, found.err, want)
	}
}

func TestReleasesShareOnlyAListThatIsSentAfterTheyAsk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newListRig(t)
		early := r.ask(t.Context(), "web")
		web := r.write("web")
		db := r.write("db")
		lateWeb := r.ask(t.Context(), "web")
		lateDB := r.ask(t.Context(), "db")
		impossible := r.ask(t.Context(), "a),b")
		close(r.backend.answer)

		r.expect(early)
		r.expect(lateWeb, web)
		r.expect(lateDB, db)
		r.expect(impossible)
		if want := []string{"name in (web)", "name in (web,db)"}; !slices.Equal(r.backend.selectors, want) {
			t.Errorf("sent %q, want %q", r.backend.selectors, want)
		}
	})
}

func TestSharedListOutlivesTheReleaseThatSendsIt(t *testing.T) {
	for _, sent := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			r := newListRig(t)
			db := r.write("db")
			first := r.ask(t.Context(), "cache")
			ctx, cancel := context.WithCancel(t.Context())
			sender := r.ask(ctx, "web")
			sharer := r.ask(t.Context(), "db")
			if sent {
				r.backend.answer <- struct{}{}
				synctest.Wait()
			}
			cancel()
			if found := <-sender; !errors.Is(found.err, context.Canceled) {
				t.Errorf("the cancelled release got %v", found)
			}
			close(r.backend.answer)
			r.expect(first)
			r.expect(sharer, db)
		})
	}
}

func TestSharedListNamesABoundedNumberOfReleases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newListRig(t)
		results := map[RecordID]<-chan listing{}
		for i := range 2 + maxNamesInSelector {
			id := r.write(fmt.Sprint("app-", i))
			results[id] = r.ask(t.Context(), id.Release)
		}
		close(r.backend.answer)
		for id, result := range results {
			r.expect(result, id)
		}
		if sent := len(r.backend.selectors); sent != 3 {
			t.Errorf("sent %d lists, want one for the first release, a full one, and one for the last", sent)
		}
	})
}
