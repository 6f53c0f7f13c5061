package debug

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// syncPatience is far longer than a working adapter needs to take its breakpoints, even on a busy machine.
const syncPatience = 10 * time.Second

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
	// Seen is called for every hit, on the session's goroutine. It must be quick.
	Seen func(*Session, dap.Observation)
}

// ObserverKey is an observer's key in Debugger.Bindings.
func ObserverKey(owner, id string) string { return owner + "/" + id }

// Observe replaces all of an owner's observers. It does not wait for the adapters; Sync does.
func (d *Debugger) Observe(owner string, observers []Observer) {
	d.mu.Lock()
	d.observers[owner] = observers
	d.mu.Unlock()
	d.points.Increment()
}

// Sync returns once every adapter has every breakpoint and observer. The adapters get them concurrently. Sync stops
// waiting for an adapter that has not answered within syncPatience.
func (d *Debugger) Sync(ctx context.Context) error {
	sessions := d.Sessions()
	failures := make([]error, len(sessions))
	var waiting sync.WaitGroup
	for i, s := range sessions {
		waiting.Go(func() { failures[i] = s.awaitPoints(ctx) })
	}
	waiting.Wait()
	return errors.Join(failures...)
}

// awaitPoints calls SendPoints, and waits for it until the adapter has been silent for syncPatience. After that, the
// sending continues in the background.
func (s *Session) awaitPoints(ctx context.Context) error {
	patience := syncPatience
	if since := s.sendingSince.Load(); since != nil {
		patience -= time.Since(*since)
	}
	sent := make(chan error, 1)
	s.debugger.host.Go(func(ctx context.Context) error {
		sent <- s.SendPoints(ctx)
		return nil
	})
	select {
	case err := <-sent:
		return err
	case <-time.After(patience):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// wantedPoints lists what the session's adapter is to stop at or observe, on the lines that its program was built from.
func (s *Session) wantedPoints() dap.Points {
	d := s.debugger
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
				Key: ObserverKey(owner, o.ID), File: d.host.Abs(o.File), Line: o.Line,
				Observer: &dap.Observer{
					Expressions: o.Expressions, Timeout: o.Timeout, Interval: o.Interval,
					Seen: func(seen dap.Observation) { o.Seen(s, seen) },
				},
			})
		}
	}
	for i := range list {
		list[i].Line = s.drift.toBuilt(list[i].File, list[i].Line)
	}
	return dap.Points{List: list, Exceptions: d.Breakpoints.Exceptions.Get()}
}

// bound records a point's binding. Once a connection has bound the point, only that connection can unbind it.
func (s *Session) bound(target *connection, key string, binding dap.Binding) {
	s.rebind(func(bindings map[string]dap.Binding) map[string]dap.Binding {
		if bindings == nil {
			bindings, s.binders = map[string]dap.Binding{}, map[string]*connection{}
		}
		if binding.Verified || !bindings[key].Verified || s.binders[key] == target {
			bindings[key], s.binders[key] = binding, target
		}
		return bindings
	})
}

// rebind changes this session's bindings, and publishes those of all sessions. A point counts as bound if it is bound in
// any session.
func (s *Session) rebind(change func(map[string]dap.Binding) map[string]dap.Binding) {
	sessions := s.debugger.Sessions()
	s.debugger.bindings.Update(func(map[string]dap.Binding) map[string]dap.Binding {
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

func (d *Debugger) count(ids ...string) {
	if len(ids) == 0 {
		return
	}
	d.hits.Update(func(old map[string]int) map[string]int {
		hits := make(map[string]int, len(old)+1)
		maps.Copy(hits, old)
		for _, id := range ids {
			hits[id]++
		}
		return hits
	})
}

// SendPoints gives the session's adapter the current breakpoints and observers, unless it has them.
func (s *Session) SendPoints(ctx context.Context) error {
	s.mu.Lock()
	run := s.run
	ready := run != nil && run.client != nil && !run.noDebug
	s.mu.Unlock()
	if !ready {
		return nil
	}
	run.syncing.Lock()
	defer run.syncing.Unlock()
	revision := s.debugger.points.Get()
	if run.synced == revision {
		return nil
	}
	points := s.wantedPoints()
	if run.skips != nil {
		points.List = host.Without(points.List, func(p dap.Point) bool { return run.skips(p.File) })
	}
	s.sendingSince.Store(new(time.Now()))
	defer s.sendingSince.Store(nil)
	var err error
	for _, client := range s.clients(run) {
		if failure := client.SetPoints(ctx, points); host.Code(failure) != dap.CodeAdapterGone {
			err = errors.Join(err, failure)
		}
	}
	if err == nil {
		run.synced = revision
	}
	return err
}
