//go:build linux

package coreclr_test

import (
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

var markedLines = []string{"in-hidden", "in-step-through", "in-non-user", "in-non-user-async", "in-marked-type"}

// setOnMarkedLines sets a breakpoint in each marked method.
func (s *session) setOnMarkedLines() []dap.Breakpoint {
	var wanted []object
	for _, marker := range markedLines {
		wanted = append(wanted, object{"line": s.place(marker).line})
	}
	return s.setIn(s.place("m1").file, wanted...)
}

func TestMarkedMethodsUnderJustMyCode(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "marks")
		s.runTo("m1")
		marks := []string{
			"DebuggerHidden", "DebuggerStepThrough", "DebuggerNonUserCode", "DebuggerNonUserCode", "DebuggerStepThrough",
		}
		for i, breakpoint := range s.setOnMarkedLines() {
			same(t, markedLines[i]+" is bound", breakpoint.Verified, false)
			contains(t, "the reason", breakpoint.Message, "["+marks[i]+"]")
		}
		for _, call := range [][2]string{{"m1", "m2"}, {"m2", "m3"}, {"m3", "m4"}, {"m4", "m5"}, {"m5", "m6"}} {
			s.step("stepIn", "plain")
			same(t, "the stack", s.trail(s.stop.ThreadId), []string{"plain", "[External Code]", call[0], "scenario"})
			s.step("stepOut", call[0])
			s.step("next", call[1])
		}
		s.finish()
	})
}

func TestMarkedMethodsWithoutJustMyCode(t *testing.T) {
	t.Parallel()
	s := launch(t, rig.SDK(t), "marks", object{"justMyCode": false})
	s.runTo("m1")
	s.step("stepIn", "plain")
	same(t, "the stack", s.trail(s.stop.ThreadId), []string{"plain", "m1", "scenario"})
	s.runTo("m2")
	s.step("stepIn", "plain")
	same(t, "the stack", s.trail(s.stop.ThreadId), []string{"plain", "in-step-through", "m2", "scenario"})
	s.step("stepOut", "m2")
	s.step("next", "m3")
	s.step("stepIn", "in-non-user")

	s = launch(t, rig.SDK(t), "marks", object{"justMyCode": false})
	hidden := s.setOnMarkedLines()[0]
	for _, marker := range markedLines[1:] {
		s.reach("breakpoint", marker)
	}
	contains(t, "the reason", s.latest(hidden).Message, "[DebuggerHidden]")
	s.finish()
}

func TestALibraryThatExpectsExceptions(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "retries")
		s.do("setExceptionBreakpoints", object{"filters": []string{"user-unhandled"}})
		if sdk.Major() >= 9 { // Debugger.BreakForUserUnhandledException is new in .NET 9
			s.reach("exception", "throw-reported")
			s.gives("$exception.Message", `"reported"`)
		}
		s.reach("exception", "throw-plain")
		s.gives("$exception.Message", `"plain"`)
		same(t, "exit code", s.finish(), 0)
	})
}

// The adapter asks the runtime for fewer exception events unless a filter needs them, and that may change during a run.
func TestAllExceptionsWithoutJustMyCode(t *testing.T) {
	t.Parallel()
	s := launch(t, rig.SDK(t), "throws", object{"justMyCode": false})
	s.runTo("throw-format")
	s.do("setExceptionBreakpoints", object{"filters": []string{"all"}})
	s.reach("exception", "")
	contains(t, "the frame that throws", s.top().Name, "System.Number.")
}
