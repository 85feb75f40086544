package lease

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

func newLock(t *testing.T) *Lock {
	t.Parallel()
	cluster := testcluster.Get(t)
	return &Lock{
		Leases: cluster.Client.CoordinationV1().Leases("default"), Release: cluster.Namespace(t),
		Holder: Holder{ID: "us"}, Duration: 15 * time.Second, Timeout: time.Minute, Waiting: func(string) {},
	}
}

// theirs stores a Lease of two seconds in format version 1, renewed at a time by its holder's clock.
func theirs(t *testing.T, lock *Lock, renewed time.Time) *coordinationv1.Lease {
	lease, err := lock.Leases.Create(t.Context(), &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: "helmright." + lock.Release, Annotations: map[string]string{
			"helmright/format": "1", "helmright/user": "ci", "helmright/host": "runner", "helmright/job": "https://ci.example.test/7",
		}},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: new("them"), LeaseDurationSeconds: new(int32(2)), RenewTime: &metav1.MicroTime{Time: renewed},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return lease
}

func TestLeaseFromTheFutureRunsOutAllTheSame(t *testing.T) {
	lock := newLock(t)
	theirs(t, lock, time.Now().Add(time.Hour))
	began := time.Now()
	held, err := lock.Acquire(t.Context(), t.Context())
	if err != nil || time.Since(began) < 2*time.Second {
		t.Fatalf("took it after %s: %v", time.Since(began), err)
	}
	if err := held.Release(); err != nil {
		t.Error(err)
	}
}

func TestLeaseFromThePastLivesWhileItIsRenewed(t *testing.T) {
	lock := newLock(t)
	lease := theirs(t, lock, time.Now().Add(-time.Hour))
	lock.Timeout = 3 * time.Second
	lock.Waiting = func(string) {
		lease.Spec.RenewTime.Time = lease.Spec.RenewTime.Add(time.Second)
		var err error
		if lease, err = lock.Leases.Update(t.Context(), lease, metav1.UpdateOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := lock.Acquire(t.Context(), t.Context()); err == nil ||
		!strings.Contains(err.Error(), "ci@runner (https://ci.example.test/7) still holds") {
		t.Errorf("got %v", err)
	}
}

func TestHolderThatFellBehindWritesOnlyAfterARenewal(t *testing.T) {
	lock := newLock(t)
	held, err := lock.Acquire(t.Context(), t.Context())
	if err != nil {
		t.Fatal(err)
	}
	held.renewed.Store(new(time.Now().Add(-11 * time.Second)))
	if err := held.check(t.Context()); err != nil || time.Now().After(held.safeUntil()) {
		t.Errorf("a write passed with the Lease safe until %s: %v", held.safeUntil(), err)
	}
	held.renewed.Store(new(time.Now().Add(-time.Minute)))
	if err := held.check(t.Context()); !errors.Is(err, ErrLost) || !errors.Is(context.Cause(held.Context()), ErrLost) {
		t.Errorf("after a long freeze: %v", err)
	}
}

func TestHolderNamesItsJob(t *testing.T) {
	t.Setenv("GITHUB_ACTOR", "deployer")
	t.Setenv("GITHUB_SERVER_URL", "https://git.example.test")
	t.Setenv("GITHUB_REPOSITORY", "team/infra")
	t.Setenv("GITHUB_RUN_ID", "7")
	if got := Self().String(); !strings.HasPrefix(got, "deployer@") ||
		!strings.HasSuffix(got, "(https://git.example.test/team/infra/actions/runs/7)") {
		t.Errorf("got %s", got)
	}
}

func TestSilentLeaseOutlastsAShortTimeout(t *testing.T) {
	lock := newLock(t)
	lock.Timeout = 100 * time.Millisecond
	theirs(t, lock, time.Now())
	held, err := lock.Acquire(t.Context(), t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := held.Release(); err != nil {
		t.Error(err)
	}
}

// refusing is a client whose creates the server forbids.
type refusing struct {
	coordination.LeaseInterface
	message string
}

func (r refusing) Create(_ context.Context, lease *coordinationv1.Lease, _ metav1.CreateOptions) (*coordinationv1.Lease, error) {
	return nil, apierrors.NewForbidden(coordinationv1.Resource("leases"), lease.Name, errors.New(r.message))
}

func TestOnlyRBACMeansNoPermission(t *testing.T) {
	lock := newLock(t)
	leases := lock.Leases
	lock.Timeout = 0
	for message, want := range map[string]bool{
		`User "ci" cannot create resource "leases" in API group "coordination.k8s.io"`:                  true,
		"exceeded quota: few, requested: count/leases=1, used: count/leases=1, limited: count/leases=1": false,
		"denied by a policy": false,
	} {
		lock.Leases = refusing{leases, message}
		_, err := lock.Acquire(t.Context(), t.Context())
		if err == nil || errors.Is(err, ErrNoPermission) != want || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v", message, err)
		}
	}
}

func TestRefusedCreateStillWaitsForTheHolder(t *testing.T) {
	lock := newLock(t)
	theirs(t, lock, time.Now())
	lock.Leases = refusing{lock.Leases, "exceeded quota: few, limited: count/leases=1"}
	began := time.Now()
	held, err := lock.Acquire(t.Context(), t.Context())
	if err != nil || time.Since(began) < 2*time.Second {
		t.Fatalf("took it after %s: %v", time.Since(began), err)
	}
	if err := held.Release(); err != nil {
		t.Error(err)
	}
}
