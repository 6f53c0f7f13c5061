package proc

import (
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Identify finds the running process with this id.
func Identify(pid int) (Identity, bool) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return Identity{}, false
	}
	return entryOf(info).Identity, true
}

func processTable() []tableEntry {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]tableEntry, len(all))
	for i := range all {
		table[i] = entryOf(&all[i])
	}
	return table
}

// CommandLine is the command that a process was started with, or "" if that cannot be read.
func CommandLine(pid int) string {
	line, _ := exec.Command("/bin/ps", "-ww", "-o", "command=", "-p", strconv.Itoa(pid)).Output()
	return strings.TrimSpace(string(line))
}

func entryOf(info *unix.KinfoProc) tableEntry {
	return tableEntry{Identity{int(info.Proc.P_pid), uint64(info.Proc.P_starttime.Nano())}, int(info.Eproc.Ppid)}
}
