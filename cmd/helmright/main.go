// Command helmright brings every Helm release to what a helmfile says.
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/klog/v2"

	_ "github.com/helmright/helmright/cmd/helmright/internal/gcpace" // it puts off the first garbage collection
	"github.com/helmright/helmright/pkg/cli"
)

// lastResort ends a signalled run that is stuck in what cannot be cancelled, such as a chart's endless loop.
const lastResort = 9800 * time.Millisecond

func main() {
	// Whatever client-go logs also comes back as an error.
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
	log.SetFlags(0)

	// Without this, a closed pipe (`helmright apply | head`) would kill a run in mid-write.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)

	ctx, stop := context.WithCancelCause(context.Background())
	var signalled atomic.Int32
	go func() {
		name, code := describe(<-signals)
		signalled.Store(int32(code))
		stop(fmt.Errorf("stopped by %s", name))
		select {
		case second := <-signals:
			_, code = describe(second)
		case <-time.After(lastResort):
		}
		os.Exit(int(code))
	}()

	code := cli.RunWithLog(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, log.SetOutput)
	if signalled.Load() != 0 {
		code = int(signalled.Load())
	}
	os.Exit(code)
}

// describe gives a signal's name and the exit code that shells use for it.
func describe(received os.Signal) (name string, code uint8) {
	if received == os.Interrupt {
		return "SIGINT", 130
	}
	return "SIGTERM", 143
}
