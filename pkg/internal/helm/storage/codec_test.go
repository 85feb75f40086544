package storage

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
)

// prose compresses markedly better with more effort.
func prose(size int) []byte {
	random := rand.New(rand.NewPCG(5, 6))
	var text []byte
	for len(text) < size {
		text = fmt.Appendf(text, "field%d: value of the setting %d\n", random.IntN(300), random.IntN(300))
	}
	return text[:size]
}

func TestWhatFitsForHelmFitsAndIsReadableByIt(t *testing.T) {
	// The larger size is just under what Helm's compressor gets into a record.
	sample := prose(1 << 18)
	best, _ := gzip.NewWriterLevel(nil, gzip.BestCompression)
	packedSample, _ := packWith(best, sample)
	for _, size := range []int{100, len(sample) * (maxRecord - recordHeadroom) / len(packedSample)} {
		raw := prose(size)
		packed, err := pack(raw)
		if err != nil || len(packed)+recordHeadroom > maxRecord {
			t.Fatalf("%d bytes take %d: %v", size, len(packed), err)
		}
		reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(packed)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(reader); err != nil || !bytes.Equal(got, raw) {
			t.Errorf("%d bytes do not read back: %v", size, err)
		}
	}
}
