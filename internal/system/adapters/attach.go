package adapters

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
)

// ChooseProcess fills in the id of a running process, for a configuration that attaches to one.
func ChooseProcess(ctx context.Context, c launchjson.Config, ask func(launchjson.Question) (string, error)) error {
	kind := c.Kind()
	needed := kind == launchjson.DotNet || kind == launchjson.Go && c.Text("mode") != "remote"
	if !c.Attaches() || !needed && c["processId"] == nil {
		return nil
	}
	if c.Remote() {
		return chooseRemoteProcess(c, ask)
	}
	if name := c.Text("processName"); name != "" && kind == launchjson.DotNet {
		for _, program := range dotnet.RunningPrograms() {
			if c.Number("processId") == 0 &&
				regexp.MustCompile(`(^|[/\\ "])`+regexp.QuoteMeta(strings.TrimSuffix(name, ".exe"))+
					`(\.dll|\.exe)?([ "]|$)`).MatchString(program.Command) {
				c["processId"] = program.Pid
			}
		}
		delete(c, "processName")
		if c.Number("processId") == 0 {
			return system.Problem{Code: "process_not_found", Message: "no .NET process called " + name + " is running"}
		}
	}
	if c.Number("processId") == 0 {
		answer, err := ask(launchjson.ProcessQuestion)
		if err != nil {
			return err
		}
		c["processId"] = answer
	}
	pid := c.Number("processId")
	if _, alive := proc.Identify(pid); !alive || pid <= 0 {
		return system.Problem{Code: "process_not_found", Message: fmt.Sprintf("there is no process %q", c.Text("processId"))}
	}
	c["processId"] = pid
	if kind != launchjson.Node {
		return nil
	}
	// js-debug attaches to a port, so this makes the process open its debug port.
	delete(c, "processId")
	return proc.Run(ctx, exec.Command("node", "-e", "process._debugProcess("+strconv.Itoa(pid)+")"))
}

// chooseRemoteProcess leaves it to the adapter at the other end of the pipe to find the process.
func chooseRemoteProcess(c launchjson.Config, ask func(launchjson.Question) (string, error)) error {
	if c.Number("processId") == 0 && c.Text("processName") == "" {
		answer, err := ask(launchjson.RemoteProcessQuestion)
		if err != nil {
			return err
		}
		c["processId"] = answer
	}
	if pid := c.Number("processId"); pid != 0 {
		c["processId"] = pid
	}
	return nil
}

var delveExit = regexp.MustCompile(`^Process \d+ has exited with status (-?\d+)`)

// ExitCode reads the program's exit code from a line of delve's output, which is the only place where delve gives it. A
// signal becomes 128 plus its number, as in a shell.
func ExitCode(line string) (code int, said bool) {
	const signalled = 128
	match := delveExit.FindStringSubmatch(line)
	if match == nil {
		return 0, false
	}
	code, _ = strconv.Atoi(match[1])
	if code < 0 && runtime.GOOS != "windows" {
		code = signalled - code
	}
	return code, true
}

// Chatter reports whether a line of a program's output is only a message from its debugger.
func Chatter(line string) bool {
	switch line {
	case "Debugger attached.", "Waiting for the debugger to disconnect...", "Type 'dlv help' for list of commands.", "Detaching", "Detaching and terminating target process":
		return true
	}
	return false
}
