package manifest

import (
	"crypto/sha256"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime"
)

// maxCached bounds the text whose documents a Cache holds, and so its memory.
const maxCached = 24 << 20

// Cache remembers documents by their text. A run reads the same ones many times, as old and new and when it plans
// and writes, and YAML is slow to read. It is safe for concurrent use, and a nil one remembers nothing.
type Cache struct {
	bodies sync.Map // by the digest of the text
	size   atomic.Int64
}

// decode returns a body that the caller may change.
func (c *Cache) decode(text string) (map[string]any, error) {
	if c == nil {
		return decode(text)
	}
	key := sha256.Sum256([]byte(text))
	if body, known := c.bodies.Load(key); known {
		return runtime.DeepCopyJSON(body.(map[string]any)), nil
	}
	body, err := decode(text)
	if err == nil && c.size.Add(int64(len(text))) <= maxCached {
		c.bodies.Store(key, runtime.DeepCopyJSON(body))
	}
	return body, err
}
