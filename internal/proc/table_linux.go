package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

// Identify finds the running process with this id.
func Identify(pid int) (Identity, bool) {
	entry, ok := readStat(pid)
	return entry.Identity, ok
}

func processTable() []tableEntry {
	names, _ := os.ReadDir("/proc")
	var table []tableEntry
	for _, name := range names {
		if pid, err := strconv.Atoi(name.Name()); err == nil {
			if entry, ok := readStat(pid); ok {
				table = append(table, entry)
			}
		}
	}
	return table
}

func readStat(pid int) (tableEntry, bool) {
	// Positions among the fields that follow the command's name, which may itself hold spaces.
	const stateField, parentField, startField = 0, 1, 19
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return tableEntry{}, false
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startField || fields[stateField] == "Z" {
		return tableEntry{}, false
	}
	parent, _ := strconv.Atoi(fields[parentField])
	started, _ := strconv.ParseUint(fields[startField], 10, 64)
	return tableEntry{Identity{pid, started}, parent}, true
}

// CommandLine is the command that a process was started with, or "" if that cannot be read.
func CommandLine(pid int) string {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " "))
}
