package debug

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/dap/inspect"
	"flightdeck/internal/cockpit/host"
)

// Snapshot is the variables of a frame at one stop.
type Snapshot struct {
	Name      string
	Time      time.Time
	Frame     dap.Frame
	Variables []dap.Variable
	Truncated bool
}

// Snapshots outlive the run, so that two runs can be compared. At the limit, the oldest are dropped.
type Snapshots struct {
	*host.Topic[[]Snapshot]

	debugger *Debugger
	list     host.Publisher[[]Snapshot]
}

func newSnapshots(d *Debugger) *Snapshots {
	s := &Snapshots{debugger: d}
	s.Topic = &s.list.Topic
	return s
}

// Create records the selected frame's variables. An empty name gets a number.
func (s *Snapshots) Create(ctx context.Context, session *Session, name string) (Snapshot, error) {
	client, state, err := session.Paused()
	if err != nil {
		return Snapshot{}, err
	}
	variables, err := client.Locals(ctx, state.Frame.ID)
	if err != nil {
		return Snapshot{}, err
	}
	limits := s.debugger.Limits()
	kept := min(len(variables), limits.MaxVarsPerSnapshot)
	snapshot := Snapshot{name, time.Now(), state.Frame, variables[:kept], kept < len(variables)}
	s.list.Update(func(old []Snapshot) []Snapshot {
		taken := func(o Snapshot) bool { return o.Name == snapshot.Name }
		for n := len(old) + 1; name == "" && (snapshot.Name == "" || slices.ContainsFunc(old, taken)); n++ {
			snapshot.Name = fmt.Sprint("Snapshot ", n)
		}
		if slices.ContainsFunc(old, taken) {
			err = host.Fail("snapshot_exists", "there is a snapshot %q already: choose another name", name)
			return old
		}
		return append(slices.Clip(old[max(0, len(old)+1-limits.MaxSnapshots):]), snapshot)
	})
	return snapshot, err
}

// Remove forgets a snapshot.
func (s *Snapshots) Remove(name string) {
	s.list.Update(func(old []Snapshot) []Snapshot {
		return host.Without(old, func(o Snapshot) bool { return o.Name == name })
	})
}

// Diff compares two snapshots by name.
func (s *Snapshots) Diff(before, after string) (inspect.Difference, error) {
	var names []string
	variables := map[string][]dap.Variable{}
	for _, snapshot := range s.Get() {
		names, variables[snapshot.Name] = append(names, snapshot.Name), snapshot.Variables
	}
	for _, name := range []string{before, after} {
		if !slices.Contains(names, name) {
			return inspect.Difference{}, host.Fail("snapshot_not_found",
				"there is no snapshot %q: create it at a stop, or choose from [%s]", name, strings.Join(names, ", "))
		}
	}
	return inspect.Compare(variables[before], variables[after]), nil
}
