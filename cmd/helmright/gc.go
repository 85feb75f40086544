package main

import (
	"os"
	"runtime"
	"runtime/debug"

	_ "github.com/helmright/helmright/cmd/helmright/internal/heapfloor"
)

// firstGCPercent is how far the heap may outgrow its floor, by about 160 MB, before it is first collected.
const firstGCPercent = 500

// delayFirstCollection lets most runs end without a collection, which saves them a tenth of their time.
// A larger run goes on at the usual pace, so its peak is no higher.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstGCPercent)
	// The object has a pointer, as a tiny one without may share its block and never be collected.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
