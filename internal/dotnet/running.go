package dotnet

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/proc"
)

// RunningProgram is a process that has loaded .NET.
type RunningProgram struct {
	Pid     int
	Command string
}

// Every runtime announces itself to diagnostic tools by a socket or pipe of this name.
var diagnosticPort = regexp.MustCompile(`^dotnet-diagnostic-(\d+)(?:-(\d+)-socket)?$`)

// RunningPrograms lists the .NET processes, newest first.
func RunningPrograms(ctx context.Context) []RunningProgram {
	dir := os.TempDir()
	if runtime.GOOS == "windows" {
		dir = `\\.\pipe\`
	}
	ports, _ := os.ReadDir(dir)
	var found []proc.Identity
	for _, port := range ports {
		match := diagnosticPort.FindStringSubmatch(port.Name())
		if match == nil {
			continue
		}
		pid, _ := strconv.Atoi(match[1])
		id, alive := proc.Identify(pid)
		// A killed runtime leaves its socket behind. On Linux the socket's name holds the process's start time, which
		// gives a stale one away.
		stale := runtime.GOOS == "linux" && match[2] != strconv.FormatUint(id.Started, 10)
		if alive && !stale && !slices.Contains(found, id) {
			found = append(found, id)
		}
	}
	slices.SortFunc(found, func(a, b proc.Identity) int { return cmp.Compare(b.Started, a.Started) })
	programs := make([]RunningProgram, len(found))
	for i, id := range found {
		programs[i] = RunningProgram{id.Pid, commandOf(ctx, strconv.Itoa(id.Pid))}
	}
	return programs
}

func commandOf(ctx context.Context, pid string) string {
	var out strings.Builder
	cmd := exec.Command("ps", "-o", "command=", "-p", pid)
	switch runtime.GOOS {
	case "linux":
		line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		return strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " "))
	case "windows":
		cmd = exec.Command("tasklist", "/FI", "PID eq "+pid, "/FO", "CSV", "/NH")
	}
	cmd.Stdout = &out
	_ = proc.Run(ctx, cmd) // if this fails, the process can still be chosen by its id
	name, _, _ := strings.Cut(strings.TrimSpace(out.String()), `","`)
	return strings.TrimPrefix(name, `"`)
}
