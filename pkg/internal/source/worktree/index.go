package worktree

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // it is git's name for a file's content
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// The layout of versions 2 and 3 of git's index, as gitformat-index(5) gives it.
const (
	headerSize   = 12
	statSize     = 40
	extendedFlag = 0x4000
	regularFile  = 0b1000
	// An entry with this extended flag is left out of a sparse checkout.
	skipWorktreeFlag = 0x4000
)

var errIndexForm = errors.New("only git can read this index")

// indexEntry is a tracked regular file as it was when it was last checked out or staged.
type indexEntry struct {
	path     string
	size     uint32
	modified time.Time
	id       []byte
}

// differsFromIndex reports whether a tracked file was edited, deleted or staged.
func differsFromIndex(root, gitDir string, idSize int) (bool, error) {
	path := filepath.Join(gitDir, "index")
	index, err := os.ReadFile(path)
	written, statErr := os.Stat(path)
	if err = errors.Join(err, statErr); err != nil {
		return false, err
	}
	entries, extensions, err := parseIndex(index, idSize)
	if err != nil || bytes.HasPrefix(extensions, []byte("link")) {
		return false, errIndexForm
	}
	// Staging a change marks the root of the index's cached tree as invalid, until the next commit.
	if bytes.HasPrefix(extensions, []byte("TREE")) && bytes.HasPrefix(extensions[min(8, len(extensions)):], []byte("\x00-1 ")) {
		return true, nil
	}
	for _, entry := range entries {
		if changed, err := entry.differs(root, written.ModTime()); changed || err != nil {
			return changed, err
		}
	}
	return false, nil
}

func parseIndex(index []byte, idSize int) (entries []indexEntry, extensions []byte, err error) {
	number := binary.BigEndian
	if len(index) < headerSize || string(index[:4]) != "DIRC" || number.Uint32(index[4:]) > 3 {
		return nil, nil, errIndexForm
	}
	rest := index[headerSize:]
	for range number.Uint32(index[8:]) {
		pathAt, skipped := statSize+idSize+2, false
		if len(rest) < pathAt+2 {
			return nil, nil, errIndexForm
		}
		if number.Uint16(rest[pathAt-2:])&extendedFlag != 0 {
			pathAt, skipped = pathAt+2, number.Uint16(rest[pathAt:])&skipWorktreeFlag != 0
		}
		path, _, _ := bytes.Cut(rest[pathAt:], []byte{0})
		if number.Uint32(rest[24:])>>12 == regularFile && !skipped {
			entries = append(entries, indexEntry{
				path: string(path), size: number.Uint32(rest[36:]), id: rest[statSize : statSize+idSize],
				modified: time.Unix(int64(number.Uint32(rest[8:])), int64(number.Uint32(rest[12:]))),
			})
		}
		// One to eight zero bytes pad an entry to a multiple of eight.
		rest = rest[min((pathAt+len(path)+8)&^7, len(rest)):]
	}
	return entries, rest, nil
}

func (e indexEntry) differs(root string, indexWritten time.Time) (bool, error) {
	path := filepath.Join(root, e.path)
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular():
		return true, nil
	case err != nil:
		return false, err
	// A file as new as the index may have been edited within one tick of the clock.
	case info.Size() == int64(e.size) && info.ModTime().Equal(e.modified) && e.modified.Before(indexWritten):
		return false, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	digest := sha256.New()
	if len(e.id) == sha1.Size {
		digest = sha1.New() //nolint:gosec // as above
	}
	fmt.Fprintf(digest, "blob %d\x00", info.Size())
	_, err = io.Copy(digest, file)
	return !bytes.Equal(digest.Sum(nil), e.id), err
}
