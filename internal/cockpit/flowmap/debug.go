package flowmap

import (
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/graph"
)

// Trace gives the path that the debugged program has taken through a map, and where the program is now. If the program is
// not paused and a hop is lit, Trace gives the path of that hop instead.
func (f *Flow) Trace(m graph.Map) graph.Trace {
	state := f.debugger.Get()
	if trace := f.hopTrace(m); len(trace.Nodes) > 0 {
		return trace
	}
	if !state.Active() || m.IsSolution() {
		return graph.Trace{}
	}
	var path, stack []graph.Stop
	for _, p := range state.Path {
		path = append(path, f.stopAt(p))
	}
	for _, frame := range state.Frames {
		stack = append(stack, f.stopAt(debug.Place{
			File: frame.File, Line: frame.Line, Column: frame.Column, EndLine: frame.EndLine, EndColumn: frame.EndColumn,
		}))
	}
	trace := graph.TraceOf(m, path, stack)
	if state.Stop != nil && state.Stop.Reason == "exception" {
		return trace.AtException(m)
	}
	return trace
}

func (f *Flow) hopTrace(m graph.Map) graph.Trace {
	if lit := f.hops.Lit.Get(); lit != nil && len(f.debugger.Get().Frames) == 0 {
		return graph.TraceOfRun(m, lit.Ran)
	}
	return graph.Trace{}
}

// ShowsHop reports whether Trace gives the path of a hop.
func (f *Flow) ShowsHop(m graph.Map) bool { return len(f.hopTrace(m).Nodes) > 0 }

func (f *Flow) stopAt(p debug.Place) graph.Stop {
	p.File = f.host.Rel(p.File)
	return graph.Stop{File: p.File, Line: p.Line, Column: p.Column, EndLine: p.EndLine, EndColumn: p.EndColumn, Stepped: p.Stepped}
}

// Breakpoints gives the ids of the nodes of a map whose line has a breakpoint that is switched on.
func (f *Flow) Breakpoints(m graph.Map) map[string]bool {
	ids := map[string]bool{}
	for _, point := range f.debugger.Breakpoints.Get() {
		if !point.Disabled && point.Trace == "" {
			ids[m.NodeAt(f.host.Rel(point.File), point.Line, 0)] = true
		}
	}
	delete(ids, "")
	return ids
}

// ToggleBreakpoint sets a breakpoint on a node's line, or clears those that show on the node.
func (f *Flow) ToggleBreakpoint(id string) {
	m := f.Get().Map
	onNode := func(b debug.Breakpoint) bool {
		return !b.Disabled && b.Trace == "" && m.NodeAt(f.host.Rel(b.File), b.Line, 0) == id
	}
	if node, found := m.Find(id); found && len(f.debugger.Breakpoints.Remove(onNode)) == 0 && node.File != "" {
		f.debugger.Breakpoints.Toggle(f.host.Abs(node.File), node.Line)
	}
}
