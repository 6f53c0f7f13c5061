package proc

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// Identify finds the running process with this id.
func Identify(pid int) (Identity, bool) {
	const stillActive = 259
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return Identity{}, false
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var code uint32
	var created, unused windows.Filetime
	if windows.GetExitCodeProcess(process, &code) != nil || code != stillActive ||
		windows.GetProcessTimes(process, &created, &unused, &unused, &unused) != nil {
		return Identity{}, false
	}
	return Identity{pid, uint64(created.Nanoseconds())}, true
}

func processTable() []tableEntry {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	var table []tableEntry
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if id, ok := Identify(int(entry.ProcessID)); ok {
			table = append(table, tableEntry{id, int(entry.ParentProcessID)})
		}
	}
	return withoutDeadParents(table)
}

// withoutDeadParents forgets each parent that is younger than its child. Windows keeps the id of a parent that has
// ended, and may have given that id to an unrelated process since.
func withoutDeadParents(table []tableEntry) []tableEntry {
	started := map[int]uint64{}
	for _, entry := range table {
		started[entry.Pid] = entry.Started
	}
	for i, entry := range table {
		if started[entry.parent] > entry.Started {
			table[i].parent = 0
		}
	}
	return table
}

// CommandLine is the command that a process was started with, or "" if that cannot be read.
func CommandLine(pid int) string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return ""
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var answer struct {
		line windows.NTUnicodeString
		text [windows.MAX_LONG_PATH]uint16
	}
	if windows.NtQueryInformationProcess(process, windows.ProcessCommandLineInformation, unsafe.Pointer(&answer),
		uint32(unsafe.Sizeof(answer)), nil) == nil {
		return answer.line.String()
	}
	size := uint32(len(answer.text))
	_ = windows.QueryFullProcessImageName(process, 0, &answer.text[0], &size) // Wine tells only the program's file
	return windows.UTF16ToString(answer.text[:])
}
