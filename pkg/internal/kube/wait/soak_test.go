package wait

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestSoakLetsAWorkloadBeScaled(t *testing.T) {
	// Each step is the number of wanted pods and of ready ones. Only the last step of the second list loses a pod.
	for steps, want := range map[string]state{"2/2 4/2 4/4 1/4 1/1 3/1": pending, "2/2 4/2 4/1": failed} {
		judge := staysMet(Goal{Target: targetOfKind(deploymentKind), rule: rolloutRules[deploymentKind]})
		var got verdict
		for step := range strings.FieldsSeq(steps) {
			if got.state == failed {
				t.Errorf("%s: failed before %s", steps, step)
			}
			wanted, ready, _ := strings.Cut(step, "/")
			text := fmt.Sprintf("{kind: Deployment, spec: {replicas: %s}, status: {readyReplicas: %s}}", wanted, ready)
			got = judge(view{object: parseObject(t, text)})
		}
		if got.state != want {
			t.Errorf("%s: got %+v", steps, got)
		}
	}
}

func TestSoakEndsAtARestartOfItsOwnPods(t *testing.T) {
	f := newFixture(t)
	target, set := f.deployment("web")
	f.setReadyPods(set, 2)
	labels := map[string]string{"app": "web", "pod-template-hash": "1"}
	status := inState("Running", running)
	status.ContainerStatuses[0].RestartCount = 4
	_, own := f.pod(metav1.ObjectMeta{Name: "own", Labels: labels, OwnerReferences: ownedBy(set, replicaSetKind.WithVersion("v1"))}, status)
	f.pod(metav1.ObjectMeta{Name: "stranger", Labels: labels}, inState("Running", crashLoop))
	goals := ReadyGoals(spec.Options{}, []Target{target})

	began := time.Now()
	f.ok(nil, f.waiter.Soak(t.Context(), goals, time.Second))
	if took := time.Since(began); took < time.Second {
		t.Errorf("a soak of a second took %s", took)
	}

	result := f.start(func(ctx context.Context) error { return f.waiter.Soak(ctx, goals, time.Hour) })
	// The count rises until the soak, whenever it has read the first, sees a higher one.
	testcluster.Eventually(t, "the soak to end", func() bool {
		status.ContainerStatuses[0].RestartCount++
		f.setPodStatus(own, status)
		return len(result) > 0
	})
	err := <-result
	f.wantFailure(err, "Deployment web has a container that did not keep running, main in the pod own")
	if failed, _ := errors.AsType[*Error](err); len(failed.unready[0].failedPods) != 1 {
		t.Errorf("the pod is not described: %+v", failed.unready[0])
	}
}
