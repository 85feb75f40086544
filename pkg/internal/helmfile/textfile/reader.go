package textfile

import (
	"bytes"
	"os"
	"sync"
)

// Reader reads the files of one run. A pipe or a device gives its content only once, so that is kept for every
// later call. A regular file is read anew, since a hook may have changed it. It is safe for concurrent use.
type Reader struct {
	streams sync.Map
}

// Read reads a file, without its byte order mark and with plain line feeds.
func (r *Reader) Read(path string) (*Text, error) {
	content, err := r.ReadBytes(path)
	if err != nil {
		return nil, err
	}
	return decode(Display(path), content)
}

// ReadBytes reads a file of at most MaxSize bytes as it is. A nil Reader keeps nothing.
func (r *Reader) ReadBytes(path string) ([]byte, error) {
	read := func() ([]byte, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		return readBounded(path, file)
	}
	if info, err := os.Stat(path); r == nil || err != nil || info.Mode().IsRegular() || info.IsDir() {
		return read()
	}
	stored, _ := r.streams.LoadOrStore(path, sync.OnceValues(read))
	readOnce, _ := stored.(func() ([]byte, error))
	content, err := readOnce()
	return bytes.Clone(content), err
}
