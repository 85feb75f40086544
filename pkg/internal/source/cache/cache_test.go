package cache

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestReadersNeverSeeHalfAWrite(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	var group sync.WaitGroup
	for writer := range 8 {
		group.Go(func() {
			content := bytes.Repeat([]byte{byte(writer)}, 1<<16)
			for range 10 {
				c.Remember("name", Record{Origin: Digest(content)}, content)
				if record, got, ok := c.Lookup("name"); !ok || record.Origin != Digest(got) {
					t.Error("a record is missing or belongs to other content")
				}
			}
		})
	}
	group.Wait()
	if files, _, err := c.Usage(); files != 9 || err != nil {
		t.Errorf("%d files (%v), want 8 contents and a record", files, err)
	}
}

func TestClearRemovesOnlyItsOwnFiles(t *testing.T) {
	c := &Cache{Dir: t.TempDir()}
	other := filepath.Join(c.Dir, "notes.txt")
	if err := os.WriteFile(other, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	digest := c.Put([]byte("content"))
	if err := c.Clear(); err != nil {
		t.Fatal(err)
	}
	if _, ok := c.Get(digest); ok {
		t.Error("the content is still there")
	}
	if _, err := os.Stat(other); err != nil {
		t.Error(err)
	}
}

func TestDefaultDir(t *testing.T) {
	names := []string{"XDG_CACHE_HOME", "HELMFILE_CACHE_HOME", "HELMRIGHT_CACHE_HOME"}
	for _, name := range append(names, "HOME", "LocalAppData") {
		t.Setenv(name, "")
	}
	if dir := DefaultDir(); dir != "" {
		t.Errorf("without a home folder: %q", dir)
	}
	for _, name := range names {
		t.Setenv(name, name)
		if dir := DefaultDir(); dir != filepath.Join(name, "helmright") {
			t.Errorf("with %s: %q", name, dir)
		}
	}
}
