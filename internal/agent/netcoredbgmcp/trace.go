package netcoredbgmcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/dap/inspect"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
)

func (s *Layer) addTraceTools() {
	host.Declare(s.Tools, host.Command[tracepointArguments]{
		Tool: "add_tracepoint", Access: host.Changes, Run: inSession(s, s.addTracepoint),
		Description: "Records an expression each time a line is reached, without stopping the program or touching the " +
			"source. It is evaluated at most 10 times a second, for 0.5 seconds; further hits are only counted. " +
			"Read the values with get_trace_log.",
	})
	host.Declare(s.Tools, host.Command[tracepointIDArguments]{
		Tool: "remove_tracepoint", Access: host.Destroys, Run: inSession(s, s.removeTracepoint),
		Description: "Removes a tracepoint. Its entries stay in the log, and so does a breakpoint on the same line.",
	})
	host.Declare(s.Tools, host.Command[traceLogArguments]{
		Tool: "get_trace_log", Access: host.Reads, Run: inSession(s, s.getTraceLog),
		Description: "What the tracepoints have recorded, oldest first. The log keeps the last 1000 entries, and outlives the run.",
	})
	host.Declare(s.Tools, host.Command[debug.Address]{
		Tool: "clear_trace_log", Access: host.Destroys, Idempotent: true,
		Description: "Empties the trace log. The tracepoints stay.",
		Run: inSession(s, func(context.Context, debugCall, debug.Address) (host.Result, error) {
			return host.Result{Message: "The trace log is empty.", Data: object{"cleared": s.debugger.Trace.Clear()}}, nil
		}),
	})
}

type tracepointArguments struct {
	lineArguments
	Expression string `json:"expression" jsonschema:"C#, evaluated before the line runs"`
}

type tracepointIDArguments struct {
	debug.Address
	TracepointID string `json:"tracepoint_id" jsonschema:"from add_tracepoint or list_breakpoints"`
}

type traceLogArguments struct {
	debug.Address
	Since        float64 `json:"since,omitempty" jsonschema:"only entries with this timestamp or a later one"`
	TracepointID string  `json:"tracepoint_id,omitempty" jsonschema:"only the entries of this tracepoint"`
}

func (s *Layer) addTracepoint(ctx context.Context, call debugCall, in tracepointArguments) (host.Result, error) {
	if strings.TrimSpace(in.Expression) == "" {
		return host.Result{}, host.Fail(host.CodeInvalidArgument, "expression is empty: give what to record")
	}
	point, binding, message, err := s.put(ctx, call, debug.Breakpoint{File: in.File, Line: in.Line, Trace: in.Expression})
	return host.Result{Message: message, Data: object{
		"id": point.ID, "file": s.host.Rel(point.File), "line": point.Line, "expression": point.Trace,
		"breakpoint_verified": binding.Verified,
	}}, err
}

func (s *Layer) removeTracepoint(ctx context.Context, _ debugCall, in tracepointIDArguments) (host.Result, error) {
	removed := s.debugger.Breakpoints.Remove(func(b debug.Breakpoint) bool { return b.ID == in.TracepointID && b.Trace != "" })
	if len(removed) == 0 {
		return host.Result{}, host.Fail("tracepoint_not_found", "there is no tracepoint %q: list_breakpoints lists them",
			in.TracepointID)
	}
	return host.Result{Message: "The tracepoint is removed.", Data: object{
		"removed": in.TracepointID, "was_active": !removed[0].Disabled, "hit_count": s.debugger.Hits.Get()[in.TracepointID],
	}}, s.debugger.Sync(ctx)
}

func (s *Layer) getTraceLog(_ context.Context, _ debugCall, in traceLogArguments) (host.Result, error) {
	entries, dropped := s.debugger.Trace.Entries()
	entries = slices.DeleteFunc(entries, func(e debug.TraceEntry) bool {
		return timestamp(e.Time) < in.Since || in.TracepointID != "" && e.Tracepoint.ID != in.TracepointID
	})
	message := fmt.Sprintf("%d entries.", len(entries))
	if dropped {
		message += " The log is full, so older ones were dropped."
	}
	return host.Result{Message: message,
		Data: object{"total": len(entries), "truncated": dropped, "entries": mapped(entries, func(e debug.TraceEntry) object {
			entry := object{
				"timestamp": timestamp(e.Time), "file": s.host.Rel(e.Tracepoint.File), "line": e.Tracepoint.Line,
				"expression": e.Tracepoint.Trace,
				"value":      debug.Shorten(e.Value, listedLength), "thread_id": e.Thread, "tracepoint_id": e.Tracepoint.ID,
			}
			if e.Skipped > 0 {
				entry["skipped"] = e.Skipped
			}
			return entry
		})}}, nil
}

func (s *Layer) addSnapshotTools() {
	host.Declare(s.Tools, host.Command[snapshotArguments]{
		Tool: "create_snapshot", Access: host.Adjusts, Run: inSession(s, s.createSnapshot),
		Description: "Keeps the paused frame's variables under a name, for diff_snapshots. The last 20 are kept, across runs too.",
	})
	host.Declare(s.Tools, host.Command[diffArguments]{
		Tool: "diff_snapshots", Access: host.Reads, Run: inSession(s, s.diffSnapshots),
		Description: "Which variables were added, removed or changed from one snapshot to another: " +
			"between two turns of a loop, or a good run and a bad one.",
	})
	host.Declare(s.Tools, host.Command[debug.Address]{
		Tool: "list_snapshots", Access: host.Reads, Description: "The snapshots, oldest first, the person's included.",
		Run: inSession(s, func(context.Context, debugCall, debug.Address) (host.Result, error) {
			return host.Result{Data: object{"snapshots": mapped(s.debugger.Snapshots.Get(), snapshotData)}}, nil
		}),
	})
}

type snapshotArguments struct {
	debug.Address
	Name string `json:"name" jsonschema:"one that is not taken"`
}

type diffArguments struct {
	debug.Address
	Name1 string `json:"name1" jsonschema:"the earlier snapshot"`
	Name2 string `json:"name2" jsonschema:"the later snapshot"`
}

func snapshotData(s debug.Snapshot) object {
	return object{
		"name": s.Name, "frame": s.Frame.Name, "variable_count": len(s.Variables), "timestamp": timestamp(s.Time),
		"truncated": s.Truncated,
	}
}

func (s *Layer) createSnapshot(ctx context.Context, call debugCall, in snapshotArguments) (host.Result, error) {
	snapshot, err := s.debugger.Snapshots.Create(ctx, call.Session, in.Name)
	message := fmt.Sprintf("Kept %d variables as %q.", len(snapshot.Variables), snapshot.Name)
	if snapshot.Truncated {
		message += " The frame has more, which were cut."
	}
	return host.Result{Message: message, Data: snapshotData(snapshot)}, err
}

func (s *Layer) diffSnapshots(_ context.Context, _ debugCall, in diffArguments) (host.Result, error) {
	diff, err := s.debugger.Snapshots.Diff(in.Name1, in.Name2)
	value := func(v dap.Variable) string { return debug.Shorten(v.Value, listedLength) }
	whole := func(v dap.Variable) object { return object{"name": v.Name, "value": value(v), "type": v.Type} }
	return host.Result{Message: fmt.Sprintf("%d changed, %d added, %d removed.", len(diff.Changed), len(diff.Added),
		len(diff.Removed)), Data: object{
		"snapshot1": in.Name1, "snapshot2": in.Name2, "unchanged_count": diff.Unchanged,
		"added": mapped(diff.Added, whole), "removed": mapped(diff.Removed, whole),
		"changed": mapped(diff.Changed, func(a inspect.Alteration) object {
			return object{"name": a.After.Name, "old_value": value(a.Before), "new_value": value(a.After), "type": a.After.Type}
		}),
	}}, err
}
