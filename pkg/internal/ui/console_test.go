package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/redact"
)

// display keeps what a terminal would show.
type display struct {
	mu   sync.Mutex
	text string
}

var eraseLines = regexp.MustCompile(`^\r\x1b\[(\d+)A\x1b\[J`)

func (d *display) Write(data []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	text := string(data)
	if match := eraseLines.FindStringSubmatch(text); match != nil {
		lines := slices.Collect(strings.Lines(d.text))
		d.text, text = strings.Join(lines[:len(lines)-must(strconv.Atoi(match[1]))], ""), text[len(match[0]):]
	}
	d.text += text
	return len(data), nil
}

func (d *display) expect(t *testing.T, want string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	got := regexp.MustCompile("["+string(spinner)+"]").ReplaceAllString(d.text, "*")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMessages(t *testing.T) {
	const warning = "web/api: Warning: Uses ***.\nweb/api:   Second line.\n"
	for want, options := range map[string]Options{
		"Loaded. files=2\n" + warning: {},
		warning:                       {Quiet: true},
		"Debug: Detail.\nLoaded. files=2\n" + warning: {Quiet: true, Debug: true},
	} {
		var screen display
		console := NewConsole(io.Discard, &screen, knowing(token), options)
		log := console.Logger()
		log.Debug("Detail.")
		log.Info("Loaded.", "files", 2)
		log.With("release", "web/api").Warn("Uses " + token + ".\nSecond line.\n")
		log.Warn("Uses tok-\x1b[1m5f2a9c81.\r\nSecond line.", "release", "web/api")
		screen.expect(t, want)
	}
}

func TestALogGetsChangesAndAHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen display
		console := NewConsole(io.Discard, &screen, knowing(token), Options{})
		defer console.Close()
		console.Activity("web/api", "upgrading with "+token)
		time.Sleep(10500 * time.Millisecond)
		console.Activity("web/api", "waiting for Job migrate")
		console.Activity("web/api", "waiting for Job migrate")
		time.Sleep(65 * time.Second)
		console.Done("web/api")
		time.Sleep(time.Hour)
		screen.expect(t, "web/api: upgrading with ***\nweb/api: waiting for Job migrate\n"+
			"web/api: waiting for Job migrate (41s so far)\nweb/api: waiting for Job migrate (1m11s so far)\n")
	})
}

func TestATerminalGetsLiveLinesThatLeaveNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen display
		console := NewConsole(&screen, &screen, redact.New(), Options{Out: terminal(40), Err: terminal(40)})
		console.Activity("data/db", "waiting for StatefulSet db: 1 of 3 ready")
		time.Sleep(2 * time.Second)
		console.Activity("web", "upgrading")
		console.Logger().Info("A message.")
		console.Diff("web", "+ added\n")
		time.Sleep(1050 * time.Millisecond)
		screen.expect(t, "A message.\nweb\n+ added\n* data/db      3s  waiting for Statefu…\n* web          1s  upgrading\n")

		for i := range 30 {
			console.Activity(fmt.Sprint("r", i), "installing")
		}
		time.Sleep(time.Second)
		synctest.Wait()
		if !strings.HasSuffix(screen.text, "  and 20 more\n") {
			t.Error(screen.text)
		}
		console.Close()
		console.Activity("late", "ignored")
		time.Sleep(time.Second)
		screen.expect(t, "A message.\nweb\n+ added\n")
	})
}

func TestColor(t *testing.T) {
	var screen display
	NewConsole(&screen, io.Discard, redact.New(), Options{Out: Screen{Color: true}}).Diff("web",
		"a, b, C (v1) has changed:\n  - same\n- old\n+ new\n")
	screen.expect(t, "\x1b[1mweb\x1b[0m\n\x1b[33ma, b, C (v1) has changed:\x1b[0m\n  - same\n\x1b[31m- old\x1b[0m\n\x1b[32m+ new\x1b[0m\n")
}

func TestTableAlignsWideCharacters(t *testing.T) {
	var screen display
	NewConsole(&screen, io.Discard, redact.New(), Options{}).Table([]string{"A", "B"}, [][]string{{"世界", "x"}, {"a\nb"}})
	screen.expect(t, "A     B\n世界  x\na b\n")
}

func TestConfirm(t *testing.T) {
	console := NewConsole(io.Discard, io.Discard, redact.New(), Options{})
	in := strings.NewReader("y\r\n\nyep\nno\n YES")
	for i, want := range []bool{true, false, false, false, true} {
		if got, err := console.Confirm(t.Context(), in, "Apply?"); got != want || err != nil {
			t.Errorf("answer %d: %v, %v", i, got, err)
		}
	}
	if got, err := console.Confirm(t.Context(), in, "Apply?"); got || err == nil {
		t.Errorf("at the end of input: %v, %v", got, err)
	}
}

func TestAnOpenQuestionHidesProgressAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen display
		console := NewConsole(io.Discard, &screen, redact.New(), Options{Err: terminal(80)})
		console.Activity("web", "upgrading")
		time.Sleep(time.Second)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		in, keyboard := io.Pipe()
		if got, err := console.Confirm(ctx, in, "Apply?"); got || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, %v", got, err)
		}
		must(0, keyboard.Close())
		console.Close()
		screen.expect(t, "Apply? [y/N] \n")
	})
}
