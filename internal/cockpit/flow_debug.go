package cockpit

import (
	"flightdeck/internal/graph"
)

// Trace gives the way that the debugged program has taken through a map, and where it is now.
// Unless it is paused, the hop that is lit comes first.
func (f *Flow) Trace(m graph.Map) graph.Trace {
	state := f.c.Debug.Get()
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
		stack = append(stack, f.stopAt(Place{frame.File, frame.Line, frame.Column, frame.EndLine, frame.EndColumn, false}))
	}
	return graph.TraceOf(m, path, stack)
}

func (f *Flow) hopTrace(m graph.Map) graph.Trace {
	if lit := f.c.Hops.Lit.Get(); lit != nil && len(f.c.Debug.Get().Frames) == 0 {
		return graph.TraceOfRun(m, lit.ran)
	}
	return graph.Trace{}
}

// ShowsHop reports whether Trace gives what ran for a hop.
func (f *Flow) ShowsHop(m graph.Map) bool { return len(f.hopTrace(m).Nodes) > 0 }

func (f *Flow) stopAt(p Place) graph.Stop {
	p.File = f.c.Rel(p.File)
	return graph.Stop(p)
}

// Breakpoints gives the ids of the nodes of a map whose line has a breakpoint that is switched on.
func (f *Flow) Breakpoints(m graph.Map) map[string]bool {
	ids := map[string]bool{}
	for _, point := range f.c.Debug.Breakpoints.Get() {
		if !point.Disabled && point.Trace == "" {
			ids[m.NodeAt(f.c.Rel(point.File), point.Line, 0)] = true
		}
	}
	delete(ids, "")
	return ids
}

// ToggleBreakpoint sets a breakpoint on a node's line, or clears those that show on the node.
func (f *Flow) ToggleBreakpoint(id string) {
	m := f.Get().Map
	onNode := func(b Breakpoint) bool {
		return !b.Disabled && b.Trace == "" && m.NodeAt(f.c.Rel(b.File), b.Line, 0) == id
	}
	if node, found := m.Find(id); found && len(f.c.Debug.Breakpoints.Remove(onNode)) == 0 && node.File != "" {
		f.c.Debug.Breakpoints.Toggle(f.c.Abs(node.File), node.Line)
	}
}
