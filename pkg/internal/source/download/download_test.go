package download

import (
	"bytes"
	"io"
	"log/slog"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"https://ci:p@ss@h.test/a@1/b":                    "https://h.test/a@1/b",
		`Get "https://token@h.test?sig=abc&ref=v1": down`: `Get "https://h.test?sig=***&ref=v1": down`,
		"git::ssh://git@h.test/r.git@dir?sshkey=a2V5":     "git::ssh://h.test/r.git@dir?sshkey=***",
		"https://ci:8a/b+c@h.test/a":                      "https://h.test/a",
		"git::http://h.test:8080/r.git@dir":               "git::http://h.test:8080/r.git@dir",
		"oci://h.test/app@sha256:00":                      "oci://h.test/app@sha256:00",
	} {
		if got := Redact(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestTrusts(t *testing.T) {
	for _, c := range []struct {
		home, target string
		want         bool
	}{
		{"https://h.test/a", "https://H.test:443/b", true},
		{"http://h.test", "https://h.test", true},
		{"https://h.test", "http://h.test", false},
		{"https://h.test", "https://cdn.h.test", false},
		{"https://h.test", "https://h.test:8443", false},
	} {
		home, _ := url.Parse(c.home)
		target, _ := url.Parse(c.target)
		if Trusts(home, target) != c.want {
			t.Errorf("%s to %s: want %v", c.home, c.target, c.want)
		}
	}
}

func TestSlowDownloadShowsProgressAndAStalledOneEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		go func() {
			time.Sleep(3 * time.Second)
			_, _ = writer.Write(make([]byte, 500))
		}()
		var log bytes.Buffer
		body := watch(reader, func() { _ = reader.Close() }, "big.tgz", 4e6, slog.New(slog.NewTextHandler(&log, nil)))
		defer body.Close()
		if _, err := io.ReadAll(body); err == nil || !strings.Contains(err.Error(), "sent nothing for 1m0s") {
			t.Errorf("the stall gives %v", err)
		}
		if !strings.Contains(log.String(), "Downloading big.tgz: 0.5 kB of 4.0 MB.") {
			t.Errorf("no progress in %q", log.String())
		}
	})
}
