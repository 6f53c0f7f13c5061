//go:build flightdeck_overlay

package http

import (
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	flightdeckMaxNodes = 2000
	flightdeckMaxCalls = 100_000
	// Reading the stack is slow, so after this many calls of one function the rest are counted under its last caller.
	flightdeckPlacedCalls = 100
	flightdeckMaxFrames   = 128
)

// Profiler labels are the only state that a goroutine passes on to the goroutines that it starts.

//go:linkname flightdeckLabels runtime/pprof.runtime_getProfLabel
func flightdeckLabels() unsafe.Pointer

//go:linkname flightdeckSetLabels runtime/pprof.runtime_setProfLabel
func flightdeckSetLabels(unsafe.Pointer)

// flightdeckPlace says which request a goroutine works for. It is stored as the goroutine's profiler labels, and is laid
// out so that the profiler reads it as an empty set of labels.
type flightdeckPlace struct {
	mark  *[16]uintptr
	_     [3]uintptr
	span  *flightdeckSpan
	start *flightdeckCall  // the function that started the goroutine
	outer *flightdeckPlace // the place of the goroutine that started this one
	used  atomic.Bool
}

var flightdeckMark [16]uintptr

func flightdeckLabel(place *flightdeckPlace) {
	place.mark = &flightdeckMark
	flightdeckSetLabels(unsafe.Pointer(place))
}

func flightdeckHere() *flightdeckPlace {
	if labels := flightdeckLabels(); labels != nil && *(*unsafe.Pointer)(labels) == unsafe.Pointer(&flightdeckMark) {
		return (*flightdeckPlace)(labels)
	}
	return nil
}

// flightdeckServing gives the request for which this goroutine makes a call. A goroutine that a request started may be a
// worker that goes on to serve other requests. So once the request is over, only the goroutine's first call is attributed
// to it.
func flightdeckServing() *flightdeckSpan {
	place := flightdeckHere()
	if place == nil {
		return nil
	}
	if _, handling := flightdeckStack(); !handling && place.used.Swap(true) && place.span.calls.ended.Load() {
		return nil
	}
	return place.span
}

// flightdeckStack names the functions on the stack, innermost first, and says whether a server called them.
func flightdeckStack() (functions []string, handling bool) {
	var counters [flightdeckMaxFrames]uintptr
	const ours = 3
	frames := runtime.CallersFrames(counters[:runtime.Callers(ours, counters[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.Function == "net/http.flightdeckServe" {
			return functions, true
		}
		functions = append(functions, frame.Function)
	}
	return functions, false
}

type flightdeckCall struct {
	site, function string
	count          int
	callees        []*flightdeckCall
}

type flightdeckSeen struct {
	last  *flightdeckCall
	calls int
}

// flightdeckTree holds the service's own functions that ran for a request.
type flightdeckTree struct {
	ended, cut   atomic.Bool
	mu           sync.Mutex
	root         flightdeckCall
	seen         map[string]*flightdeckSeen
	nodes, calls int
}

// running finds the innermost of the service's functions on a stack.
func (t *flightdeckTree) running(place *flightdeckPlace, functions []string, handling bool) *flightdeckCall {
	call := place.start
	if handling || call == nil {
		call = &t.root
	}
	for i := len(functions) - 1; i >= 0; i-- {
		for _, callee := range call.callees {
			if callee.function == functions[i] {
				call = callee
				break
			}
		}
	}
	return call
}

// flightdeckEnter is called at the start of each of the service's functions. It is linked under a name in package
// runtime, because delve does not step into the functions of that package.
//
//go:linkname flightdeckEnter runtime.flightdeckEnter
//go:noinline
func flightdeckEnter(site string) {
	place := flightdeckHere()
	if place == nil || place.span.calls.ended.Load() || place.span.calls.cut.Load() {
		return
	}
	t := &place.span.calls
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls++
	if t.calls >= flightdeckMaxCalls || t.nodes >= flightdeckMaxNodes {
		t.cut.Store(true)
	}
	seen := t.seen[site]
	if seen == nil {
		seen = new(flightdeckSeen)
		if t.seen == nil {
			t.seen = map[string]*flightdeckSeen{}
		}
		t.seen[site] = seen
	}
	seen.calls++
	if seen.calls <= flightdeckPlacedCalls {
		functions, handling := flightdeckStack()
		caller := t.running(place, functions[1:], handling)
		seen.last = nil
		for _, callee := range caller.callees {
			if callee.site == site {
				seen.last = callee
			}
		}
		if seen.last == nil {
			seen.last = &flightdeckCall{site: site, function: functions[0]}
			caller.callees, t.nodes = append(caller.callees, seen.last), t.nodes+1
		}
	}
	seen.last.count++
}

// flightdeckSpawn is called before and after a go statement, so that the new goroutine knows which function started it.
//
//go:linkname flightdeckSpawn runtime.flightdeckSpawn
//go:noinline
func flightdeckSpawn(before bool) {
	switch place := flightdeckHere(); {
	case place != nil && before:
		t := &place.span.calls
		functions, handling := flightdeckStack()
		t.mu.Lock()
		defer t.mu.Unlock()
		flightdeckLabel(&flightdeckPlace{span: place.span, start: t.running(place, functions, handling), outer: place})
	case place != nil && place.outer != nil:
		flightdeckSetLabels(unsafe.Pointer(place.outer))
	}
}

func (t *flightdeckTree) finish() string {
	t.ended.Store(true)
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	t.root.write(&text, 0)
	if t.cut.Load() {
		text.WriteString("cut\n")
	}
	return text.String()
}

func (c *flightdeckCall) write(text *strings.Builder, depth int) {
	for _, callee := range c.callees {
		text.WriteString(strconv.Itoa(depth) + "\t" + strconv.Itoa(callee.count) + "\t" + callee.site + "\n")
		callee.write(text, depth+1)
	}
}
