package debug

import (
	"context"
	"os/exec"
	"slices"
	"sync"
	"time"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/internal/cockpit/host"
)

const (
	// spareDelay keeps the start of a spare adapter from competing with the workspace's opening, or with a launch.
	spareDelay = time.Second
	// mostSpares limits the memory of adapters that wait, at about 40 MB each.
	mostSpares = 16
	// earlyEvery is about how long an adapter takes to start, so that those for expected launches use one core between them.
	earlyEvery = 300 * time.Millisecond
	// surplusLife is how long adapters wait for launches that were expected and may never come.
	surplusLife = time.Minute
)

// spare keeps one of our .NET adapters compiled and started, so that F5 does not have to wait for it. The spare adapter
// runs none of the workspace's code. A goroutine starts the next adapter after each one has been taken.
type spare struct {
	debugger *Debugger
	wanted   host.Wakeup

	mu    sync.Mutex
	ready []readyAdapter
}

type readyAdapter struct {
	*dap.Adapter
	command *exec.Cmd // the command that a launch would run if no adapter were ready
}

// newSpare waits for a sign that F5 may come: open windows, a breakpoint, or an earlier launch.
func newSpare(d *Debugger) *spare {
	s := &spare{debugger: d, wanted: host.NewWakeup()}
	d.host.Go(s.keep)
	host.Follow(d.host, d.Breakpoints.Topic, func(points []Breakpoint) {
		if d.host.GUI || len(points) > 0 {
			s.wanted.Signal()
		}
	})
	return s
}

// AdaptersReady counts the adapters that are waiting for a launch.
func (d *Debugger) AdaptersReady() int {
	d.spare.mu.Lock()
	defer d.spare.mu.Unlock()
	return len(d.spare.ready)
}

// ExpectLaunches starts adapters for launches that will come soon. It starts one at a time, which uses the core that a
// build leaves idle, and starts no more once begun reports that the launches are there. Those that are not taken end with life.
func (d *Debugger) ExpectLaunches(life context.Context, count int, begun func() bool) {
	d.host.Go(func(context.Context) error {
		defer d.spare.trim(1)
		for range min(count, mostSpares) {
			if life.Err() == nil && !begun() {
				d.spare.start(func(cmd *exec.Cmd) (*dap.Adapter, error) { return dap.Spawn(coreclr.AsEarly(cmd)) })
				host.Sleep(life, earlyEvery)
			}
		}
		host.Sleep(life, surplusLife)
		return nil
	})
}

func (s *spare) keep(ctx context.Context) error {
	defer s.trim(0)
	for s.debugger.host.Trust.Await(ctx) == nil {
		select {
		case <-s.wanted:
		case <-ctx.Done():
			return nil
		}
		host.Sleep(ctx, spareDelay)
		if ctx.Err() == nil && s.debugger.AdaptersReady() == 0 {
			s.start(func(cmd *exec.Cmd) (*dap.Adapter, error) { return dap.SpawnSpare(ctx, coreclr.AsSpare(cmd)) })
		}
	}
	return nil
}

// start reports no failure, because the launch that follows meets the same fault and reports it.
func (s *spare) start(spawn func(*exec.Cmd) (*dap.Adapter, error)) {
	chosen, err := s.debugger.ChooseAdapter("")
	if err != nil || !chosen.Own() {
		return
	}
	assembly, compiled := chosen.sdk.Compiled(coreclr.Program())
	if !compiled {
		return
	}
	adapter, err := spawn(coreclr.CommandFor(chosen.sdk, assembly))
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.ready = append(s.ready, readyAdapter{adapter, coreclr.CommandFor(chosen.sdk, assembly)})
	}
}

// trim ends all but some of the adapters that wait, or all of them once the cockpit closes.
func (s *spare) trim(keep int) {
	if s.debugger.host.Context().Err() != nil {
		keep = 0
	}
	for ready := s.next(keep); ready != nil; ready = s.next(keep) {
		_ = ready.Close()
	}
}

// next removes an adapter from those that wait, if there are more than keep.
func (s *spare) next(keep int) *readyAdapter {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.ready) <= keep {
		return nil
	}
	first := s.ready[0]
	s.ready = s.ready[1:]
	return &first
}

// take returns an adapter that is ready, if it is alive and is the one that command would start. Otherwise it runs command.
func (s *spare) take(command *exec.Cmd) (*dap.Adapter, error) {
	defer s.wanted.Signal()
	for ready := s.next(0); ready != nil; ready = s.next(0) {
		if ready.Alive() && slices.Equal(ready.command.Args, command.Args) && slices.Equal(ready.command.Env, command.Env) {
			return ready.Adapter, nil
		}
		_ = ready.Close()
	}
	return dap.Spawn(command)
}
