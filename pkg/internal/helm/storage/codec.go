package storage

import (
	"bufio"
	"bytes"
	stdgzip "compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"
)

const (
	// maxRecord is Kubernetes' limit on the data of a Secret or ConfigMap.
	maxRecord = 1 << 20
	// maxUnpacked stops a crafted record from filling the memory.
	maxUnpacked = 256 << 20
	// smallPayload fits a record however badly it compresses.
	smallPayload = maxRecord / 2
)

// A compressor takes longer to allocate than a small record takes to compress.
var quickCompressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.DefaultCompression) // the level is valid
	return compressor
}}

// pack encodes a release's JSON as Helm does: gzip, then base64.
// It compresses quickly, unless that leaves the record too large.
// Then it takes Helm's compressor, so that whatever fits for Helm fits here.
func pack(raw []byte) ([]byte, error) {
	quick, _ := quickCompressors.Get().(*gzip.Writer)
	defer quickCompressors.Put(quick)
	packed, err := packWith(quick, raw)
	if err != nil || len(packed)+recordHeadroom <= maxRecord {
		return packed, err
	}
	thorough, _ := stdgzip.NewWriterLevel(nil, stdgzip.BestCompression) // the level is valid
	return packWith(thorough, raw)
}

type compressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

func packWith(c compressor, raw []byte) ([]byte, error) {
	var packed bytes.Buffer
	c.Reset(&packed)
	if _, err := c.Write(raw); err != nil {
		return nil, err
	}
	if err := c.Close(); err != nil {
		return nil, err
	}
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes()), nil
}

var decompressors = sync.Pool{New: func() any { return new(gzip.Reader) }}

// withUnpacked lets read stream a record's JSON. It also takes records that are not compressed, as Helm does.
func withUnpacked(data []byte, read func(io.Reader) error) error {
	packed := bufio.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data)))
	if magic, _ := packed.Peek(2); !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return read(packed)
	}
	decompressor, _ := decompressors.Get().(*gzip.Reader)
	defer decompressors.Put(decompressor)
	if err := decompressor.Reset(packed); err != nil {
		return err
	}
	return read(io.LimitReader(decompressor, maxUnpacked+1))
}

// decodeJSON reads a record as leniently as Helm does, in a fraction of the time that encoding/json takes to pass over the chart.
func decodeJSON(raw []byte, into any) error {
	return json.Unmarshal(raw, into, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func unpack(data []byte) (raw []byte, err error) {
	err = withUnpacked(data, func(reader io.Reader) error {
		raw, err = io.ReadAll(reader)
		return err
	})
	if len(raw) > maxUnpacked {
		return nil, fmt.Errorf("it unpacks to more than %d MiB", maxUnpacked>>20)
	}
	return raw, err
}
