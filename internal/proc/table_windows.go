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
	return table
}
