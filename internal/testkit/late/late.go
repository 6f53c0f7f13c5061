// Package late delays goroutines as a busy machine does, but far more often, so that a rare race fails a test in a few
// runs. No source file imports this package: the overlay program adds the calls, for `make test-late`.
package late

import (
	"math/rand/v2"
	"runtime"
	"time"
)

const (
	// The shortest delay outlasts the time between two looks of a waiting test.
	shortest, longest = 30 * time.Millisecond, 600 * time.Millisecond
	// rest is for how many times its last delay a place runs freely, so that a flood of messages still gets through.
	rest = 4
)

// restsUntil has no lock, because a lock would order the goroutines and hide their races from the race detector.
var restsUntil [4093]int64

// Maybe delays the calling goroutine about half the time.
//
//go:norace
func Maybe() {
	var callers [5]uintptr
	var place uintptr
	for _, caller := range callers[:runtime.Callers(2, callers[:])] {
		place = place*31 + caller
	}
	until, now := &restsUntil[place%uintptr(len(restsUntil))], time.Now().UnixNano()
	if now < *until || rand.N(2) == 0 {
		return
	}
	delay := shortest
	if rand.N(10) == 0 {
		delay += rand.N(longest - shortest)
	}
	*until = now + int64((1+rest)*delay)
	time.Sleep(delay)
}
