package clitest

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// HelmBinary is one of Helm's own programs in .tools/bin.
type HelmBinary string

// The major versions of Helm.
const (
	Helm3 HelmBinary = "helm"
	Helm4 HelmBinary = "helm4"
)

// Helm starts Helm's binary in Dir, on the namespace.
func (e *Env) Helm(binary HelmBinary, args ...string) *Process {
	e.Helper()
	program, err := testcluster.Program(string(binary))
	e.Must(err)
	args = append([]string{"--kubeconfig", e.Kubeconfig, "--namespace", e.Namespace}, args...)
	return e.start(func(ctx context.Context, p *Process) int { return p.exec(ctx, program, "", args) })
}

// Comparison takes each step for the release "web" twice: with Helm in one namespace, and with helmright in another.
// After each step it fails the test unless both have the same Snapshot.
type Comparison struct {
	Ours, Theirs *Env
	// IgnoreManagedFields leaves out who owns which field, which differs between client-side and server-side apply.
	IgnoreManagedFields bool
	// Resources, if any are named, are the only ones that are compared. That is much quicker.
	Resources []string

	binary HelmBinary
}

// CompareWith starts a Comparison in which helmright works in e, and Helm in a new namespace of the same cluster.
func (e *Env) CompareWith(binary HelmBinary) *Comparison {
	theirs := newEnv(e.T, e.Cluster)
	if e.Jobs != nil {
		theirs.Jobs = e.Cluster.Jobs(e, theirs.Namespace)
	}
	return &Comparison{Ours: e, Theirs: theirs, binary: binary}
}

// Both does the same on each side, such as writing a chart or editing an object by hand.
func (c *Comparison) Both(do func(*Env)) {
	do(c.Theirs)
	do(c.Ours)
}

// Upgrade is an install or an upgrade of the chart ./app.
type Upgrade struct {
	// Values are YAML.
	Values string
	// Flags are Helm's, and Keys the release's keys that mean the same, such as "--atomic" and "atomic: true".
	Flags, Keys string
	// Code is the exit code of both.
	Code int
}

// Upgrade runs `helm upgrade --install` and `helmright sync`.
func (c *Comparison) Upgrade(step Upgrade) {
	c.Ours.Helper()
	c.Both(func(e *Env) { e.Write("values.yaml", step.Values) })
	c.Ours.Web("values: [values.yaml], " + step.Keys)
	c.Step(step.Code, "upgrade --install web ./app --create-namespace --values values.yaml "+step.Flags, "sync")
}

// Uninstall runs `helm uninstall` and `helmright destroy`.
func (c *Comparison) Uninstall() {
	c.Ours.Helper()
	c.Step(0, "uninstall web", "destroy")
}

// Rollback runs `helm rollback` on both sides, which shows that Helm can go back to a revision that helmright wrote.
// For helmright's own rollback, let an atomic Upgrade fail.
func (c *Comparison) Rollback(revision int) {
	c.Ours.Helper()
	c.HelmOnBoth("rollback web " + strconv.Itoa(revision))
}

// HelmOnBoth runs one of Helm's command lines, split at spaces, on both sides.
func (c *Comparison) HelmOnBoth(line string) {
	c.Ours.Helper()
	c.Both(func(e *Env) { e.Helm(c.binary, strings.Fields(line)...).Exits(0) })
	c.check(line)
}

// Step runs any two command lines, split at spaces, and expects the exit code of both.
func (c *Comparison) Step(code int, helm, helmright string) {
	c.Ours.Helper()
	theirs := c.Theirs.Helm(c.binary, strings.Fields(helm)...)
	c.Ours.Run(code, strings.Fields(helmright)...)
	theirs.Exits(code)
	if code != 0 {
		c.Ours.Logf("%s said: %s", c.binary, theirs.Text())
	}
	c.check(helm)
}

// Difference describes how the two sides differ now, and is empty if they do not.
func (c *Comparison) Difference() string {
	c.Ours.Helper()
	return cmp.Diff(c.Theirs.Snapshot(!c.IgnoreManagedFields, c.Resources...), c.Ours.Snapshot(!c.IgnoreManagedFields, c.Resources...))
}

func (c *Comparison) check(step string) {
	c.Ours.Helper()
	deadline := time.Now()
	if c.Ours.Jobs == nil {
		deadline = deadline.Add(30 * time.Second) // Controllers may be further on one side than on the other.
	}
	for difference := c.Difference(); difference != ""; difference = c.Difference() {
		if time.Now().After(deadline) {
			c.Ours.Fatalf("after %s (-%s +helmright):\n%s", step, c.binary, difference)
		}
		time.Sleep(250 * time.Millisecond)
	}
}
