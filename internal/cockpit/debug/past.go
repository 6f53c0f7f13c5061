package debug

import "slices"

// Moment names the moment of a recording that the session shows. It is empty in the present.
func (s State) Moment() string {
	if s.Stop == nil {
		return ""
	}
	return s.Stop.Moment
}

// ReplayService is the name of the session that shows a recording whose program is gone, or has no debugger.
const ReplayService = "Replay"

// Replay gives that session. It shares the output of F5's session, which is usually the recorded program's.
func (d *Debugger) Replay() *Session {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.replay == nil {
		d.replay = newSession(d, ReplayService, d.host.Output)
		d.sessions = append(slices.Clip(d.sessions), d.replay)
	}
	return d.replay
}

// BuiltLine gives the line that a line of an open buffer had when the session's program was built.
func (s *Session) BuiltLine(file string, line int) int { return s.drift.toBuilt(file, line) }

// BufferLine is the reverse of BuiltLine.
func (s *Session) BufferLine(file string, line int) int {
	if forward, _, edited := s.drift.changes(file); edited {
		line, _ = forward.MapLine(line)
	}
	return line
}
