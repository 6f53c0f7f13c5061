package replay

import (
	"cmp"
	"encoding/json"
	"errors"

	protocol "github.com/google/go-dap"

	"flightdeck/dap"
	"flightdeck/internal/recording"
)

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
