//go:build linux

package coreclr_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// dock is a host program on the oldest runtime, as Azure Functions' host is older than most of its workers.
func dock(t *testing.T) (sdk dotnet.SDK, program string) {
	t.Helper()
	sdk, err := dotnet.At(filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES"))[0])
	rig.Must(t, err)
	return sdk, built(t, sdk, "Dock").program
}

func (s *session) launchShell(script string, options ...object) {
	s.t.Helper()
	arguments := object{"program": "/bin/sh", "args": []string{"-c", script, "host", rig.SDK(s.t).Exe(), s.program}}
	s.launch(append([]object{arguments}, options...)...)
}

func TestEachChildThatAHostStartsIsDebuggedFromItsFirstLine(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		hostSDK, host := dock(t)
		s := initialize(t, rig.SDK(t), "Lab")
		s.fixture = built(t, sdk, "Lab")
		s.launch(object{
			"program": hostSDK.Exe(), "args": []string{host, "2", sdk.Exe(), s.program, "process"}, "projectAssembly": s.program,
		})
		s.set("first-line", object{})
		s.reach("breakpoint", "first-line")
		first := s.debuggee()
		s.gives("args[0] + Environment.Version.Major", `"process`+strconv.Itoa(sdk.Major())+`"`)
		s.reach("breakpoint", "first-line")
		same(t, "the second stop is in the first worker", s.debuggee() == first, false)
		same(t, "the host's exit code", s.finish(), 10)
		same(t, "notices", s.output("important"), "")
	})
}

func TestAHostThatLoadsTheAssemblyItselfIsDebugged(t *testing.T) {
	t.Parallel()
	hostSDK, host := dock(t)
	s := initialize(t, rig.SDK(t), "Lab")
	s.fixture = built(t, hostSDK, "Lab")
	s.launch(object{"program": hostSDK.Exe(), "args": []string{host, "load", s.program, "process"}, "projectAssembly": s.program})
	s.runTo("first-line")
	same(t, "exit code", s.finish(), 9)
}

func TestAScriptsProgramIsDebuggedAndRestarted(t *testing.T) {
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Lab")
	s.launchShell(`"$1" help >/dev/null; "$1" "$2" idle; exit 3`, object{"stopAtEntry": true})
	s.reach("entry", "entry")
	first := s.debuggee()
	s.stops(s.resume("restart", nil), "entry", "entry")
	same(t, "the first run is alive", first.Alive(), false)
	since := len(s.messages())
	s.debuggee().Kill()
	s.await("the script's end", since, func(m message) bool { return m.Event == "terminated" })
}

func TestAChildWithAnEmptyEnvironmentIsAttachedToLate(t *testing.T) {
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Lab")
	s.launchShell(`env -i "$1" "$2" idle; exit`, object{"projectAssembly": s.program})
	s.runTo("beat")
	contains(t, "the notice", s.output("important"), "after it has loaded Lab.dll")
}

func TestAHostThatStartsNothingIsReported(t *testing.T) {
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Lab")
	s.launchShell("exit 4", object{"projectAssembly": s.program})
	contains(t, "the breakpoint's message", s.set("first-line", object{})[0].Message, "sh has not loaded Lab.dll")
	s.do("configurationDone", nil)
	s.await("terminated", 0, func(m message) bool { return m.Event == "terminated" })
	contains(t, "the notice", s.output("important"), "nothing was debugged")
}

func TestChildrenInSessionsOfTheirOwnEndWithTheProgram(t *testing.T) {
	t.Parallel()
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			// The second child is a daemon, whose parent has gone. Only a living adapter can still find that one.
			children := `setsid sleep 600 & echo child $!; (setsid sleep 600 & echo child $!); echo started; wait`
			if strings.HasPrefix(name, "SIG") {
				children = `setsid sleep 600 & echo child $!; echo started; wait`
			}
			if name == "SIGKILL" {
				end = func(s *session) { _ = syscall.Kill(s.adapter.Pid(), syscall.SIGKILL) }
			}
			hostSDK, host := dock(t)
			s := initialize(t, rig.SDK(t), "Lab")
			s.launch(object{"program": hostSDK.Exe(), "args": []string{host, "1", "/bin/sh", "-c", children}})
			s.resume("continue", nil)
			s.awaitOutput("stdout", "started")
			var started []proc.Identity
			for line := range strings.Lines(s.output("stdout")) {
				if pid, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(line, "child"))); err == nil {
					child, alive := proc.Identify(pid)
					same(t, "the child runs", alive, true)
					t.Cleanup(func() { child.Kill() })
					started = append(started, child)
				}
			}
			same(t, "children", len(started), strings.Count(children, "setsid"))
			end(s)
			for _, child := range started {
				rig.Eventually(t, "the child to end", func() bool { return !child.Alive() })
			}
		})
	}
}
