package dap

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	protocol "github.com/google/go-dap"

	"flightdeck/internal/store"
)

// firstEvaluation is the time limit for an observer's first hit, at which the adapter may have to load a compiler.
const firstEvaluation = 15 * time.Second

// hit is a point that the program has reached.
type hit struct {
	Point
	tracker *tracker
	local   bool
}

// hits finds the points at the place of a stop.
func (s *Session) hits(stop protocol.StoppedEventBody, top protocol.StackFrame) (found []hit) {
	s.points.sending.Lock()
	defer s.points.sending.Unlock()
	here := fileOf(top)
	for file, slots := range s.points.slots {
		for _, slot := range slots {
			at := slices.Contains(stop.HitBreakpointIds, slot.id)
			// A step that lands on a breakpoint's line does not name the breakpoint, and netcoredbg never names one.
			if !at && (slot.local || len(stop.HitBreakpointIds) == 0) {
				if file == functions {
					at = atBreakpoint(stop) && namesFrame(slot.request.Name, top.Name) && !s.points.atLine(here, top.Line)
				} else {
					at = slot.binding.Line == top.Line && sameFile(file, here)
				}
			}
			for _, t := range slot.trackers {
				if at && (slot.local || t.Observer == nil && t.LogMessage == "") {
					found = append(found, hit{t.Point, t, slot.local})
				}
			}
		}
	}
	return found
}

func (p *points) atLine(here string, line int) bool {
	for file, slots := range p.slots {
		if slices.ContainsFunc(slots, func(s *slot) bool {
			return s.binding.Line == line
		}) && file != functions && sameFile(file, here) {
			return true
		}
	}
	return false
}

func atBreakpoint(stop protocol.StoppedEventBody) bool {
	return strings.HasSuffix(stop.Reason, "breakpoint")
}

func namesFrame(function, frame string) bool {
	function, _, _ = strings.Cut(function, "(")
	frame, _, _ = strings.Cut(frame, "(")
	return frame == function || strings.HasSuffix(frame, "."+function)
}

func sameFile(a, b string) bool {
	if runtime.GOOS == "windows" {
		return strings.EqualFold(a, b)
	}
	return a == b || b != "" && store.Resolve(a) == store.Resolve(b)
}

// processHit applies the rules of a point that the adapter cannot apply itself. It reports whether the point stops the
// program.
func (s *Session) processHit(h hit, thread, frame int) bool {
	if h.Observer != nil {
		h.Observer.Seen(s.observe(h, thread, frame))
		return false
	}
	if h.Condition != "" {
		value, err := s.evaluate(s.ctx, frame, h.Condition, ForWatch)
		if err != nil {
			s.print("console", fmt.Sprintf("The breakpoint's condition %s failed: %v\n", h.Condition, err))
			return true
		} else if !strings.EqualFold(value.Value, "true") {
			return false
		}
	}
	h.tracker.hits++
	if due, err := ParseHitCondition(h.HitCondition); err == nil && !due(h.tracker.hits) {
		return false
	}
	if h.LogMessage == "" {
		return true
	}
	s.print("console", interpolate(h.LogMessage, func(expression string) string {
		value, err := s.evaluate(s.ctx, frame, expression, ForWatch)
		if err != nil {
			return "<" + err.Error() + ">"
		}
		return Unquote(value.Value)
	})+"\n")
	return false
}

func (s *Session) observe(h hit, thread, frame int) Observation {
	seen := Observation{Thread: thread, Skipped: time.Since(h.tracker.evaluated) < h.Observer.Interval}
	if seen.Skipped {
		return seen
	}
	limit := h.Observer.Timeout
	if limit == 0 || h.tracker.evaluated.IsZero() {
		limit = max(limit, firstEvaluation)
	}
	for _, expression := range h.Observer.Expressions {
		ctx, cancel := context.WithTimeout(s.ctx, limit)
		value, err := s.evaluate(ctx, frame, expression, ForWatch)
		cancel()
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			seen.Values = append(seen.Values, Value{Error: "the evaluation timed out", TimedOut: true})
		case err != nil:
			seen.Values = append(seen.Values, Value{Error: err.Error()})
		default:
			seen.Values = append(seen.Values, Value{Value: value.Value, Type: value.Type})
		}
	}
	h.tracker.evaluated = time.Now()
	return seen
}
