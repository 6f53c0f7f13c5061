package debug

import (
	"slices"
	"sync/atomic"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// pathLength limits State.Path. It is more stops than a flow map can distinguish.
const pathLength = 1000

// Place is a span of source.
type Place struct {
	File                             string
	Line, Column, EndLine, EndColumn int
	// Stepped means that a step ended here, so no other statement ran between the previous place and this one.
	Stepped bool

	// shift is how many lines the buffer's edits had moved the place from its line in the build.
	shift int
}

// placeOf takes a frame in the buffer's lines, and the same frame in those of the build.
func placeOf(f, built dap.Frame, stepped bool) Place {
	return Place{f.File, f.Line, f.Column, f.EndLine, f.EndColumn, stepped, f.Line - built.Line}
}

// State is a debug session at one moment. Its lines are those of the open
// buffers, even where they have been edited since the program was built.
type State struct {
	dap.State
	Service string // empty for the session of F5
	Title   string // what is being debugged
	Run     int    // counts the session's runs
	// NoDebug means that the program runs without a debugger. Attached means that Flightdeck did not start the program.
	NoDebug, Attached bool

	// While the program is stopped, these are the selected thread, its stack and the selected frame.
	Thread int
	Frames []dap.Frame
	Frame  dap.Frame
	// Path holds the stops that led here, oldest first. It starts afresh when
	// the program runs on to a breakpoint in another function.
	Path []Place

	selection int         // differs each time a frame is selected
	function  string      // the function of the last place in Path
	calls     []dap.Frame // the frames of that place's stack that have source
}

var selections atomic.Int64

// Settled reports whether the program is neither starting nor running.
func (s State) Settled() bool { return s.Phase == dap.Stopped || !s.Active() }

// follow updates the State from the adapter's state, and translates the frames to the buffers' lines.
func (s State) follow(now dap.State, translate func([]dap.Frame) []dap.Frame) State {
	same, reread := now.Stop == s.Stop, now.Stop.Is(s.Stop)
	s.State = now
	switch {
	case !now.Active():
		s.Thread, s.Frames, s.Frame, s.Path = 0, nil, dap.Frame{}, nil
	case same:
	case reread:
		s = s.withSource(translate(now.Stop.Frames))
		// An edit takes its own statement off the path, although the program may stand at that statement's new code.
		top := dap.FirstWithSource(s.Frames)
		unmoved := top.Line == dap.FirstWithSource(now.Stop.Frames).Line
		if s.Thread == s.Stop.Thread && s.Frame == top && unmoved && !s.pathEndsAt(top) {
			s = s.extendPath()
		}
	case now.Stop == nil:
		s.Thread, s.Frames, s.Frame = 0, nil, dap.Frame{}
	case now.Stop.Moment != "":
		s = s.selectThread(now.Stop.Thread, translate(now.Stop.Frames))
		s.Path, s.function = nil, ""
		for i, f := range translate(now.Stop.Path) {
			s.Path = append(s.Path, placeOf(f, now.Stop.Path[i], i > 0))
		}
	default:
		s = s.selectThread(now.Stop.Thread, translate(now.Stop.Frames)).extendPath()
	}
	return s
}

// withSource takes the stopped thread's frames again, after the source of one of them has arrived.
// A frame that the person has chosen stays selected.
func (s State) withSource(frames []dap.Frame) State {
	if s.Thread != s.Stop.Thread {
		return s
	}
	chosen := slices.Index(s.Frames, s.Frame)
	if s.Frame == dap.FirstWithSource(s.Frames) || chosen < 0 || chosen >= len(frames) {
		return s.selectThread(s.Thread, frames)
	}
	s.Frames = frames
	return s.selectFrame(frames[chosen])
}

func (s State) selectThread(thread int, frames []dap.Frame) State {
	s.Thread, s.Frames = thread, frames
	return s.selectFrame(dap.FirstWithSource(frames))
}

func (s State) selectFrame(frame dap.Frame) State {
	s.Frame, s.selection = frame, int(selections.Add(1))
	return s
}

func (s State) pathEndsAt(frame dap.Frame) bool {
	last := len(s.Path) - 1
	return last >= 0 && s.Path[last].File == frame.File && s.Path[last].Line == frame.Line
}

func (s State) extendPath() State {
	f := s.Frame
	calls := host.Without(s.Frames, func(frame dap.Frame) bool { return frame.File == "" })
	if s.Stop.Reason != dap.ReasonStep && (f.Name != s.function || calledElsewhere(calls, s.calls)) {
		s.Path = nil
	}
	s.function, s.calls = f.Name, calls
	if f.File != "" {
		kept := s.Path[max(0, len(s.Path)-pathLength+1):] // appending is safe, since earlier states do not see the new element
		s.Path = append(kept, placeOf(f, dap.FirstWithSource(s.Stop.Frames), s.Stop.Reason == dap.ReasonStep))
	}
	return s
}

// calledElsewhere reports whether two stacks of one function come from different calls. It compares only the callers that
// both stacks show, because an await may have removed some.
func calledElsewhere(a, b []dap.Frame) bool {
	for i := 1; i < min(len(a), len(b)); i++ {
		if a[i].Name != b[i].Name {
			return i == 1
		} else if a[i].Line != b[i].Line {
			return true
		}
	}
	return false
}

var phaseMessages = map[dap.Phase]string{
	dap.Idle:         "Nothing is being debugged.",
	dap.Initializing: "The program is being built and started.",
	dap.Configured:   "The breakpoints are set, and the program is about to run.",
	dap.Running:      "The program is running. Frame ids and variable references of earlier stops no longer hold.",
	dap.Stopped:      "The program is paused, and answers nobody until it is continued.",
	dap.Terminated:   "The program has ended. Its output can still be read.",
}

// DescribePhase says in a sentence what a phase means for an agent.
func DescribePhase(phase dap.Phase) string { return phaseMessages[phase] }
