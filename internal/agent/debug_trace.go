package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/dap/inspect"
	"flightdeck/internal/cockpit"
)

func (s *Server) addTraceTools() {
	add(s, tool[tracepointArguments]{
		name: "add_tracepoint", access: changes, run: inSession(s, s.addTracepoint),
		description: "Records an expression each time a line is reached, without stopping the program or touching the source. " +
			"It is evaluated at most 10 times a second, for 0.5 seconds; further hits are only counted. Read the values with get_trace_log.",
	})
	add(s, tool[tracepointIDArguments]{
		name: "remove_tracepoint", access: changes, run: inSession(s, s.removeTracepoint),
		description: "Removes a tracepoint. Its entries stay in the log, and so does a breakpoint on the same line.",
	})
	add(s, tool[traceLogArguments]{
		name: "get_trace_log", access: reads, run: inSession(s, s.getTraceLog),
		description: "What the tracepoints have recorded, oldest first. The log keeps the last 1000 entries, and outlives the run.",
	})
	add(s, tool[addressed]{
		name: "clear_trace_log", access: destroys, idempotent: true, description: "Empties the trace log. The tracepoints stay.",
		run: inSession(s, func(context.Context, debugCall, addressed) (reply, error) {
			return reply{message: "The trace log is empty.", data: object{"cleared": s.c.Debug.Trace.Clear()}}, nil
		}),
	})
}

type tracepointArguments struct {
	lineArguments
	Expression string `json:"expression" jsonschema:"C#, evaluated before the line runs"`
}

type tracepointIDArguments struct {
	addressed
	TracepointID string `json:"tracepoint_id" jsonschema:"from add_tracepoint or list_breakpoints"`
}

type traceLogArguments struct {
	addressed
	Since        float64 `json:"since,omitempty" jsonschema:"only entries with this timestamp or a later one"`
	TracepointID string  `json:"tracepoint_id,omitempty" jsonschema:"only the entries of this tracepoint"`
}

func (s *Server) addTracepoint(ctx context.Context, call debugCall, in tracepointArguments) (reply, error) {
	if strings.TrimSpace(in.Expression) == "" {
		return reply{}, cockpit.Fail("invalid_arguments", "expression is empty: give what to record")
	}
	point, binding, message, err := s.put(ctx, call, cockpit.Breakpoint{File: in.File, Line: in.Line, Trace: in.Expression})
	return reply{message: message, data: object{
		"id": point.ID, "file": s.c.Rel(point.File), "line": point.Line, "expression": point.Trace, "breakpoint_verified": binding.Verified,
	}}, err
}

func (s *Server) removeTracepoint(ctx context.Context, _ debugCall, in tracepointIDArguments) (reply, error) {
	removed := s.c.Debug.Breakpoints.Remove(func(b cockpit.Breakpoint) bool { return b.ID == in.TracepointID && b.Trace != "" })
	if len(removed) == 0 {
		return reply{}, cockpit.Fail("tracepoint_not_found", "there is no tracepoint %q: list_breakpoints lists them", in.TracepointID)
	}
	return reply{message: "The tracepoint is removed.", data: object{
		"removed": in.TracepointID, "was_active": !removed[0].Disabled, "hit_count": s.c.Debug.Hits.Get()[in.TracepointID],
	}}, s.c.Debug.Sync(ctx)
}

func (s *Server) getTraceLog(_ context.Context, _ debugCall, in traceLogArguments) (reply, error) {
	entries, dropped := s.c.Debug.Trace.Entries()
	entries = slices.DeleteFunc(entries, func(e cockpit.TraceEntry) bool {
		return timestamp(e.Time) < in.Since || in.TracepointID != "" && e.Tracepoint.ID != in.TracepointID
	})
	message := fmt.Sprintf("%d entries.", len(entries))
	if dropped {
		message += " The log is full, so older ones were dropped."
	}
	return reply{message: message, data: object{"total": len(entries), "truncated": dropped, "entries": mapped(entries, func(e cockpit.TraceEntry) object {
		entry := object{
			"timestamp": timestamp(e.Time), "file": s.c.Rel(e.Tracepoint.File), "line": e.Tracepoint.Line, "expression": e.Tracepoint.Trace,
			"value": cockpit.Shorten(e.Value, listedLength), "thread_id": e.Thread, "tracepoint_id": e.Tracepoint.ID,
		}
		if e.Skipped > 0 {
			entry["skipped"] = e.Skipped
		}
		return entry
	})}}, nil
}

func (s *Server) addSnapshotTools() {
	add(s, tool[snapshotArguments]{
		name: "create_snapshot", access: changes, run: inSession(s, s.createSnapshot),
		description: "Keeps the paused frame's variables under a name, for diff_snapshots. The last 20 are kept, across runs too.",
	})
	add(s, tool[diffArguments]{
		name: "diff_snapshots", access: reads, run: inSession(s, s.diffSnapshots),
		description: "Which variables were added, removed or changed from one snapshot to another: between two turns of a loop, or a good run and a bad one.",
	})
	add(s, tool[addressed]{
		name: "list_snapshots", access: reads, description: "The snapshots, oldest first, the person's included.",
		run: inSession(s, func(context.Context, debugCall, addressed) (reply, error) {
			return reply{data: object{"snapshots": mapped(s.c.Debug.Snapshots.Get(), snapshotData)}}, nil
		}),
	})
}

type snapshotArguments struct {
	addressed
	Name string `json:"name" jsonschema:"one that is not taken"`
}

type diffArguments struct {
	addressed
	Name1 string `json:"name1" jsonschema:"the earlier snapshot"`
	Name2 string `json:"name2" jsonschema:"the later snapshot"`
}

func snapshotData(s cockpit.Snapshot) object {
	return object{"name": s.Name, "frame": s.Frame.Name, "variable_count": len(s.Variables), "timestamp": timestamp(s.Time), "truncated": s.Truncated}
}

func (s *Server) createSnapshot(ctx context.Context, call debugCall, in snapshotArguments) (reply, error) {
	snapshot, err := s.c.Debug.Snapshots.Create(ctx, call.DebugSession, in.Name)
	message := fmt.Sprintf("Kept %d variables as %q.", len(snapshot.Variables), snapshot.Name)
	if snapshot.Truncated {
		message += " The frame has more, which were cut."
	}
	return reply{message: message, data: snapshotData(snapshot)}, err
}

func (s *Server) diffSnapshots(_ context.Context, _ debugCall, in diffArguments) (reply, error) {
	diff, err := s.c.Debug.Snapshots.Diff(in.Name1, in.Name2)
	value := func(v dap.Variable) string { return cockpit.Shorten(v.Value, listedLength) }
	whole := func(v dap.Variable) object { return object{"name": v.Name, "value": value(v), "type": v.Type} }
	return reply{message: fmt.Sprintf("%d changed, %d added, %d removed.", len(diff.Changed), len(diff.Added), len(diff.Removed)), data: object{
		"snapshot1": in.Name1, "snapshot2": in.Name2, "unchanged_count": diff.Unchanged,
		"added": mapped(diff.Added, whole), "removed": mapped(diff.Removed, whole),
		"changed": mapped(diff.Changed, func(a inspect.Alteration) object {
			return object{"name": a.After.Name, "old_value": value(a.Before), "new_value": value(a.After), "type": a.After.Type}
		}),
	}}, err
}
