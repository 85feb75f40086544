package main

import (
	"os"
	"runtime"
	"runtime/debug"

	_ "github.com/helmright/helmright/cmd/helmright/internal/heapfloor"
)

// firstCollectionAt is how much memory the runtime may count, the heap's floor included, before it first collects.
const firstCollectionAt = 210 << 20

// delayFirstCollection lets a short run end without a collection, which saves it up to a tenth of its time.
// A larger run goes on at the usual pace after the first one.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	limit, percent := debug.SetMemoryLimit(firstCollectionAt), debug.SetGCPercent(-1)
	// The object has a pointer, as a tiny one without may share its block and never be collected.
	runtime.AddCleanup(new(*int), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
