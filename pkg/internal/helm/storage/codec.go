package storage

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"sync"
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
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return compressor
}}

// pack encodes a release's JSON as Helm does: gzip, then base64.
func pack(raw []byte) ([]byte, error) {
	var packed bytes.Buffer
	var compressor *gzip.Writer
	if len(raw) < smallPayload {
		compressor, _ = quickCompressors.Get().(*gzip.Writer)
		defer quickCompressors.Put(compressor)
		compressor.Reset(&packed)
	} else {
		compressor, _ = gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	}
	if _, err := compressor.Write(raw); err != nil {
		return nil, err
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes()), nil
}

// unpack also takes records that are not compressed, as Helm does.
func unpack(data []byte) ([]byte, error) {
	packed, err := base64.StdEncoding.AppendDecode(nil, data)
	if err != nil || !bytes.HasPrefix(packed, []byte{0x1f, 0x8b}) {
		return packed, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(reader, maxUnpacked+1))
	if len(raw) > maxUnpacked {
		return nil, fmt.Errorf("it unpacks to more than %d MiB", maxUnpacked>>20)
	}
	return raw, err
}
