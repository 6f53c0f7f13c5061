package proc

import "os"

// Identity names one process unambiguously. A process id can be reused, but not together with the same start time.
type Identity struct {
	Pid     int    `json:"pid"`
	Started uint64 `json:"started"`
}

// Alive reports whether this same process is still running.
func (id Identity) Alive() bool {
	now, ok := Identify(id.Pid)
	return ok && now == id
}

// Kill ends this same process, and reports whether it was still running.
func (id Identity) Kill() bool {
	// The handle is taken before the check. On systems where a handle pins the process, its id then cannot be reused in between.
	process, err := os.FindProcess(id.Pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return id.Alive() && process.Kill() == nil
}

// Descendants lists the running children of pid, their children, and so on.
func Descendants(pid int) []Identity {
	children := map[int][]Identity{}
	for _, entry := range processTable() {
		children[entry.parent] = append(children[entry.parent], entry.Identity)
	}
	found := children[pid]
	for i := 0; i < len(found); i++ {
		if child := found[i].Pid; child != pid {
			found = append(found, children[child]...)
			delete(children, child)
		}
	}
	return found
}

type tableEntry struct {
	Identity
	parent int
}
