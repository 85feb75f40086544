package download

import (
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"
	"time"
)

const progressEvery = 2 * time.Second

var errStalled = fmt.Errorf("the server sent nothing for %s", stallTimeout)

// watchedBody reports how far a slow download is, and ends one that has stalled.
type watchedBody struct {
	body     io.ReadCloser
	abort    func()
	name     string
	total    int64
	log      *slog.Logger
	received int64
	reported time.Time
	stall    *time.Timer
	stalled  atomic.Bool
}

// watch calls abort, which must end a waiting Read, at a stall and on Close.
func watch(body io.ReadCloser, abort func(), name string, total int64, log *slog.Logger) *watchedBody {
	w := &watchedBody{body: body, abort: abort, name: name, total: total, log: log, reported: time.Now()}
	w.stall = time.AfterFunc(stallTimeout, func() {
		w.stalled.Store(true)
		abort()
	})
	return w
}

func (w *watchedBody) Read(buffer []byte) (int, error) {
	n, err := w.body.Read(buffer)
	if err != nil && w.stalled.Load() {
		return n, errStalled
	}
	w.stall.Reset(stallTimeout)
	w.received += int64(n)
	if time.Since(w.reported) >= progressEvery {
		w.reported = time.Now()
		amount := Size(w.received)
		if w.total > 0 {
			amount += " of " + Size(w.total)
		}
		w.log.Info(fmt.Sprintf("Downloading %s: %s.", w.name, amount))
	}
	return n, err
}

func (w *watchedBody) Close() error {
	w.stall.Stop()
	defer w.abort()
	return w.body.Close()
}

// Size writes a number of bytes for people.
func Size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
