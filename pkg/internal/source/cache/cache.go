// Package cache keeps downloads between runs. Content is stored under its SHA-256 and
// published by rename, so any number of processes may share one folder without locks.
// The cache only ever saves time: whatever cannot be read or written is fetched again.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/helmright/helmright/pkg/internal/atomicfile"
)

// format names the layout's version. A change to the layout or to a stored form takes a new one.
const format = "v1"

// Cache is a folder that is created on the first write.
type Cache struct {
	// Dir is the folder, or empty to keep nothing.
	Dir string
	Log *slog.Logger
}

// DefaultDir returns the folder that the environment asks for, or "" if there is no home folder.
func DefaultDir() string {
	for _, name := range []string{"HELMRIGHT_CACHE_HOME", "HELMFILE_CACHE_HOME", "XDG_CACHE_HOME"} {
		if parent := os.Getenv(name); parent != "" {
			return filepath.Join(parent, "helmright")
		}
	}
	parent, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(parent, "helmright")
}

// Digest returns the name under which data is stored: its SHA-256 in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Get returns the content with that digest. A damaged entry counts as absent.
func (c *Cache) Get(digest string) ([]byte, bool) {
	data, ok := c.read("blobs", digest)
	if !ok || Digest(data) != digest {
		return nil, false
	}
	return data, true
}

// Put stores data and returns its digest.
func (c *Cache) Put(data []byte) string {
	digest := Digest(data)
	c.write("blobs", digest, data)
	return digest
}

// Record says what a name, such as a URL, stood for when it was last fetched.
type Record struct {
	// Content is the digest of the stored content.
	Content string `json:"content"`
	// Origin is the digest of what was downloaded, of which the content may be a digested form.
	Origin       string `json:"origin,omitempty"`
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"lastModified,omitempty"`
}

// Lookup returns the record for name and its content, if both are whole.
func (c *Cache) Lookup(name string) (Record, []byte, bool) {
	var record Record
	text, ok := c.read("records", Digest([]byte(name)))
	if !ok || json.Unmarshal(text, &record) != nil {
		return Record{}, nil, false
	}
	content, ok := c.Get(record.Content)
	if !ok {
		return Record{}, nil, false
	}
	return record, content, true
}

// Remember stores content and a record of it. Only a digest of name is written, as a URL may hold a token.
func (c *Cache) Remember(name string, record Record, content []byte) {
	record.Content = c.Put(content)
	if text, err := json.Marshal(record); err == nil {
		c.write("records", Digest([]byte(name)), text)
	}
}

// Usage counts the cache's files and their bytes.
func (c *Cache) Usage() (files int, size int64, err error) {
	if c.Dir == "" {
		return 0, 0, nil
	}
	err = filepath.WalkDir(filepath.Join(c.Dir, format), func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && !info.IsDir() {
			files++
			size += info.Size()
		}
		return err
	})
	return files, size, err
}

// Clear removes what the cache stored, and nothing else that its folder may hold.
func (c *Cache) Clear() error {
	if c.Dir == "" {
		return nil
	}
	return os.RemoveAll(filepath.Join(c.Dir, format))
}

func (c *Cache) read(kind, digest string) ([]byte, bool) {
	// A digest may come from a server, so it must not be able to name another path.
	if _, err := hex.DecodeString(digest); err != nil || c.Dir == "" {
		return nil, false
	}
	data, err := os.ReadFile(filepath.Join(c.Dir, format, kind, digest))
	return data, err == nil
}

func (c *Cache) write(kind, digest string, data []byte) {
	if c.Dir == "" {
		return
	}
	dir := filepath.Join(c.Dir, format, kind)
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		err = atomicfile.Write(filepath.Join(dir, digest), data, 0o600)
	}
	if err != nil {
		c.Log.Debug(fmt.Sprintf("A download is not cached: %v.", err))
	}
}
