package testnode

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Behaviour is what a container does. It is the last part of its image's name, without the tag.
// A container with any other image is ready if it is meant to keep running, and otherwise exits 0.
type Behaviour string

// The behaviours without a number.
const (
	Ready    Behaviour = "ready"    // runs for ever and is ready, even in a Job
	Done     Behaviour = "done"     // exits 0 if it is meant to end, as any unknown image does
	Unready  Behaviour = "unready"  // runs for ever and is never ready, so a Job hangs
	Crash    Behaviour = "crash"    // exits 1 each time, so a Job fails
	Missing  Behaviour = "missing"  // cannot be pulled
	NoConfig Behaviour = "noconfig" // cannot be started, for want of a Secret
)

// Slow is ready, or exits 0, after that many seconds.
func Slow(seconds int) Behaviour { return Behaviour(fmt.Sprint("slow-", seconds)) }

// CrashTimes exits 1 that many times in one pod, and then works.
func CrashTimes(n int) Behaviour { return Behaviour(fmt.Sprint("crash-", n)) }

// Only works in n pods of a namespace at a time, and crashes in the others.
func Only(n int) Behaviour { return Behaviour(fmt.Sprint("only-", n)) }

// ImageTemplate gives an image for a chart's template, whose container is Done if the condition holds and otherwise crashes.
func ImageTemplate(condition string) string {
	return fmt.Sprintf("{{ if %s }}%s{{ else }}%s{{ end }}", condition, Done.Image(), Crash.Image())
}

// Image is an image that behaves so.
func (b Behaviour) Image() string { return "example.test/" + string(b) + ":1" }

// Annotation on a pod holds a Behaviour that counts instead of its images, from the moment that it is set.
const Annotation = "example.test/behaviour"

func behaviourOf(pod *corev1.Pod, image string) Behaviour {
	if set := pod.Annotations[Annotation]; set != "" {
		return Behaviour(set)
	}
	name, _, _ := strings.Cut(path.Base(image), ":")
	return Behaviour(name)
}

// number returns N if the behaviour is prefix followed by N.
func (b Behaviour) number(prefix string) (int, bool) {
	digits, found := strings.CutPrefix(string(b), prefix)
	n, err := strconv.Atoi(digits)
	return n, found && err == nil
}

// A kubelet passes through the same states, only more slowly.
const (
	startupTime  = 200 * time.Millisecond
	errorTime    = 500 * time.Millisecond
	firstBackoff = 2 * time.Second
	maxBackoff   = 30 * time.Second
)

// container is a simulated container. It changes state when its deadline passes, and never if that is zero.
type container struct {
	behaviour Behaviour
	// finite says that the container is meant to end, and restarts that it is started again after a failure.
	finite, restarts bool
	status           corev1.ContainerStatus
	deadline         time.Time
}

func (c *container) enter(state corev1.ContainerState, now time.Time, lasts time.Duration) {
	c.status.State, c.status.Started, c.status.Ready, c.deadline = state, new(state.Running != nil), false, time.Time{}
	if lasts > 0 {
		c.deadline = now.Add(lasts)
	}
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func (c *container) start(now time.Time) {
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(now)}}
	switch seconds, slow := c.behaviour.number("slow-"); {
	case c.behaviour == Missing:
		c.enter(waiting("ErrImagePull", fmt.Sprintf("failed to pull image %q: not found", c.status.Image)), now, errorTime)
	case c.behaviour == NoConfig:
		c.enter(waiting("CreateContainerConfigError", `secret "settings" not found`), now, 0)
	case c.behaviour == Unready:
		c.enter(running, now, 0)
	case slow:
		c.enter(running, now, max(startupTime, time.Duration(seconds)*time.Second))
	default:
		c.enter(running, now, startupTime)
	}
}

func (c *container) exit(code int32, now time.Time) {
	ended := &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Completed", FinishedAt: metav1.NewTime(now)}
	if running := c.status.State.Running; running != nil {
		ended.StartedAt = running.StartedAt
	}
	var lasts time.Duration
	if code != 0 {
		ended.Reason = "Error"
		if c.restarts {
			lasts = errorTime
		}
	}
	c.enter(corev1.ContainerState{Terminated: ended}, now, lasts)
}

// ended reports whether the container will not run again.
func (c *container) ended() bool { return c.status.State.Terminated != nil && c.deadline.IsZero() }

func (c *container) succeeded() bool { return c.ended() && c.status.State.Terminated.ExitCode == 0 }

// advance takes one step if one is due, so that a watcher sees every state.
func (c *container) advance(now time.Time) {
	if c.deadline.IsZero() || now.Before(c.deadline) {
		return
	}
	crashes, _ := c.behaviour.number("crash-")
	switch state := c.status.State; {
	case state.Terminated != nil:
		pause := min(firstBackoff<<min(c.status.RestartCount, 8), maxBackoff)
		c.status.LastTerminationState = state
		c.enter(waiting("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=%s", pause, c.status.Name)), now, pause)
	case state.Waiting != nil && c.behaviour == Missing:
		c.enter(waiting("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q", c.status.Image)), now, 0)
	case state.Waiting != nil:
		c.status.RestartCount++
		c.start(now)
	case c.behaviour == Crash || int(c.status.RestartCount) < crashes:
		c.exit(1, now)
	case c.finite && c.behaviour != Ready:
		c.exit(0, now)
	default:
		c.status.Ready, c.deadline = true, time.Time{}
	}
}
