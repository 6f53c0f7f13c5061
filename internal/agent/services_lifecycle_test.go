package agent_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/proc"
	"flightdeck/internal/system"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

type fields = map[string]any

func launchFile(configurations ...fields) string {
	text, _ := json.MarshalIndent(fields{"configurations": configurations}, "", " ")
	return string(text)
}

// script is a service of a type that has no adapter, and so simply runs.
func script(name, line string, more fields) fields {
	configuration := fields{"name": name, "type": "script", "program": "/bin/sh", "args": []string{"-c", line}}
	for key, value := range more {
		configuration[key] = value
	}
	return configuration
}

func logOf(c *cockpit.Cockpit, service string) string {
	var text strings.Builder
	lines, _ := c.Services.Logs.Find(system.Query{Service: service, Limit: 1000})
	for _, line := range lines {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

func awaitLog(t *testing.T, c *cockpit.Cockpit, service, text string) {
	t.Helper()
	rig.Await(t, service+" to print "+text, func() (string, bool) {
		return logOf(c, service), strings.Contains(logOf(c, service), text)
	})
}

func named(name string) agenttest.Args { return agenttest.Args{"name": name} }

// In each language: fails with code 3 if told to; else starts a process that leaves its session, and cleans up at SIGTERM.
var programs = map[string]string{
	"main.js": `if (process.env.FAIL) { console.error("no database"); process.exit(3); }
require("child_process").spawnSync("sh", ["-c", process.env.STRAY], { stdio: "ignore" });
process.on("SIGTERM", () => { console.log("cleaned up"); process.exit(0); });
console.log("up");
setInterval(() => {
  process.title; // tick
}, 50);`,
	"main.py": `import os, signal, sys, time
if os.environ.get("FAIL"):
    print("no database", file=sys.stderr)
    sys.exit(3)
os.system(os.environ["STRAY"])
signal.signal(signal.SIGTERM, lambda *_: (print("cleaned up"), sys.exit(0)))
print("up")
while True:
    time.sleep(0.05)  # tick
`,
	"go/go.mod": "module m\ngo 1.20\n",
	"go/main.go": `package main
import ("os"; "os/exec"; "os/signal"; "syscall"; "time")
func main() {
	if os.Getenv("FAIL") != "" { println("no database"); os.Exit(3) }
	exec.Command("sh", "-c", os.Getenv("STRAY")).Run()
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGTERM)
	println("up")
	for len(asked) == 0 {
		time.Sleep(50 * time.Millisecond) // tick
	}
	println("cleaned up")
}`,
}

func TestEachLanguageFailsAndStopsAlikeWithItsDebuggerAndWithout(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	for kind, program := range map[string]string{"node": "main.js", "debugpy": "main.py", "go": "go/main.go"} {
		t.Run(kind, func(t *testing.T) {
			dir := rig.Dir(t, programs)
			configuration := func(name string, env fields) fields {
				return fields{
					"name": name, "type": kind, "program": program, "env": env, "serverReadyAction": fields{"pattern": "^UP$"},
				}
			}
			rig.Write(t, filepath.Join(dir, ".vscode", "launch.json"), launchFile(
				configuration("bad", fields{"FAIL": 1}), configuration("good",
					fields{"STRAY": "setsid sleep 600 >/dev/null 2>&1 & echo $! >stray"})))
			agent, c := agenttest.Open(t, dir)
			showLogs(t, c)
			for _, debug := range []bool{true, false} {
				c.Services.Logs.Clear("")
				for _, name := range []string{"bad", "good"} {
					agent.Call("configure_service", agenttest.Args{"name": name, "debug": debug})
				}
				agent.Refused("service_failed", "start_service", agenttest.Args{"name": "bad", "wait_seconds": 600}).
					Expect(t, "failure.exit_code", "3", "failure.last_output.0", "no database")
				agent.Call("start_service", agenttest.Args{"name": "good", "wait_seconds": 600}).
					Expect(t, "data.services.1.state", "running", "data.services.1.debugged", fmt.Sprint(debug))
				if debug { // a paused service must still get to clean up
					agent.Call("add_breakpoint",
						agenttest.Args{"file": program, "line": rig.LineOf(t, filepath.Join(dir, program), "tick")})
					awaitService(t, c, "good", system.Paused)
				}
				agent.Call("stop_service", named("good")).Expect(t, "data.services.1.state", "stopped", "state", "idle")
				pid, _ := strconv.Atoi(strings.TrimSpace(rig.Read(t, filepath.Join(dir, "stray"))))
				if _, alive := proc.Identify(pid); alive || !strings.Contains(logOf(c, "good"), "cleaned up") {
					t.Fatalf("debug %v: the stray is alive: %v", debug, alive)
				}
			}
		})
	}
}

func TestBreakpointsAreHitInTheProcessesThatAServiceStarts(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	dir := rig.Dir(t, map[string]string{
		"package.json": `{"scripts": {"dev": "node child.js"}}`,
		"child.js":     "const answer = 6 * 7;\nconsole.log(answer);\n",
		"parent.py":    "import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'])\n",
		"child.py":     "answer = 6 * 7\nprint(answer)\n",
		".vscode/launch.json": launchFile(
			fields{"name": "child.js", "type": "node", "runtimeExecutable": "npm", "runtimeArgs": []string{"run", "dev"}},
			fields{"name": "child.py", "type": "python", "program": "parent.py"}),
	})
	agent, c := agenttest.Open(t, dir)
	showLogs(t, c)
	for _, name := range []string{"child.js", "child.py"} {
		agent.Call("add_breakpoint", agenttest.Args{"file": name, "line": 2})
		agent.Call("start_service", named(name))
		awaitService(t, c, name, system.Paused)
	}
	for _, name := range []string{"child.js", "child.py"} {
		agent.Call("evaluate_expression", agenttest.Args{"service": name, "expression": "answer"}).Expect(t, "data.result", "42")
		agent.Call("continue_execution", agenttest.Args{"service": name}).Expect(t, "state", "terminated")
		awaitService(t, c, name, system.Stopped)
		awaitLog(t, c, name, "42\n")
	}
}

func TestAttachingLeavesTheProcessRunning(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	dir := rig.Dir(t, programs)
	build := exec.Command("go", "build", "-gcflags=-N -l", "-o", "built")
	build.Dir = filepath.Join(dir, "go")
	rig.Must(t, proc.Run(t.Context(), build))
	port := rig.FreePort(t)
	for file, attach := range map[string]struct {
		command []string
		fields
	}{
		"main.js": {
			[]string{"node", fmt.Sprint("--inspect=127.0.0.1:", port), "main.js"}, fields{
				"type": "node", "address": "127.0.0.1", "port": port,
			},
		},
		"main.py": {
			[]string{"/usr/bin/python3", "-um", "debugpy", "--listen", fmt.Sprint(port), "main.py"}, fields{
				"type": "debugpy", "connect": fields{"port": port},
			},
		},
		"go/main.go": {[]string{"go/built"}, fields{"type": "go", "processId": "${command:pickProcess}"}},
	} {
		t.Run(file, func(t *testing.T) {
			attach.fields["name"], attach.fields["request"] = "it", "attach"
			rig.Write(t, filepath.Join(dir, ".vscode", "launch.json"), launchFile(attach.fields))
			output, err := os.Create(filepath.Join(t.TempDir(), "output"))
			rig.Must(t, err)
			cmd := exec.Command(attach.command[0], attach.command[1:]...)
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(os.Environ(), "STRAY=true"), output, output
			family, err := proc.NewFamily() // debugpy leaves an adapter of its own
			rig.Must(t, err)
			defer family.Stop(0)
			cmd.Env = append(cmd.Env, proc.FamilyVariable+"="+family.Mark)
			process, err := proc.Start(cmd)
			rig.Must(t, err)
			rig.Eventually(t, "the program", func() bool { return strings.Contains(rig.Read(t, output.Name()), "up\n") })
			agent, c := agenttest.Open(t, dir)
			showLogs(t, c)
			agent.Call("add_breakpoint", agenttest.Args{"file": file, "line": rig.LineOf(t, filepath.Join(dir, file), "tick")})
			agent.Call("start_service", agenttest.Args{"name": "it", "inputs": fields{"processId": fmt.Sprint(process.Pid())}})
			agent.Call("wait_for_stop", agenttest.Args{"service": "it"}).Expect(t, "location.file", file)
			agent.Call("stop_service", named("it")).Expect(t, "data.services.0.state", "stopped")
			process.Stop(rig.Patience)
			if printed := rig.Read(t, output.Name()); !strings.Contains(printed, "cleaned up") {
				t.Fatalf("it did not run on: %s", printed)
			}
		})
	}
}

func TestReadinessAndPreflight(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	const gate = "until [ -e gate ]; do sleep 0.02; done; "
	dir := rig.Dir(t, map[string]string{".vscode/launch.json": launchFile(
		script("pattern", `printf '\033[3'; sleep 0.1; printf '2mlisten'; echo half >&2; `+gate+
			`printf 'ing\033[0m on 4711\n'; sleep 600`,
			fields{"serverReadyAction": fields{"pattern": `^(?=l)listening on (\d+)`}}),
		script("port", `echo "PORT=$PORT"; sleep 600`, nil),
		script("own port", `echo "PORT=$PORT"; sleep 600`, fields{"env": fields{"PORT": 9}}),
		script("stubborn", `trap '' TERM; echo deaf; sleep 600`, nil),
		script("no folder", "", fields{"cwd": "gone"}),
		fields{"name": "no program", "type": "node", "program": "gone.js"},
		fields{"name": "nothing", "type": "debugpy"},
		fields{"name": "no adapter", "type": "cobol", "program": ".vscode/launch.json"},
		script("twice", "", nil), script("twice", "", nil),
	)})
	agent, c := agenttest.Open(t, dir)
	showLogs(t, c)
	for name, code := range map[string]string{
		"no folder": "cwd_missing", "no program": "program_missing", "nothing": "nothing_to_run",
		"no adapter": "adapter_missing", "twice": "duplicate_name",
	} {
		agent.Call("list_services", nil)
		if problems := serviceOf(c, name).Problems; len(problems) == 0 || problems[0].Code != code {
			t.Errorf("%s has %v", name, problems)
		}
		agent.Refused(code, "start_service", named(name))
	}
	agent.Refused("service_not_found", "start_service", named("nobody"))
	for _, bad := range []agenttest.Args{
		{"host": "localhost:99999"}, {"ready_pattern": "("}, {"host": "1", "no_port": true}, {"kind": "pet"},
	} {
		bad["name"] = "port"
		agent.Refused("invalid_argument", "configure_service", bad)
	}

	at := func(name string) agenttest.Args { return agenttest.Args{"name": name, "wait_seconds": 0} }
	agent.Call("start_service", at("pattern"))
	awaitLog(t, c, "pattern", "half")
	awaitService(t, c, "pattern", system.Starting)
	rig.Write(t, filepath.Join(dir, "gate"), "")
	if address := awaitService(t, c, "pattern", system.Running).Address; address != "http://localhost:4711" {
		t.Errorf("it announced %q", address)
	}

	port := rig.FreePort(t)
	for _, name := range []string{"port", "own port"} {
		agent.Call("configure_service", agenttest.Args{"name": name, "host": fmt.Sprint(port)}).Expect(t,
			"data.services.1.host", fmt.Sprint("http://localhost:", port))
		if name == "port" {
			agent.Call("start_service", at(name))
		}
	}
	awaitLog(t, c, "port", fmt.Sprint("PORT=", port))
	awaitService(t, c, "port", system.Starting)
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	rig.Must(t, err)
	awaitService(t, c, "port", system.Running)
	for _, holder := range []string{"the service port", fmt.Sprintf("(process %d)", os.Getpid())} {
		if message := agent.Refused("port_in_use", "start_service",
			named("own port")).Text("error"); !strings.Contains(message, holder) {
			t.Errorf("%s does not name %s", message, holder)
		}
		agent.Call("stop_service", named("port"))
	}
	rig.Must(t, listener.Close())
	agent.Call("start_service", at("own port"))
	awaitLog(t, c, "own port", "PORT=9\n")
	agent.Call("configure_service", agenttest.Args{"name": "port", "no_port": true})
	agent.Call("start_service", named("port")).Expect(t, "data.services.1.state", "running", "data.services.1.host", "")

	agent.Call("start_service", named("stubborn"))
	awaitLog(t, c, "stubborn", "deaf")
	agent.Call("stop_service", named("stubborn"))
	awaitLog(t, c, "stubborn", "so it was killed")
}

func TestTasksRunInOrderAndNeverSideBySideForTwoServices(t *testing.T) {
	t.Parallel()
	dir := rig.Dir(t, map[string]string{
		"web/package.json": `{"scripts": {"pack": "echo npm >>../steps"}}`,
		".vscode/tasks.json": `{"options": {"env": {"WORD": "shell"}}, "inputs": [{"id": "who", "type": "promptString"}], "tasks": [
			{"label": "all", "dependsOn": ["first", "second", "npm: pack - web", "watch"], "dependsOrder": "sequence"},
			{"label": "first", "type": "shell", "command": "echo $WORD >>steps; cp /bin/sh made"},
			{"label": "second", "type": "process", "command": "sh", "args": ["-c", "echo \"$0\" >>steps", "${input:who}"]},
			{"label": "watch", "type": "shell", "isBackground": true, "command": "echo $$ >watcher; sleep 0.2; echo watch >>steps; echo built; exec sleep 600",
			 "problemMatcher": {"background": {"endsPattern": {"regexp": "^built"}}}},
			{"label": "after", "type": "shell", "command": "echo", "args": ["two  words", ">>steps"]},
			{"label": "broken", "type": "shell", "command": "echo no compiler; exit 4"},
			{"label": "loop", "dependsOn": "loop"},
			{"label": "a", "type": "shell", "command": "mkdir library && sleep 0.2 && rmdir library # a"},
			{"label": "b", "type": "shell", "command": "mkdir library && sleep 0.2 && rmdir library # b"}]}`,
		".vscode/launch.json": strings.Replace(launchFile(
			script("built", "echo service >>steps; echo up; sleep 600", fields{
				"program": "made", "preLaunchTask": "all", "postDebugTask": "after", "serverReadyAction": fields{"pattern": "up"}}),
			script("broken", "", fields{"preLaunchTask": "broken"}), script("loop", "", fields{"preLaunchTask": "loop"}),
			script("a", "sleep 600", fields{"preLaunchTask": "a"}), script("b", "sleep 600",
				fields{"preLaunchTask": "b"}), script("last", "sleep 600", nil),
		), "{", `{"compounds": [{"name": "all", "configurations": ["a", "b", "broken", "last"]}], "flightdeck": {"last": {"startsAfter": ["a", "broken"]}},`, 1),
	})
	agent, c := agenttest.Open(t, dir)
	showLogs(t, c)
	agent.Refused("input_needed", "start_service", named("built"))
	agent.Call("start_service", agenttest.Args{"name": "built", "inputs": fields{"who": "a process"}})
	agent.Call("stop_service", named("built"))
	if steps := rig.Read(t, filepath.Join(dir, "steps")); steps != "shell\na process\nnpm\nwatch\nservice\ntwo  words\n" {
		t.Errorf("the steps were %q", steps)
	}
	pid, _ := strconv.Atoi(strings.TrimSpace(rig.Read(t, filepath.Join(dir, "watcher"))))
	if _, alive := proc.Identify(pid); alive {
		t.Error("the background task has outlived its service")
	}
	if message := agent.Refused("invalid_file", "start_service", named("loop")).Text("error"); !strings.Contains(message,
		"tasks.json:9: the tasks depend on each other") {
		t.Error(message)
	}
	agent.Refused("task_failed", "run_canvas", nil).Expect(t, "error",
		`broken failed: the task "broken" ended with code 4. Not started because of that: last`)
	agent.Call("list_services", nil).Expect(t, "data.services.1.failure.exit_code", "4",
		"data.services.1.failure.last_output.1", "no compiler",
		"data.services.3.state", "running", "data.services.4.state", "running", "data.services.5.state", "stopped")
}
