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

// spareDelay keeps the start of a spare adapter from competing with the workspace's opening, or with a launch.
const spareDelay = time.Second

// spare keeps one of our .NET adapters compiled and started, so that F5 does not have to wait for it. The spare adapter
// runs none of the workspace's code. A goroutine starts the next adapter after each one has been taken.
type spare struct {
	debugger *Debugger
	wanted   host.Wakeup

	mu      sync.Mutex
	adapter *dap.Adapter // nil unless one is ready
	command *exec.Cmd    // the command that a launch would run if no adapter were ready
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

// AdapterReady reports whether an adapter is waiting for the next launch.
func (d *Debugger) AdapterReady() bool {
	d.spare.mu.Lock()
	defer d.spare.mu.Unlock()
	return d.spare.adapter != nil
}

func (s *spare) keep(ctx context.Context) error {
	defer func() { s.replace(nil, nil) }()
	for s.debugger.host.Trust.Await(ctx) == nil {
		select {
		case <-s.wanted:
		case <-ctx.Done():
			return nil
		}
		host.Sleep(ctx, spareDelay)
		if ctx.Err() == nil && !s.debugger.AdapterReady() {
			s.start(ctx)
		}
	}
	return nil
}

// start reports no failure, because the launch that follows meets the same fault and reports it.
func (s *spare) start(ctx context.Context) {
	chosen, err := s.debugger.ChooseAdapter("")
	if err != nil || !chosen.Own() {
		return
	}
	assembly, compiled := chosen.sdk.Compiled(coreclr.Program())
	if !compiled {
		return
	}
	adapter, err := dap.SpawnSpare(ctx, coreclr.AsSpare(coreclr.CommandFor(chosen.sdk, assembly)))
	if err == nil {
		s.replace(adapter, coreclr.CommandFor(chosen.sdk, assembly))
	}
}

func (s *spare) replace(adapter *dap.Adapter, command *exec.Cmd) {
	s.mu.Lock()
	old := s.adapter
	s.adapter, s.command = adapter, command
	s.mu.Unlock()
	if old != nil {
		_ = old.Close()
	}
}

// take returns the adapter that is ready, if it is alive and is the one that command would start. Otherwise it runs command.
func (s *spare) take(command *exec.Cmd) (*dap.Adapter, error) {
	defer s.wanted.Signal()
	s.mu.Lock()
	adapter, started := s.adapter, s.command
	s.adapter = nil
	s.mu.Unlock()
	if adapter == nil {
		return dap.Spawn(command)
	}
	if adapter.Alive() && slices.Equal(started.Args, command.Args) && slices.Equal(started.Env, command.Env) {
		return adapter, nil
	}
	_ = adapter.Close()
	return dap.Spawn(command)
}
