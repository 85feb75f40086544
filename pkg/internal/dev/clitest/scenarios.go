package clitest

import (
	"strings"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// FailUpgrade installs "web", and then has an upgrade to the values fail in its last hook.
func (e *Env) FailUpgrade(values string, templates ...string) {
	e.Helper()
	e.Chart(append(templates, HookJob("post-upgrade"))...)
	e.Web("")
	e.Run(0, "apply")
	e.Jobs.Set(testcluster.Fail)
	e.Web("values: [" + values + "]")
	e.Run(1, "apply")
	e.Equal("history", e.History("web"), "deployed failed")
	e.Jobs.Set(testcluster.Succeed)
}

// HangingApply returns an apply that is waiting for its upgrade hook.
func (e *Env) HangingApply(keys string, args ...string) *Process {
	e.Helper()
	e.Chart(ConfigMap, HookJob("post-upgrade"))
	e.Web("")
	e.Run(0, "apply")
	e.Web("values: [{greeting: new}], " + keys)
	e.Jobs.Set(testcluster.Hang)
	p := e.Start(append([]string{"apply"}, args...)...)
	e.AwaitJob()
	return p
}

// AwaitJob waits until a Job is open.
func (e *Env) AwaitJob() {
	testcluster.Eventually(e, "a hook Job", func() bool { return len(e.Jobs.Open()) > 0 })
}

// FinishedJobs lists the ended Jobs as "name:outcome", in order.
func (e *Env) FinishedJobs() string {
	var names []string
	for _, job := range e.Jobs.Finished() {
		names = append(names, job.Name+":"+string(job.Outcome))
	}
	return strings.Join(names, " ")
}
