package dap

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	protocol "github.com/google/go-dap"
)

// functions is used in place of a file name for the points that name a function.
const functions = ""

// points holds the points that the caller wants, and those that the adapter has been sent.
type points struct {
	// sending is held from the choice of what to send until the adapter's answer is recorded. The dispatcher takes this
	// lock too, so it never handles an event about a breakpoint that is not recorded yet.
	sending    sync.Mutex
	wanted     Points
	runTo      *Point
	ready      bool // the adapter is ready to accept breakpoints
	slots      map[string][]*slot
	exceptions []ExceptionFilter
	trackers   map[string]*tracker
	observers  map[int]*tracker
	numbered   int
}

func newPoints() *points {
	return &points{slots: map[string][]*slot{}, trackers: map[string]*tracker{}, observers: map[int]*tracker{}}
}

// tracker follows one point for as long as it is set.
type tracker struct {
	Point
	number    int // identifies an observer in the adapter's messages
	hits      int
	evaluated time.Time // when an observer last ran
}

// slot is one breakpoint in the adapter.
type slot struct {
	trackers []*tracker
	// local means that the adapter stops at every hit, and the client applies the point's rules.
	local   bool
	request wirePoint
	id      int
	binding Binding
}

type wirePoint struct {
	Name         string        `json:"name,omitempty"`
	Line         int           `json:"line,omitempty"`
	Condition    string        `json:"condition,omitempty"`
	HitCondition string        `json:"hitCondition,omitempty"`
	LogMessage   string        `json:"logMessage,omitempty"`
	Observe      *wireObserver `json:"observe,omitempty"`
}

type wireObserver struct {
	Key         int      `json:"key"`
	Expressions []string `json:"expressions"`
	TimeoutMs   int64    `json:"timeoutMs,omitempty"`
	IntervalMs  int64    `json:"intervalMs,omitempty"`
}

// SetPoints replaces all points. It may be called before Start or at any time after it. Only the files whose points
// have changed are sent again.
func (s *Session) SetPoints(ctx context.Context, wanted Points) error {
	p := s.points
	p.sending.Lock()
	defer p.sending.Unlock()
	p.wanted = wanted
	if !p.ready {
		return nil
	}
	return s.sendPoints(ctx, false)
}

func (s *Session) sendFirstPoints(ctx context.Context) error {
	p := s.points
	p.sending.Lock()
	defer p.sending.Unlock()
	p.ready = true
	return s.sendPoints(ctx, true)
}

func (s *Session) sendPoints(ctx context.Context, first bool) error {
	p := s.points
	planned := p.plan(s.Capabilities())
	for file := range p.slots {
		planned[file] = slices.Clip(planned[file]) // a file that has lost its last point must be cleared
	}
	for _, file := range slices.Sorted(maps.Keys(planned)) {
		if err := s.sendSlots(ctx, file, planned[file]); err != nil {
			return err
		}
	}
	if !first && slices.Equal(p.exceptions, p.wanted.Exceptions) {
		return nil
	}
	p.exceptions = p.wanted.Exceptions
	return s.sendExceptions(ctx, p.exceptions)
}

// plan decides which breakpoints to send to the adapter. Few adapters accept two breakpoints on one line, so for the
// others the points of a line share one breakpoint.
func (p *points) plan(can Capabilities) map[string][]*slot {
	planned, trackers := map[string][]*slot{}, map[string]*tracker{}
	clear(p.observers)
	list := p.wanted.List
	if p.runTo != nil {
		list = append(slices.Clip(list), *p.runTo)
	}
	for _, point := range list {
		t := p.track(point)
		trackers[point.Key], p.observers[t.number] = t, t
		slots := planned[point.File]
		shared := slices.IndexFunc(slots, func(s *slot) bool {
			return s.request.Line == point.Line && s.request.Name == point.Function
		})
		if shared >= 0 && !can.Observers {
			s := slots[shared]
			s.trackers, s.local, s.request = append(s.trackers, t), true, wirePoint{Name: point.Function, Line: point.Line}
		} else {
			planned[point.File] = append(slots, newSlot(t, can))
		}
	}
	p.trackers = trackers
	return planned
}

// track returns a point's tracker. The hit count survives for as long as the point's rules stay the same.
func (p *points) track(point Point) *tracker {
	t := p.trackers[point.Key]
	if t == nil || t.Condition != point.Condition || t.HitCondition != point.HitCondition ||
		!sameExpressions(t.Observer, point.Observer) {
		p.numbered++
		t = &tracker{number: p.numbered}
	}
	t.Point = point
	return t
}

func sameExpressions(a, b *Observer) bool {
	return a == b || a != nil && b != nil && slices.Equal(a.Expressions, b.Expressions)
}

func newSlot(t *tracker, can Capabilities) *slot {
	s := &slot{trackers: []*tracker{t}, request: wirePoint{Name: t.Function, Line: t.Line}}
	if o := t.Observer; o != nil {
		s.local = !can.Observers
		if !s.local {
			s.request.Observe = &wireObserver{t.number, append([]string{}, o.Expressions...), o.Timeout.Milliseconds(),
				o.Interval.Milliseconds()}
		}
		return s
	}
	s.local = t.Condition != "" && !can.SupportsConditionalBreakpoints ||
		t.HitCondition != "" && !can.SupportsHitConditionalBreakpoints ||
		t.LogMessage != "" && (!can.SupportsLogPoints || t.Function != "")
	if !s.local {
		s.request.Condition, s.request.HitCondition, s.request.LogMessage = t.Condition, t.HitCondition, t.LogMessage
	}
	return s
}

func (s *Session) sendSlots(ctx context.Context, file string, slots []*slot) error {
	old := s.points.slots[file]
	if slices.EqualFunc(old, slots, func(a, b *slot) bool { return reflect.DeepEqual(a.request, b.request) }) {
		for i, slot := range slots {
			slot.id, slot.binding = old[i].id, old[i].binding
		}
	} else if err := s.bind(ctx, file, slots); err != nil {
		return err
	}
	s.points.slots[file] = slots
	for _, slot := range slots {
		s.announce(slot)
	}
	return nil
}

// bind sends the slots of a file. If the adapter refuses them, the slots stay unbound and the session goes on.
func (s *Session) bind(ctx context.Context, file string, slots []*slot) error {
	requests := make([]wirePoint, len(slots))
	for i, slot := range slots {
		requests[i] = slot.request
	}
	var body protocol.SetBreakpointsResponseBody
	var err error
	switch {
	case file != functions:
		err = s.Call(ctx, "setBreakpoints", map[string]any{"source": s.sourceOf(file), "breakpoints": requests}, &body)
	case s.Capabilities().SupportsFunctionBreakpoints:
		err = s.Call(ctx, "setFunctionBreakpoints", map[string]any{"breakpoints": requests}, &body)
	default:
		err = &Error{CodeRefused, unsupported("stop at a function by name").Error()}
	}
	if refusal, ok := errors.AsType[*Error](err); err != nil && (!ok || refusal.Code != CodeRefused) {
		return err
	}
	for i, slot := range slots {
		if err != nil {
			slot.binding = Binding{Line: slot.request.Line, Message: err.Error()}
		} else if i < len(body.Breakpoints) {
			slot.record(body.Breakpoints[i])
		}
	}
	return nil
}

func (s *slot) record(b protocol.Breakpoint) {
	s.id, s.binding = b.Id, Binding{b.Verified, b.Line, b.Message}
	if b.Line == 0 {
		s.binding.Line = s.request.Line
	}
	if b.Verified {
		s.binding.Message = ""
	}
}

func (s *Session) announce(slot *slot) {
	for _, t := range slot.trackers {
		if s.config.Bound != nil && t.Key != runToKey {
			s.config.Bound(t.Key, slot.binding)
		}
	}
}

func (s *Session) sendExceptions(ctx context.Context, filters []ExceptionFilter) error {
	can := s.Capabilities()
	// Without configurationDone, this request is what ends the configuration.
	if len(can.ExceptionBreakpointFilters) == 0 && can.SupportsConfigurationDoneRequest {
		return nil
	}
	arguments := protocol.SetExceptionBreakpointsArguments{Filters: []string{}}
	for _, filter := range filters {
		switch {
		case !slices.ContainsFunc(can.ExceptionBreakpointFilters, func(f protocol.ExceptionBreakpointsFilter) bool {
			return f.Filter == filter.ID
		}):
		case filter.Condition != "" && can.SupportsExceptionFilterOptions:
			arguments.FilterOptions = append(arguments.FilterOptions,
				protocol.ExceptionFilterOptions{FilterId: filter.ID, Condition: filter.Condition})
		default:
			arguments.Filters = append(arguments.Filters, filter.ID)
		}
	}
	return s.Call(ctx, "setExceptionBreakpoints", arguments, nil)
}

func (s *Session) onBreakpoint(body protocol.BreakpointEventBody) {
	if body.Reason == "removed" {
		body.Breakpoint = protocol.Breakpoint{Id: body.Breakpoint.Id, Message: "The debug adapter has removed it."}
	}
	s.points.sending.Lock()
	defer s.points.sending.Unlock()
	for _, slots := range s.points.slots {
		for _, slot := range slots {
			if slot.id == body.Breakpoint.Id && body.Reason != "new" {
				slot.record(body.Breakpoint)
				s.announce(slot)
			}
		}
	}
}

func (s *Session) onObserved(body struct {
	Observation
	Key int `json:"key"`
},
) {
	s.points.sending.Lock()
	var observer *Observer
	if t := s.points.observers[body.Key]; t != nil {
		observer = t.Observer
	}
	s.points.sending.Unlock()
	if observer != nil {
		observer.Seen(body.Observation)
	}
}
