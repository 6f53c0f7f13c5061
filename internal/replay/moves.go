package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	protocol "github.com/google/go-dap"

	"flightdeck/dap"
	"flightdeck/internal/recording"
)

// allExceptions is the filter with which a run through the past also stops at each throw.
const allExceptions = "all"

// point is a breakpoint as the editor has set it. One that logs or observes never stops.
type point struct {
	protocol.SourceBreakpoint
	Observe json.RawMessage `json:"observe"`
}

func (p *Player) setPoints(request *dap.Request) bool {
	var in struct {
		Source      protocol.Source
		Breakpoints []point
	}
	_ = json.Unmarshal(request.Arguments, &in) // an adapter reports arguments that cannot be read
	p.points[in.Source.Path] = in.Breakpoints
	if !p.alone {
		return false
	}
	r, err := p.take.Read()
	bound := make([]protocol.Breakpoint, len(in.Breakpoints))
	for i := 0; i < len(bound) && err == nil; i++ {
		place, failure := r.Place(in.Source.Path, in.Breakpoints[i].Line, true)
		if bound[i] = (protocol.Breakpoint{Verified: failure == nil, Line: place.Line}); failure != nil {
			bound[i].Message = "The recorded program has no statement there."
		}
	}
	request.Answer(protocol.SetBreakpointsResponseBody{Breakpoints: bound}, err)
	return true
}

func (p *Player) setThrows(request *dap.Request) {
	var in protocol.SetExceptionBreakpointsArguments
	_ = json.Unmarshal(request.Arguments, &in) // an adapter reports arguments that cannot be read
	p.stopsAtThrows = slices.Contains(in.Filters, allExceptions)
}

// arrival is where a move ends. Without a recording, that is the present.
type arrival struct {
	r            *recording.Recording
	m            recording.Moment
	reason, note string
}

func (p *Player) move(request *dap.Request) {
	to, err := p.destination(request)
	if request.Answer(struct{}{}, err); err != nil {
		return
	}
	if to.r != nil {
		p.show(to)
		return
	}
	p.past = nil
	stop := p.liveStop()
	if stop == nil {
		p.relay.Tell("terminated", struct{}{})
		return
	}
	again := *stop
	if again.HitBreakpointIds = nil; again.Reason != dap.ReasonException {
		again.Reason = "goto"
	}
	p.relay.Tell("stopped", again)
}

func (p *Player) destination(request *dap.Request) (arrival, error) {
	var in struct {
		ThreadID int
		Stride   recording.Stride `json:"flightdeckStride"`
		Moment   string
	}
	if err := json.Unmarshal(request.Arguments, &in); err != nil {
		return arrival{}, err
	}
	if in.Moment == dap.Present {
		return arrival{}, nil
	}
	r, from, err := p.position(in.ThreadID)
	if err != nil {
		return arrival{}, err
	}
	switch stride := cmp.Or(in.Stride, recording.Over); {
	case request.Command == dap.GoToMoment:
		m, err := r.Find(in.Moment)
		return arrival{r, m, "goto", ""}, err
	case request.Command == "reverseContinue":
		return p.lastHit(r, from), nil
	case request.Command == "continue":
		hit, _ := p.nearestPoint(r, from, 1)
		return hit, nil
	case request.Command == "stepBack" && p.past == nil:
		return arrival{r, r.BackFromEnd(in.ThreadID, stride), dap.ReasonStep, ""}, nil
	case request.Command == "stepBack":
		if m, found := r.Back(from, stride); found {
			return arrival{r, m, dap.ReasonStep, ""}, nil
		}
		return arrival{r, from, dap.ReasonStep, "Nothing earlier is recorded for this chain of calls."}, nil
	}
	strides := map[string]recording.Stride{"next": recording.Over, "stepIn": recording.Into, "stepOut": recording.Out}
	if m, found := r.Forward(from, strides[request.Command]); found {
		return arrival{r, m, dap.ReasonStep, ""}, nil
	} else if p.alone {
		return arrival{r, from, dap.ReasonStep, "Nothing later is recorded for this chain of calls."}, nil
	}
	return arrival{}, nil
}

// LastHit asks a player that is alone to begin where a run backwards from the program's end stops.
const LastHit = "last hit"

func (p *Player) firstArrival() (arrival, error) {
	r, err := p.take.Read()
	switch {
	case err != nil:
		return arrival{}, err
	case p.start == LastHit:
		return p.lastHit(r, r.End()), nil
	case p.start == "":
		return arrival{r, r.Last(), dap.ReasonStep, ""}, nil
	}
	m, err := r.Find(p.start)
	return arrival{r, m, "goto", ""}, err
}

func (p *Player) lastHit(r *recording.Recording, from recording.Moment) arrival {
	if hit, found := p.nearestPoint(r, from, -1); found {
		return hit
	}
	return arrival{r, r.First(), "entry", "No breakpoint was reached before, so this is the start of the recording."}
}

// position gives the moment that a move of a thread starts from. In the present, that is the end of the recording.
func (p *Player) position(thread int) (*recording.Recording, recording.Moment, error) {
	if v := p.past; v != nil {
		if frames := v.r.Stack(v.m, thread, 1); thread != v.r.Thread(v.m) && len(frames) > 0 {
			return v.r, frames[0].Start(), nil
		}
		return v.r, v.m, nil
	}
	if p.take == nil || p.liveStop() == nil {
		return nil, 0, errors.New("the program must be paused to go back from it")
	}
	r, err := p.take.Read()
	if err != nil {
		return nil, 0, err
	}
	return r, r.End(), nil
}

// nearestPoint finds the nearest moment in one direction at which a breakpoint would have stopped the program.
func (p *Player) nearestPoint(r *recording.Recording, from recording.Moment, direction int) (nearest arrival, found bool) {
	closer := func(m recording.Moment) bool {
		return int(m-from)*direction > 0 && (!found || int(m-nearest.m)*direction < 0)
	}
	if p.stopsAtThrows {
		for _, m := range r.Throws() {
			if closer(m) {
				nearest, found = arrival{r, m, dap.ReasonException, ""}, true
			}
		}
	}
	for file, points := range p.points {
		for _, point := range points {
			place, err := r.Place(file, point.Line, true)
			if err != nil || point.LogMessage != "" || point.Observe != nil {
				continue
			}
			stops, pass := point.rule(r, place), place.Before(from)-1
			if direction > 0 {
				pass = place.Before(from + 1)
			}
			for ; pass >= 0 && pass < place.Passes() && closer(place.Pass(pass)); pass += direction {
				if hit, note := stops(pass); hit {
					nearest, found = arrival{r, place.Pass(pass), "breakpoint", note}, true
				}
			}
		}
	}
	return nearest, found
}

// rule says whether a pass stops at the point. As in the present, a condition that gives no answer stops with a note.
func (b point) rule(r *recording.Recording, place recording.Place) func(pass int) (stops bool, note string) {
	condition, unreadable := recording.Parse(cmp.Or(b.Condition, "true"))
	holds := func(pass int) (bool, error) {
		if b.Condition == "" || unreadable != nil {
			return true, unreadable
		}
		return r.Top(place.Pass(pass)).Holds(condition)
	}
	// hits has, for each pass that has been looked at, how many up to it have met the condition.
	var hits []int
	return func(pass int) (bool, string) {
		met, err := holds(pass)
		if err != nil {
			return true, fmt.Sprintf("The breakpoint's condition %s has no answer here: %v.", b.Condition, err)
		}
		due, err := dap.ParseHitCondition(b.HitCondition)
		if !met || b.HitCondition == "" || err != nil {
			return met, ""
		} else if r.HasLostStart() {
			return true, "The breakpoint's hit count is not known here, since the ring has dropped the start of the run."
		}
		for count := 0; len(hits) <= pass; hits = append(hits, count) {
			if len(hits) > 0 {
				count = hits[len(hits)-1]
			}
			if met, _ := holds(len(hits)); met {
				count++
			}
		}
		return due(hits[pass]), ""
	}
}

// show makes a moment the one that requests are answered for, and tells the editor.
func (p *Player) show(to arrival) {
	r, m := to.r, to.m
	p.past = &view{r: r, m: m}
	top := r.Top(m)
	stop := dap.StoppedEvent{Moment: r.ID(m), StoppedEventBody: protocol.StoppedEventBody{
		Reason: to.reason, Description: "In the past", Text: to.note, ThreadId: r.Thread(m), AllThreadsStopped: true,
	}}
	if thrown, throws := r.Exception(m); throws {
		stop.Reason, stop.Text = dap.ReasonException, "In the past, the program threw "+top.Text(thrown)+"."
	}
	for _, frame := range top.Path() {
		stop.Path = append(stop.Path, dap.Frame{
			File: frame.File, Line: frame.Line, Column: frame.Column, EndLine: frame.EndLine, EndColumn: frame.EndColumn,
		})
	}
	p.relay.Tell("stopped", stop)
}
