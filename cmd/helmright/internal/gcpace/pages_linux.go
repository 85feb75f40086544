package gcpace

import (
	"runtime"
	"syscall"
)

// preferHugePages asks the kernel for huge pages in the first part of the heap. Most distributions give them only on request,
// and Go makes none. The page faults of small ones take about a tenth of a short run's time.
func preferHugePages(size int) {
	// The block is never touched. Once it is collected, the runtime puts the next objects in its place.
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // a kernel without huge pages refuses
	runtime.GC()
}
