package proc

import (
	"bytes"
	"crypto/rand"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"
)

// FamilyVariable marks the members of a Family.
const FamilyVariable = "FLIGHTDECK_FAMILY"

// startVariable marks a child from its start until the watchdog has its id.
const startVariable = "FLIGHTDECK_START"

// IsMark reports whether an environment variable is one by which Flightdeck finds its own processes.
func IsMark(name string) bool { return name == FamilyVariable || name == startVariable }

// familyPoll is how often a stopping family is checked. Its members are not our children, so they cannot be waited for.
const familyPoll = 15 * time.Millisecond

// Family is a program and every process that it starts, even if another process, such as a debug adapter, started the
// program. On systems with /proc, a variable in the members' environment also identifies those whose parents have exited.
type Family struct {
	// Mark is the value to give FamilyVariable.
	Mark string

	mu    sync.Mutex
	heads []Identity
	// leaders lead a process group, which is what Windows can ask to end.
	leaders []Identity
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

// AddLeader is Add for a process that is known to lead a process group of its own.
func (f *Family) AddLeader(pid int) {
	f.Add(pid)
	f.mu.Lock()
	defer f.mu.Unlock()
	if id, alive := Identify(pid); alive {
		f.leaders = append(f.leaders, id)
	}
}

func (f *Family) members() []Identity {
	found, _ := f.membersAndParents()
	return found
}

func (f *Family) membersAndParents() (found []Identity, parents map[int]int) {
	parents = map[int]int{}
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
			found, parents[entry.Pid] = append(found, entry.Identity), entry.parent
		}
	}
	f.heads = found // once a parent has gone, nothing else may link its children to the family
	return slices.Clone(found), parents
}

// StopFromTop asks only the program, and each member that has no parent in the family, to end. Each of those is left to
// end its own children. It then kills what is left after grace, and reports whether there was any.
func (f *Family) StopFromTop(program int, grace time.Duration) (forced bool) {
	const poll = 5 * familyPoll
	asked := map[Identity]bool{}
	for deadline := time.Now().Add(grace); time.Now().Before(deadline); time.Sleep(poll) {
		members, parents := f.membersAndParents()
		if len(members) == 0 {
			break
		}
		for _, member := range members {
			hasParent := slices.ContainsFunc(members, func(other Identity) bool { return other.Pid == parents[member.Pid] })
			if !asked[member] && (member.Pid == program || !hasParent) {
				asked[member] = true
				f.askToEnd(member)
			}
		}
	}
	return f.Stop(0)
}

// Stop asks every member to end, and kills those that are left after grace. It
// reports whether any had to be killed.
func (f *Family) Stop(grace time.Duration) (forced bool) {
	members := f.members()
	for _, member := range members {
		f.askToEnd(member)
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
