package replay

import (
	"cmp"
	"encoding/json"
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
	// Name is set for a function breakpoint, whose file is "".
	Name string `json:"name"`
}

// bind gives the point's place in a recording, and the reason for a stop there.
func (b point) bind(r *recording.Recording, file string) (place recording.Place, reason string, err error) {
	if b.Name != "" {
		place, err = r.Entry(b.Name)
		return place, "function breakpoint", err
	}
	place, err = r.Place(file, b.Line, true)
	return place, "breakpoint", err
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
		place, _, failure := in.Breakpoints[i].bind(r, in.Source.Path)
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
			place, reason, err := point.bind(r, file)
			if err != nil || point.LogMessage != "" || point.Observe != nil {
				continue
			}
			stops, pass := point.rule(r, place), place.Before(from)-1
			if direction > 0 {
				pass = place.Before(from + 1)
			}
			for ; pass >= 0 && pass < place.Passes() && closer(place.Pass(pass)); pass += direction {
				if hit, note := stops(pass); hit {
					nearest, found = arrival{r, place.Pass(pass), reason, note}, true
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
