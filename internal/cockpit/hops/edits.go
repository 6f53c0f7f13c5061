package hops

import (
	"maps"
	"slices"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/internal/tracing"
)

// edits is what hot reload has changed in a running service. The probes still report the lines of the service's build.
type edits struct {
	members []string
	moves   map[string]text.Change // by file, from the built text to the running one
}

// NoteEdit records that members of a service have new code, which has no probes, and how its files have changed since
// its build.
func (h *Hops) NoteEdit(service string, members []string, moves map[string]text.Change) {
	h.setEdits(service, func(old edits) edits {
		now := edits{slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.members, members)))), map[string]text.Change{}}
		maps.Copy(now.moves, old.moves)
		maps.Copy(now.moves, moves)
		return now
	})
}

// Unrecorded names the members that a hop's execution lacks because they have been edited. It gives "" if there are none.
func (h *Hops) Unrecorded(hop tracing.Hop) string {
	members := h.edits.Get()[hop.To].members
	if len(members) == 0 {
		return ""
	}
	return "Edited code is not recorded until " + hop.To + " restarts: " + strings.Join(members, ", ") + "."
}

func (h *Hops) setEdits(service string, change func(edits) edits) {
	h.edits.Update(func(old map[string]edits) map[string]edits {
		all := map[string]edits{}
		maps.Copy(all, old)
		all[service] = change(old[service])
		return all
	})
}

// move gives a call the lines that its code has now.
func (e edits) move(call *tracing.Call) {
	change, edited := e.moves[call.File]
	if !edited {
		return
	}
	call.Line, _ = change.MapLine(call.Line)
	for i := range call.Statements {
		statement := &call.Statements[i]
		statement.Line, _ = change.MapLine(statement.Line)
		statement.EndLine, _ = change.MapLine(statement.EndLine)
	}
}
