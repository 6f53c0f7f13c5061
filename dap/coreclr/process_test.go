//go:build linux

package coreclr_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

func TestLaunch(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		dir := t.TempDir()
		s := initialize(t, sdk, "Lab")
		s.launch(object{
			"program": strings.TrimSuffix(s.program, ".dll"), "cwd": dir, "stopAtEntry": true,
			"args": []string{"process", "a b", `"$HOME"`, ""}, "env": object{"TIDE": "high=yes", "Logging:Level": "Debug"},
		})
		s.set("first-line", object{})
		s.reach("entry", "entry")
		s.reach("breakpoint", "first-line")
		same(t, "exit code", s.finish(), 9)
		same(t, "stdout", s.output("stdout"),
			fmt.Sprintf("args [process|a b|\"$HOME\"|]\nenv [high=yes|Debug]\ncwd [%s]\ntuning []\nruntime %d\ngrön ⚓\n",
				dir, sdk.Major()))
		same(t, "stderr", s.output("stderr"), "a warning\n")
		contains(t, "console", s.output("console"), "for the debugger")
		contains(t, "a log entry whose word the program has also printed", s.output("console"), "Harbour: Debug: runtime")
	})
}

func TestAnOlderRuntimeThanTheAdapters(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := initialize(t, rig.SDK(t), "Lab")
		s.fixture = built(t, sdk, "Lab")
		s.launch(object{"args": "breakpoints", "env": object{"DOTNET_ROOT": sdk.Root}})
		s.runTo("after-loop")
		s.gives("fleet.Max(boat => boat.Length) + Environment.Version.Major", fmt.Sprint(60+sdk.Major()))
	})
}

func TestProgramInput(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "ask")
		since := s.resume("continue", nil)
		s.awaitOutput("stdout", "name? ")
		s.do("evaluate", object{"expression": "Åse", "context": "repl"})
		s.awaitOutput("stdout", "a key?")
		s.do("flightdeck/input", object{"text": "q"})
		s.halt(since)
		same(t, "stdout", s.output("stdout"), "name? Åse\nhello Åse, a key?\nkey Q redirected False\n")
	})
}

func TestTheClientsTerminal(t *testing.T) {
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Lab")
	s.send("launch", object{"program": s.program, "args": []string{"process"}, "console": "integratedTerminal"})
	request := s.await("runInTerminal", 0, func(m message) bool { return m.Command == "runInTerminal" })
	words := decode[dap.RunInTerminalRequestArguments](t, request.Arguments).Args
	log := startLogged(t, exec.Command(words[0], words[1:]...))
	s.runTo("scenario")
	same(t, "exit code", s.finish(), 9)
	contains(t, "the terminal", rig.Read(t, log), "args [process]")
}

func TestWithoutDebugging(t *testing.T) {
	t.Parallel()
	s := launch(t, rig.SDK(t), "process", object{"noDebug": true})
	s.set("scenario", object{})
	same(t, "exit code", s.finish(), 9)
}

func TestPauseThreadsAndRestart(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "idle")
		since := s.resume("continue", nil)
		s.awaitOutput("stdout", "beat 3")
		s.refuses("stackTrace", object{"threadId": 1}, "running")
		s.do("pause", object{"threadId": 0})
		s.stops(since, "pause", "")
		frames := s.frames(s.stop.ThreadId)
		idle := frames[slices.IndexFunc(frames, func(f dap.StackFrame) bool { return f.Name == "Lab.Processes.Idle()" })]
		// No code can run on a sleeping thread, but a getter can still be read.
		same(t, "a getter", call[dap.EvaluateResponseBody](s.client, "evaluate",
			object{"expression": "harbour.Fee", "frameId": idle.Id}).Result, "58.5")
		threads := call[dap.ThreadsResponseBody](s.client, "threads", nil).Threads
		same(t, "the first thread", threads[0].Name, "Main Thread")
		lookout := threads[slices.IndexFunc(threads, func(thread dap.Thread) bool { return thread.Name == "lookout" })]
		same(t, "its stack", s.trail(lookout.Id)[:2], []string{"[External Code]", "lookout"})
		modules := call[dap.ModulesResponseBody](s.client, "modules", nil).Modules
		same(t, "modules", fmt.Sprint(modules[0].Name, modules[0].IsUserCode, modules[1].Name, modules[1].IsUserCode),
			"System.Private.CoreLib.dllfalseLab.dlltrue")

		since = s.resume("continue", nil)
		s.set("beat", object{})
		s.stops(since, "breakpoint", "beat")
		first := s.debuggee()
		s.stops(s.resume("restart", nil), "breakpoint", "beat")
		s.gives("beat", "0")
		same(t, "the first run is alive", first.Alive(), false)
	})
}

func TestDebuggerBreak(t *testing.T) {
	t.Parallel()
	s := launch(t, rig.SDK(t), "break")
	s.reach("pause", "debugger-break")
}

// stall makes the first runtime that it is loaded into hang just after it has met the debugger.
const stall = `#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
int sem_wait(void *semaphore) {
  int result = ((int (*)(void *))dlsym(RTLD_NEXT, "sem_wait"))(semaphore);
  if (mkdir(getenv("STALLED"), 0700) == 0) for (;;) pause();
  return result;
}`

func TestARuntimeThatHangsBeforeItsFirstModuleIsStartedAgain(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	dir := rig.Dir(t, map[string]string{"stall.c": stall})
	s := launch(t, rig.SDK(t), "steps", object{"env": object{"LD_PRELOAD": preloadable(t, dir+"/stall.c"), "STALLED": dir + "/stalled"}})
	first := s.debuggee()
	s.runTo("s1")
	if first.Alive() || s.debuggee() == first {
		t.Fatal("the first process still runs")
	}
	s.finish()
}

// preloadable compiles a C file into a library for LD_PRELOAD.
func preloadable(t *testing.T, source string) string {
	t.Helper()
	library := filepath.Join(t.TempDir(), "preload.so")
	compiler := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-o", library, source, "-ldl")
	if output, err := compiler.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return library
}

func (s *session) debuggee() proc.Identity {
	s.t.Helper()
	started := events[dap.ProcessEventBody](s.client, "process")
	id, ok := proc.Identify(started[len(started)-1].SystemProcessId)
	if !ok {
		s.t.Fatal("the program is not running")
	}
	return id
}

var endings = map[string]func(*session){
	"disconnect":   func(s *session) { s.do("disconnect", nil) },
	"closed input": func(s *session) { _ = s.stdin.Close() },
	"SIGTERM":      func(s *session) { _ = syscall.Kill(s.adapter.Pid(), syscall.SIGTERM) },
	"SIGKILL":      func(s *session) { s.adapter.Kill() },
}

func TestALaunchedProgramEndsWithTheAdapter(t *testing.T) {
	t.Parallel()
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			s := launch(t, rig.SDK(t), "idle")
			s.runTo("beat")
			family := append(proc.Descendants(s.adapter.Pid()), s.debuggee())
			if name == "SIGKILL" {
				// Only the adapter itself, as a crash would.
				end = func(s *session) { _ = syscall.Kill(s.adapter.Pid(), syscall.SIGKILL) }
			}
			end(s)
			rig.Eventually(t, "the program and its keeper to end", func() bool {
				return !slices.ContainsFunc(family, proc.Identity.Alive)
			})
		})
	}
}

func TestTheProgramIsKilledWhileStopped(t *testing.T) {
	t.Parallel()
	s := launch(t, rig.SDK(t), "idle")
	s.runTo("beat")
	since := len(s.messages())
	s.debuggee().Kill()
	same(t, "exit code", decode[dap.ExitedEventBody](t, s.halt(since).Body).ExitCode, 137)
	s.refuses("next", object{"threadId": s.stop.ThreadId}, "No program")
}

func TestDetachingFromALaunchedProgram(t *testing.T) {
	t.Parallel()
	s := launch(t, rig.SDK(t), "idle")
	s.runTo("beat")
	program := s.debuggee()
	defer program.Kill()
	s.do("disconnect", object{"terminateDebuggee": false})
	<-s.adapter.Done()
	again := attach(t, rig.SDK(t), program.Pid)
	again.set("beat", object{"condition": "beat > 5"})
	again.reach("breakpoint", "beat")
}

func startLogged(t *testing.T, cmd *exec.Cmd) (log string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	rig.Must(t, err)
	defer func() { _ = file.Close() }()
	cmd.Stdout = file
	child, err := proc.Start(cmd)
	rig.Must(t, err)
	t.Cleanup(child.Kill)
	return file.Name()
}

func attach(t *testing.T, sdk dotnet.SDK, pid int) *session {
	t.Helper()
	s := initialize(t, sdk, "Lab")
	s.do("attach", object{"processId": pid})
	return s
}

func TestAnAttachedProgramOutlivesTheAdapter(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		cmd := sdk.Command(built(t, sdk, "Lab").program, "idle")
		log := startLogged(t, cmd)
		goesOn := func(after string) {
			before := len(rig.Read(t, log))
			rig.Eventually(t, "the program to go on after "+after, func() bool { return len(rig.Read(t, log)) > before+40 })
		}
		goesOn("its start")
		for name, end := range endings {
			s := attach(t, sdk, cmd.Process.Pid)
			s.set("beat", object{})
			s.reach("breakpoint", "beat")
			s.step("next", "rest")
			s.gives("harbour.Hail(\"you\", 2)", `"you x2"`)
			end(s)
			goesOn(name)
		}
		s := attach(t, sdk, cmd.Process.Pid)
		s.runTo("beat")
		program := s.debuggee()
		s.do("disconnect", object{"terminateDebuggee": true})
		rig.Eventually(t, "the program to end", func() bool { return !program.Alive() })
	})
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Lab")
	s.refuses("fly", nil, "not supported")
	s.refuses("next", nil, "No program")
	s.refuses("launch", nil, `"program" is missing`)
	s.refuses("launch", object{"program": 3}, `"program" must be a string`)
	s.refuses("launch", object{"program": "/no/such.dll"}, "/no/such.dll does not exist")
	s.refuses("launch", object{"program": s.program, "cwd": "/no/such"}, "/no/such does not exist")
	s.refuses("launch", object{"program": s.place("entry").file}, "neither a .dll nor an executable")
	s.refuses("attach", object{"processId": os.Getpid()}, "has not loaded a .NET runtime")
	for _, text := range []string{`{"seq":`, `[]`, `{"a":"\u12"}`, strings.Repeat("[", 100_000)} {
		rig.Must(t, dap.WriteBaseMessage(s.stdin, []byte(text)))
	}
	s.launch(object{"args": []string{"steps"}})
	same(t, "ignored messages", strings.Count(s.output("console"), "ignored a message"), 4)
	s.refuses("launch", object{"program": s.program}, "already has a program")
	s.runTo("s1")
	stale := s.variable()
	s.step("next", "s2")
	s.refuses("variables", object{"variablesReference": stale.VariablesReference}, "does not belong to this stop")
	s.refuses("stackTrace", object{"threadId": -4}, "no thread -4")
}
