package cockpit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"flightdeck/dap"
)

// Observer evaluates expressions each time any debugged program reaches a line.
// It never stops the program, shares the line with breakpoints, and leaves steps alone.
type Observer struct {
	ID          string
	File        string
	Line        int
	Expressions []string
	// Timeout bounds each evaluation; 0 is the usual limit.
	Timeout time.Duration
	// Interval is the least time between evaluations; with 0, every hit is evaluated.
	Interval time.Duration
	// Seen hears every hit, on the session's goroutine. It must be quick.
	Seen func(dap.Observation)
}

// ObserverKey is an observer's key in Debug.Bindings.
func ObserverKey(owner, id string) string { return owner + "/" + id }

// Observe replaces all of an owner's observers. It does not wait for the adapters; Sync does.
func (d *Debug) Observe(owner string, observers []Observer) {
	d.mu.Lock()
	d.observers[owner] = observers
	d.mu.Unlock()
	d.pointsChanged()
}

func (d *Debug) pointsChanged() { d.points.Update(func(n int) int { return n + 1 }) }

// Sync returns once every adapter has every breakpoint and observer.
func (d *Debug) Sync(ctx context.Context) (err error) {
	for _, s := range d.Sessions() {
		err = errors.Join(err, s.sync(ctx))
	}
	return err
}

func (d *Debug) wantedPoints(lines *drift) dap.Points {
	var list []dap.Point
	for _, b := range d.Breakpoints.Get() {
		if b.Disabled {
			continue
		}
		point := dap.Point{
			Key: b.ID, File: b.File, Line: b.Line, Function: b.Function,
			Condition: b.Condition, HitCondition: b.HitCondition, LogMessage: b.LogMessage,
		}
		if b.Trace != "" {
			point.Observer = d.Trace.observer(b)
		}
		list = append(list, point)
	}
	d.mu.Lock()
	observers := maps.Clone(d.observers)
	d.mu.Unlock()
	for _, owner := range slices.Sorted(maps.Keys(observers)) {
		for _, o := range observers[owner] {
			list = append(list, dap.Point{
				Key: ObserverKey(owner, o.ID), File: d.c.Abs(o.File), Line: o.Line,
				Observer: &dap.Observer{Expressions: o.Expressions, Timeout: o.Timeout, Interval: o.Interval, Seen: o.Seen},
			})
		}
	}
	for i := range list {
		list[i].Line = lines.toBuilt(list[i].File, list[i].Line)
	}
	return dap.Points{List: list, Exceptions: d.Breakpoints.Exceptions.Get()}
}

// bound keeps a point bound for as long as the target that bound it says so.
func (s *DebugSession) bound(target *debugTarget, key string, binding dap.Binding) {
	s.rebind(func(bindings map[string]dap.Binding) map[string]dap.Binding {
		if bindings == nil {
			bindings, s.binders = map[string]dap.Binding{}, map[string]*debugTarget{}
		}
		if binding.Verified || !bindings[key].Verified || s.binders[key] == target {
			bindings[key], s.binders[key] = binding, target
		}
		return bindings
	})
}

// rebind changes this session's bindings and publishes those of all sessions:
// a point has bound if it has in any of them.
func (s *DebugSession) rebind(change func(map[string]dap.Binding) map[string]dap.Binding) {
	sessions := s.d.Sessions()
	s.d.Bindings.Update(func(map[string]dap.Binding) map[string]dap.Binding {
		s.bindings = change(s.bindings)
		all := map[string]dap.Binding{}
		for _, session := range sessions {
			for key, binding := range session.bindings {
				if !all[key].Verified {
					all[key] = binding
				}
			}
		}
		return all
	})
}

func (d *Debug) count(ids ...string) {
	if len(ids) == 0 {
		return
	}
	d.Hits.Update(func(old map[string]int) map[string]int {
		hits := make(map[string]int, len(old)+1)
		maps.Copy(hits, old)
		for _, id := range ids {
			hits[id]++
		}
		return hits
	})
}
