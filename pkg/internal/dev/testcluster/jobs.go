package testcluster

import (
	"context"
	"slices"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedbatch "k8s.io/client-go/kubernetes/typed/batch/v1"
)

// Outcome is what becomes of a Job.
type Outcome string

// The outcomes.
const (
	Succeed Outcome = "succeed"
	Fail    Outcome = "fail"
	Hang    Outcome = "hang"
)

// FinishedJob is a Job that the stand-in has ended.
type FinishedJob struct {
	Name    string
	Outcome Outcome
}

// Jobs stands in for the Job controller and the kubelet in one namespace. At first it lets every Job succeed.
type Jobs struct {
	client typedbatch.JobInterface

	// mu is held through each write, so that Set and Finished never see one half done.
	mu       sync.Mutex
	outcome  Outcome
	finished []FinishedJob
}

// StartJobs finishes the Jobs of a namespace, which need not exist yet, until ctx ends.
func (c *Cluster) StartJobs(ctx context.Context, namespace string) *Jobs {
	j := &Jobs{client: c.Client.BatchV1().Jobs(namespace), outcome: Succeed}
	go wait.UntilWithContext(ctx, j.watch, 100*time.Millisecond)
	return j
}

// Set decides what becomes of the open Jobs and of later ones.
func (j *Jobs) Set(outcome Outcome) {
	j.mu.Lock()
	j.outcome = outcome
	j.mu.Unlock()
	j.finishOpen(context.Background())
}

// Finished returns the Jobs ended so far, in order.
func (j *Jobs) Finished() []FinishedJob {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.finished)
}

// Open returns the Jobs that have not ended, or none if the server cannot be asked.
func (j *Jobs) Open() []batchv1.Job {
	list, err := j.client.List(context.Background(), metav1.ListOptions{})
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(list.Items, func(job batchv1.Job) bool { return len(job.Status.Conditions) > 0 })
}

func (j *Jobs) watch(ctx context.Context) {
	watcher, err := j.client.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if job, ok := event.Object.(*batchv1.Job); ok && len(job.Status.Conditions) == 0 {
			j.finishOpen(ctx)
		}
	}
}

func (j *Jobs) finishOpen(ctx context.Context) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.outcome == Hang {
		return
	}
	for _, job := range j.Open() {
		job.Status = FinalStatus(&job, j.outcome)
		// A conflict means that the Job changed, and the watch brings it round again.
		if _, err := j.client.UpdateStatus(ctx, &job, metav1.UpdateOptions{}); err == nil {
			j.finished = append(j.finished, FinishedJob{Name: job.Name, Outcome: j.outcome})
		}
	}
}

// FinalStatus is the status of a Job that has succeeded or failed, with the paired conditions that the server demands.
func FinalStatus(job *batchv1.Job, outcome Outcome) batchv1.JobStatus {
	now := metav1.Now()
	status := batchv1.JobStatus{StartTime: &now, Failed: 1}
	reason, conditions := "BackoffLimitExceeded", []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	if outcome == Succeed {
		status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1}
		if job.Spec.Completions != nil {
			status.Succeeded = *job.Spec.Completions
		}
		reason, conditions = "CompletionsReached", []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
	}
	for _, condition := range conditions {
		status.Conditions = append(status.Conditions, batchv1.JobCondition{Type: condition, Status: corev1.ConditionTrue, Reason: reason})
	}
	return status
}
