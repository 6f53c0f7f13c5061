package proc

import (
	"bytes"
	"crypto/rand"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// FamilyVariable marks the members of a Family.
const FamilyVariable = "FLIGHTDECK_FAMILY"

// familyPoll is how often a stopping family is checked. Its members are not our children, so they cannot be waited for.
const familyPoll = 15 * time.Millisecond

// Family is a program and every process that it starts, even if another process, such as a debug adapter, started the
// program. On systems with /proc, a variable in the members' environment also identifies those whose parents have exited.
type Family struct {
	// Mark is the value to give FamilyVariable.
	Mark string

	mu    sync.Mutex
	heads []Identity
}

// NewFamily makes a Family, which is ended even if Flightdeck is killed. The caller must stop it.
func NewFamily() (*Family, error) {
	f := &Family{Mark: rand.Text()}
	return f, guardFamily("mark", f.Mark)
}

// Add adds a process and its descendants to the family.
func (f *Family) Add(pid int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if id, alive := Identify(pid); alive && pid > 0 && !slices.Contains(f.heads, id) {
		f.heads = append(f.heads, id)
	}
}

func (f *Family) members() (found []Identity) {
	f.mu.Lock()
	defer f.mu.Unlock()
	mark, table := []byte(FamilyVariable+"="+f.Mark), processTable()
	pids := map[int]bool{}
	for _, entry := range table {
		environment, _ := os.ReadFile("/proc/" + strconv.Itoa(entry.Pid) + "/environ")
		pids[entry.Pid] = slices.Contains(f.heads, entry.Identity) || bytes.Contains(environment, mark)
	}
	for grown := true; grown; {
		grown = false
		for _, entry := range table {
			if pids[entry.parent] && !pids[entry.Pid] {
				pids[entry.Pid], grown = true, true
			}
		}
	}
	for _, entry := range table {
		if pids[entry.Pid] {
			found = append(found, entry.Identity)
		}
	}
	f.heads = found // once a parent has gone, nothing else may link its children to the family
	return slices.Clone(found)
}

// Stop asks every member to end, and kills those that are left after grace. It
// reports whether any had to be killed.
func (f *Family) Stop(grace time.Duration) (forced bool) {
	members := f.members()
	for _, member := range members {
		if process, err := os.FindProcess(member.Pid); err == nil {
			if member.Alive() && process.Signal(syscall.SIGTERM) != nil { // Windows has no signal that asks a process to end
				member.Kill()
			}
			_ = process.Release()
		}
	}
	gone := func(members []Identity, limit time.Duration) bool {
		for deadline := time.Now().Add(limit); slices.ContainsFunc(members, Identity.Alive); time.Sleep(familyPoll) {
			if time.Now().After(deadline) {
				return false
			}
		}
		return true
	}
	forced = !gone(members, grace)
	// A member may fork as it is killed.
	for round := 0; round < 3 && len(members) > 0; round++ {
		members = f.members()
		for _, member := range members {
			member.Kill()
		}
		gone(members, time.Second)
	}
	_ = guardFamily("unmark", f.Mark)
	return forced
}
