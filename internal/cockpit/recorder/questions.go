package recorder

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/recording"
)

// History is a page of the passes of a line.
type History struct {
	Take *Take
	// Line is that of the statement in the open buffer.
	Line             int
	Total, Undecided int
	Passes           []Pass
	Notes            []string
}

// Pass is one run of a line. Number counts all the line's passes from 1.
type Pass struct {
	Number, Thread int
	Moment         string
	Values         []recording.Shown
}

// Question asks for some passes of a line. The condition may be empty.
type Question struct {
	File         string
	Line         int
	Condition    string
	Start, Count int
}

// Notes says what a person should know before trusting a recording: its gaps, and the source that has changed since.
func (r *Recorder) Notes(read *recording.Recording) []string {
	notes := read.Gaps()
	var changed []string
	for _, source := range read.Sources() {
		if !source.IsOnDisk() {
			changed = append(changed, r.host.Rel(source.Path))
		}
	}
	if len(changed) > 1 {
		return append(notes, fmt.Sprintf("%s and %d more files are not as they were recorded, so their lines may be wrong.", changed[0], len(changed)-1))
	} else if len(changed) > 0 {
		return append(notes, changed[0]+" is not as it was recorded, so its lines may be wrong.")
	}
	return notes
}

// place finds the recorded statement of a line of an open buffer. Only a running program's session knows how the file
// has been edited since the build, so without one an edited file is refused.
func (r *Recorder) place(take *Take, read *recording.Recording, file string, line int) (recording.Place, error) {
	if session := r.sessionOf(take); session != nil && session == take.session {
		line = session.BuiltLine(file, line)
	} else if r.isEdited(read, file) {
		return recording.Place{}, host.Fail("source_changed",
			"%s has changed since it was recorded, so its lines no longer fit: undo the change, or record again", r.host.Rel(file))
	}
	place, err := read.Place(file, line, false)
	if err != nil {
		return place, host.Fail("invalid_range", "%w", err)
	}
	return place, nil
}

func (r *Recorder) isEdited(read *recording.Recording, file string) bool {
	document, err := r.documents.Read(file)
	return err == nil && document.Dirty ||
		slices.ContainsFunc(read.Sources(), func(source recording.Source) bool { return source.Path == file && !source.IsOnDisk() })
}

// History lists the passes of a line, oldest first, each with the values from before the line ran.
func (r *Recorder) History(ctx context.Context, take *Take, q Question) (History, error) {
	read, err := take.Recording()
	if err != nil {
		return History{}, err
	}
	place, err := r.place(take, read, q.File, q.Line)
	if err != nil {
		return History{}, err
	}
	found, err := read.History(ctx, place, q.Condition, q.Start, q.Count)
	if err != nil {
		return History{}, host.Fail("evaluation_failed", "%w", err)
	}
	h := History{Take: take, Line: r.bufferLine(take, q.File, place.Line), Total: found.Total, Undecided: found.Undecided, Notes: read.Gaps()}
	if found.Undecided > 0 {
		h.Notes = append(h.Notes, fmt.Sprintf("%d more passes are left out, since the condition has no answer for them: %v.", found.Undecided, found.Why))
	}
	for _, pass := range found.Passes {
		h.Passes = append(h.Passes, Pass{pass.Number, read.Thread(pass.Moment), read.ID(pass.Moment), pass.Values})
	}
	return h, nil
}

func (r *Recorder) bufferLine(take *Take, file string, line int) int {
	if session := r.sessionOf(take); session != nil {
		return session.BufferLine(file, line)
	}
	return line
}

// Origin is the chain by which a value came to be, from the last write back. End says why the chain stops.
type Origin struct {
	Take       *Take
	Expression string
	Writes     []Write
	End        string
}

// Write is one link of an Origin. Its moment is the start of the statement that wrote.
type Write struct {
	Moment   string `json:"moment"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
	Name     string `json:"name"`
	Value    string `json:"value"`
}

// Origin finds where a value in the selected frame of a session came from, in the past or at a live stop.
func (r *Recorder) Origin(service, expression string) (Origin, error) {
	take, err := r.Current(service)
	if err != nil {
		return Origin{}, err
	}
	read, err := take.Recording()
	if err != nil {
		return Origin{}, err
	}
	frame, err := r.selectedFrame(take, read)
	if err != nil {
		return Origin{}, err
	}
	found, err := frame.Origin(strings.TrimSpace(expression))
	if err != nil {
		return Origin{}, host.Fail("evaluation_failed", "%w", err)
	}
	origin := Origin{Take: take, Expression: expression, Writes: []Write{}, End: found.End}
	for _, w := range found.Writes {
		origin.Writes = append(origin.Writes, Write{read.ID(w.Moment), w.File, r.bufferLine(take, w.File, w.Line), w.Function, w.Name, w.Value})
	}
	return origin, nil
}

// selectedFrame gives the recorded frame that a take's session shows. Without a session, that is its last statement's.
func (r *Recorder) selectedFrame(take *Take, read *recording.Recording) (recording.Frame, error) {
	session := r.sessionOf(take)
	if session == nil {
		return read.Top(read.Last()), nil
	}
	_, state, err := session.Paused()
	if err != nil {
		return recording.Frame{}, err
	}
	above := state.Frames[:max(slices.Index(state.Frames, state.Frame), 0)]
	if state.Moment() == "" {
		above = host.Without(above, func(frame dap.Frame) bool { return frame.Name != state.Frame.Name })
		return read.FrameAtEnd(state.Thread, state.Frame.File, session.BuiltLine(state.Frame.File, state.Frame.Line), len(above))
	}
	return pastFrame(read, state, len(host.Without(above, func(frame dap.Frame) bool { return frame.Label })))
}

func pastFrame(read *recording.Recording, state debug.State, depth int) (recording.Frame, error) {
	m, err := read.Find(state.Moment())
	if err != nil {
		return recording.Frame{}, err
	}
	frames := read.Stack(m, state.Thread, depth+1)
	if depth >= len(frames) {
		return recording.Frame{}, host.Fail(dap.CodeStale, "the selected frame is not in the recording")
	}
	return frames[depth], nil
}

// Observe gives the values of some expressions at each pass of a line in the present recordings, as a probe there would
// have seen them. It reports false, perhaps after some passes, unless the recordings are whole and know every value.
func (r *Recorder) Observe(ctx context.Context, file string, line int, expressions []string, seen func(values []string)) (answered bool) {
	for _, take := range r.Get().Takes {
		read, err := take.Recording()
		if err != nil || len(read.Gaps()) > 0 {
			return false
		}
		place, err := r.place(take, read, file, line)
		if err != nil {
			continue
		}
		if !read.Observe(ctx, place, expressions, seen) {
			return false
		}
		answered = true
	}
	return answered
}
