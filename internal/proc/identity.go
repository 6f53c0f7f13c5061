package proc

import "os"

// Identity names one process for good: ids are reused, start times are not.
type Identity struct {
	Pid     int    `json:"pid"`
	Started uint64 `json:"started"`
}

// Alive reports whether that very process is still running.
func (id Identity) Alive() bool {
	now, ok := Identify(id.Pid)
	return ok && now == id
}

// Kill ends that very process, and reports whether it was still there.
func (id Identity) Kill() bool {
	// The handle is taken first: where it pins the process, the check cannot go stale.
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
