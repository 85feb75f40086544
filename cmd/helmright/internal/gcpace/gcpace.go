// Package gcpace lets a short run end without a garbage collection, which saves it up to a tenth of its time.
// It is a package of its own, with few imports, so that it is initialized before the large libraries are.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstCollectionAt is how much memory the runtime may hold before it first collects.
const firstCollectionAt = 180 << 20

// hugePagesUpTo leaves room below firstCollectionAt for what the runtime keeps beside the heap.
const hugePagesUpTo = 144 << 20

// A larger run collects at the default pace after the first one.
func init() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	limit := debug.SetMemoryLimit(firstCollectionAt)
	percent := debug.SetGCPercent(-1)
	preferHugePages(hugePagesUpTo)
	// The cleanup runs after the first collection. The object has a pointer, as a tiny one without may never be collected.
	runtime.AddCleanup(new(*int), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
