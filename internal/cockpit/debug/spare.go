package debug

import (
	"context"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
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
	earlyEvery = 150 * time.Millisecond
	// surplusLife is how long adapters wait for launches that were expected and may never come.
	surplusLife = time.Minute
)

// spare keeps one of our .NET adapters compiled and started, so that F5 does not have to wait for it. The spare adapter
// runs none of the workspace's code. A goroutine starts the next adapter after each one has been taken.
type spare struct {
	debugger *Debugger
	wanted   host.Wakeup
	// expecting counts the calls of ExpectLaunches that are under way. A spare would compete with their launches.
	expecting atomic.Int32

	mu    sync.Mutex
	ready []readyAdapter
}

type readyAdapter struct {
	*dap.Adapter
	command *exec.Cmd // the command that a launch would run if no adapter were ready
	early   bool      // it was started for an expected launch, and has compiled less than a spare has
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
	d.spare.expecting.Add(1)
	d.host.Go(func(context.Context) error {
		defer d.spare.wanted.Signal()
		defer d.spare.expecting.Add(-1)
		defer d.spare.dismiss(func(a readyAdapter) bool { return a.early })
		for range min(count, mostSpares) {
			if life.Err() == nil && !begun() {
				d.spare.start(true, func(cmd *exec.Cmd) (*dap.Adapter, error) { return dap.Spawn(coreclr.AsEarly(cmd)) })
				host.Sleep(life, earlyEvery)
			}
		}
		host.Sleep(life, surplusLife)
		return nil
	})
}

func (s *spare) keep(ctx context.Context) error {
	defer s.dismiss(anyAdapter)
	for s.debugger.host.Trust.Await(ctx) == nil {
		select {
		case <-s.wanted:
		case <-ctx.Done():
			return nil
		}
		host.Sleep(ctx, spareDelay)
		if ctx.Err() == nil && s.expecting.Load() == 0 && s.debugger.AdaptersReady() == 0 {
			s.start(false, func(cmd *exec.Cmd) (*dap.Adapter, error) { return dap.SpawnSpare(ctx, coreclr.AsSpare(cmd)) })
		}
	}
	return nil
}

// start reports no failure, because the launch that follows meets the same fault and reports it.
func (s *spare) start(early bool, spawn func(*exec.Cmd) (*dap.Adapter, error)) {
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
		s.ready = append(s.ready, readyAdapter{adapter, coreclr.CommandFor(chosen.sdk, assembly), early})
	}
}

// dismiss ends the waiting adapters that unwanted picks.
func (s *spare) dismiss(unwanted func(readyAdapter) bool) {
	for ready, ok := s.remove(unwanted); ok; ready, ok = s.remove(unwanted) {
		_ = ready.Close()
	}
}

// remove takes the first waiting adapter that suits.
func (s *spare) remove(suits func(readyAdapter) bool) (found readyAdapter, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.ready, suits)
	if i < 0 {
		return found, false
	}
	found = s.ready[i]
	s.ready = slices.Delete(s.ready, i, i+1)
	return found, true
}

func anyAdapter(readyAdapter) bool { return true }

// take returns an adapter that is ready, if it is alive and is the one that command would start. Otherwise it runs command.
func (s *spare) take(command *exec.Cmd) (*dap.Adapter, error) {
	defer s.wanted.Signal()
	for ready, ok := s.remove(anyAdapter); ok; ready, ok = s.remove(anyAdapter) {
		if ready.Alive() && slices.Equal(ready.command.Args, command.Args) && slices.Equal(ready.command.Env, command.Env) {
			return ready.Adapter, nil
		}
		_ = ready.Close()
	}
	return dap.Spawn(command)
}
