package dotnet

import (
	"cmp"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"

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
func RunningPrograms() []RunningProgram {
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
		programs[i] = RunningProgram{id.Pid, proc.CommandLine(id.Pid)}
	}
	return programs
}
