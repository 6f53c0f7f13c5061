package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

const servicesFile = `{
  "inputs": [{"id": "word", "type": "promptString"}],
  "compounds": [{"name": "Both", "configurations": ["web", "db"]}],
  "flightdeck": {"web": {"startsAfter": ["db"]}},
  "configurations": [
    {"name": "web", "type": "script", "program": "/bin/sh", "args": ["-c", "trap 'echo bye; exit' TERM; cat made; echo ${input:word}; sleep 600 & wait"]},
    {"name": "db", "type": "script", "program": "/bin/sh", "serverReadyAction": {"pattern": "ready"},
     "args": ["-c", "(setsid sleep 600 >/dev/null 2>&1 & echo $! >stray); echo rows >made; echo ready; sleep 600"]},
    {"name": "bad", "type": "script", "program": "/bin/sh", "args": "-c 'echo oops; exit 3'", "serverReadyAction": {"pattern": "never"}}
  ]}`

func TestServicesListAndFail(t *testing.T) {
	dir := rig.Dir(t, map[string]string{".vscode/launch.json": servicesFile})
	_, stdout, _ := flightdeck(t, dir, "services", "list", "--json")
	decoded(t, stdout).Expect(t, "services.1.name", "db", "services.1.cwd", dir, "services.1.ready_pattern", "ready",
		"services.1.host", "",
		"services.1.state", "stopped", "services.1.edited", "false", "services.1.env", "{}",
		"services.1.problems.0.code", "adapter_missing", "problems", "[]")
	for args, says := range map[string]string{
		"bad": "bad failed: it exited with code 3", "web": "--input word=VALUE", "nobody": `no service "nobody"`,
		"--canvas None": `no canvas "None"`,
	} {
		if status, _, stderr := flightdeck(t, dir, strings.Fields("services up "+args)...); status != exitFailure ||
			!strings.Contains(stderr, says) {
			t.Errorf("up %s: status %d, %s", args, status, stderr)
		}
	}
	rig.Write(t, filepath.Join(dir, ".vscode", "launch.json"), "{\n\"configurations\": [{\"port\": 007}]}")
	status, stdout, _ := flightdeck(t, dir, "services", "list", "--json")
	decoded(t, stdout).Expect(t, "error.code", "invalid_file", "problems.0.file", ".vscode/launch.json",
		"problems.0.line", "2", "services", "[]")
	if status != exitFailure {
		t.Errorf("status %d", status)
	}
}

func TestServicesUpLeavesNothingBehind(t *testing.T) {
	self, err := os.Executable()
	rig.Must(t, err)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		dir := rig.Dir(t, map[string]string{".vscode/launch.json": servicesFile})
		output, err := os.Create(filepath.Join(dir, "output"))
		rig.Must(t, err)
		cmd := exec.Command(self, "services", "up", "--canvas", "Both")
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout = dir, append(os.Environ(), asProgram+"=1"),
			strings.NewReader("typed\n"), output
		rig.Must(t, cmd.Start())
		const logs = "db  | ready\nweb | rows\nweb | typed\n"
		rig.Await(t, "the logs", func() (string, bool) { text := rig.Read(t, output.Name()); return text, text == logs })
		pid, _ := strconv.Atoi(strings.TrimSpace(rig.Read(t, filepath.Join(dir, "stray"))))
		stray, alive := proc.Identify(pid)
		if !alive {
			t.Fatal("there is no stray to end")
		}
		left := append(proc.Descendants(cmd.Process.Pid), stray)
		rig.Must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); signal == syscall.SIGINT &&
			(err != nil || !strings.HasSuffix(rig.Read(t, output.Name()), "web | bye\n")) {
			t.Errorf("%v, after %s", err, rig.Read(t, output.Name()))
		}
		for _, process := range left {
			rig.Eventually(t, "every process to end at "+signal.String(), func() bool { return !process.Alive() })
		}
	}
}
