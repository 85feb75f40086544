package storage

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"strconv"
	"testing"
)

// prose compresses better with more effort.
func prose(size int) []byte {
	random := rand.New(rand.NewPCG(5, 6))
	words := make([]uint32, 3000)
	for i := range words {
		words[i] = random.Uint32() >> random.IntN(28)
	}
	var text []byte
	for len(text) < size {
		text = append(strconv.AppendUint(text, uint64(words[random.IntN(len(words))]), 36), ' ')
	}
	return text[:size]
}

func TestWhatFitsForHelmFitsAndIsReadableByIt(t *testing.T) {
	// This size is just under what Helm's compressor gets into a record, and over what the quick one does.
	sample := prose(2 << 20)
	best, _ := gzip.NewWriterLevel(nil, gzip.BestCompression)
	packedSample, _ := packWith(best, sample)
	largest := len(sample) * (maxRecord - 2*recordHeadroom) / len(packedSample)
	if packed, _ := packWith(quickCompressors.New().(compressor), prose(largest)); len(packed) <= maxRecord-recordHeadroom {
		t.Fatalf("the text is too easy: the quick compressor gets it into %d bytes", len(packed))
	}
	for _, size := range []int{100, largest} {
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
