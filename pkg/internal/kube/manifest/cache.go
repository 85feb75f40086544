package manifest

import (
	"crypto/sha256"
	"sync"
	"sync/atomic"
)

// maxCached bounds the memory of a Cache.
const maxCached = 32 << 20

// Cache remembers documents by their text. A run reads the same ones many times, as old and new and when it plans
// and writes, and YAML is slow to read. It is safe for concurrent use, and a nil one remembers nothing.
type Cache struct {
	documents sync.Map // of JSON, by the digest of the text
	size      atomic.Int64
}

func (c *Cache) toJSON(text string) ([]byte, error) {
	if c == nil {
		return toJSON(text)
	}
	key := sha256.Sum256([]byte(text))
	if data, known := c.documents.Load(key); known {
		return data.([]byte), nil
	}
	data, err := toJSON(text)
	if err == nil && c.size.Add(int64(len(data))) <= maxCached {
		c.documents.Store(key, data)
	}
	return data, err
}
