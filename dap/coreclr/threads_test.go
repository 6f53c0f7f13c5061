//go:build linux

package coreclr_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

// A thread that starts can be stopped while it holds the runtime's lock for breakpoints. This test slows such a thread,
// and pauses the program at every stage of its start.
func TestStopsWhileAThreadStarts(t *testing.T) {
	rig.Slow(t)
	library := preloadable(t, "testdata/dawdle.c")
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		for _, who := range []string{"finalizer", "thread"} {
			t.Run(who, func(t *testing.T) {
				s := initialize(t, sdk, "Lab")
				s.launch(object{"args": []string{"latecomer", who}, "env": object{"LD_PRELOAD": library}})
				s.runTo("wake")
				for !strings.Contains(s.output("stdout"), "arrived") {
					since := s.resume("continue", nil)
					s.do("pause", object{"threadId": s.stop.ThreadId})
					s.halt(since)
					time.Sleep(20 * time.Millisecond) // the thread runs on inside the runtime, until it must wait
					same(t, "the breakpoint is set", s.set("wake", object{})[0].Verified, true)
					s.clear()
				}
			})
		}
	})
}

// While one thread runs a call for the debugger, the others may be starting, or about to report a hit of their own.
func TestNoHitIsLostAmidCalls(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		const seats, strokes = 60, 3
		s := launch(t, sdk, "regatta")
		s.set("stroke", object{})
		made := map[string]int{}
		for range seats * strokes {
			s.reach("breakpoint", "stroke")
			seat := s.variable("seat").Value
			s.gives("stroke", strconv.Itoa(made[seat]), "oar.Call()", strconv.Itoa(made[seat]+1))
			if made[seat]++; t.Failed() {
				return
			}
		}
		same(t, "exit code", s.finish(), 0)
	})
}
