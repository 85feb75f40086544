package wait

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"github.com/helmright/helmright/pkg/internal/kube"
)

const (
	logLinesShown  = 20
	longestLogLine = 2000
	// logBacklog is how much of what a container wrote before its stream was opened is shown.
	logBacklog = 1000
)

// readLog calls each for the lines of a log, if it can be read.
// It never gives part of a line, because half a secret would not be recognised and masked.
func (w Waiter) readLog(ctx context.Context, pod *corev1.Pod, options corev1.PodLogOptions, each func(line string)) {
	stream, err := w.Client.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &options).Stream(ctx)
	if err != nil {
		w.noteRefusal(err)
		return
	}
	defer func() { _ = stream.Close() }()
	reader := bufio.NewReaderSize(stream, 2*longestLogLine)
	for length := 0; ; {
		part, err := reader.ReadSlice('\n')
		length += len(part)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && (!errors.Is(err, io.EOF) || length == 0):
			return
		case length > longestLogLine:
			each(fmt.Sprintf("(a line of %d bytes)", length))
		default:
			each(strings.TrimRight(string(part), "\r\n"))
		}
		length = 0
	}
}

// tail returns the last lines of a container's log, or of that of its run before, each after the container's name.
func (w Waiter) tail(ctx context.Context, pod *corev1.Pod, container string, previous bool) []string {
	var lines []string
	options := corev1.PodLogOptions{Container: container, Previous: previous, TailLines: new(int64(logLinesShown))}
	w.readLog(ctx, pod, options, func(line string) {
		lines = append(lines[max(0, len(lines)+1-logLinesShown):], container+": "+line)
	})
	return lines
}

// logStreams shows the logs of containers as they are written, for trackLogs.
type logStreams struct {
	waiter  Waiter
	streams []*logStream
}

// logStream is the log of one run of a container.
type logStream struct {
	pod       *corev1.Pod
	container corev1.ContainerStatus
	cancel    context.CancelFunc
	ended     chan struct{}
	shown     atomic.Bool
}

// follow opens a stream for each container that has started since the last call.
func (l *logStreams) follow(ctx context.Context, pods []*corev1.Pod) {
	for _, pod := range pods {
		for _, container := range containersOf(pod) {
			at := slices.IndexFunc(l.streams, func(s *logStream) bool {
				return s.pod.UID == pod.UID && s.container.Name == container.Name && s.container.RestartCount == container.RestartCount
			})
			if at >= 0 {
				l.streams[at].container.State = container.State
			} else if l.waiter.Log != nil && (container.State.Waiting == nil || container.LastTerminationState.Terminated != nil) {
				l.open(ctx, pod, container)
			}
		}
	}
}

func (l *logStreams) open(ctx context.Context, pod *corev1.Pod, container corev1.ContainerStatus) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &logStream{pod: pod, container: container, cancel: cancel, ended: make(chan struct{})}
	l.streams = append(l.streams, s)
	go func() {
		defer close(s.ended)
		l.copy(ctx, s, true)
	}()
}

func (l *logStreams) copy(ctx context.Context, s *logStream, follow bool) {
	name := s.container.Name
	l.waiter.readLog(ctx, s.pod, corev1.PodLogOptions{Container: name, Follow: follow, TailLines: new(int64(logBacklog))}, func(line string) {
		s.shown.Store(true)
		l.waiter.Log(fmt.Sprintf("%s/%s: %s", s.pod.Name, name, line))
	})
}

// stop ends the streams. A container that has exited is read to its end, and one that became ready before its stream was open is read once.
func (l *logStreams) stop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, diagnosisLimit)
	defer cancel()
	kube.Parallel(len(l.streams), func(i int) {
		s := l.streams[i]
		if s.container.State.Running == nil {
			select {
			case <-s.ended:
			case <-ctx.Done():
			}
		}
		s.cancel()
		<-s.ended
		if !s.shown.Load() && s.container.State.Running != nil {
			l.copy(ctx, s, false)
		}
	})
}
