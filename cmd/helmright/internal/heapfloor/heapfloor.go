// Package heapfloor keeps the garbage collector from running again and again while the heap is small,
// which would cost a short run a sixth of its time.
//
// It imports nothing, so that it is initialized before the libraries whose own initialization fills the heap.
package heapfloor

// Floor is never touched, so it takes no memory, and yet the collector counts it. It is exported so that no tool drops it.
var Floor = make([]byte, 32<<20)
