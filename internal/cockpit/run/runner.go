// Package run is the one way to launch a program. F5, a service, a test host and `flightdeck run` all take
// the same four steps:
//
//  1. Resolve: the caller's Job says what is to start.
//  2. Build: MSBuild brings the program's project up to date, if it has one.
//  3. Amend: each feature that asked to, such as tracing, changes the launch.
//  4. Start: the program runs under its debugger, as a plain process, or on the terminal.
//
// One goroutine owns each Run from its first step to its end, and publishes the run's State.
package run

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/launchprofiles"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/system/adapters"
)

// Amender changes a launch just before it starts. Its context ends with that run, and its error fails the start.
type Amender func(ctx context.Context, launch *Launch) error

// Runner launches programs.
type Runner struct {
	// Adapters finds the debug adapters of languages other than .NET.
	Adapters adapters.Finder

	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution
	profiles  *launchprofiles.Profiles
	builder   *build.Builder
	debugger  *debug.Debugger

	// last is what Restart repeats.
	last host.Publisher[*Launched]
	// continued is when the person last continued a program with F5.
	continued atomic.Pointer[time.Time]
	// lastHosts has the latest *Run of each app host, by its project file.
	lastHosts sync.Map
	// buildTurn is held by the one service that is building.
	buildTurn chan struct{}
	// beginning keeps the order of runs the same here and in their sessions.
	beginning sync.Mutex

	mu       sync.Mutex
	amenders []Amender
	runs     map[*debug.Session]*Run // the latest of each session
}

// New makes a runner with no amenders.
func New(h *host.Host, documents *documents.Documents, solution *solution.Solution, profiles *launchprofiles.Profiles,
	builder *build.Builder, debugger *debug.Debugger,
) *Runner {
	r := &Runner{
		host: h, documents: documents, solution: solution, profiles: profiles, builder: builder, debugger: debugger,
		buildTurn: make(chan struct{}, 1), runs: map[*debug.Session]*Run{},
	}
	r.declareCommands()
	return r
}

// Amend adds an amender to every later launch. Amenders run in the order in which they were added.
func (r *Runner) Amend(amend Amender) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.amenders = append(r.amenders, amend)
}

func (r *Runner) amend(ctx context.Context, launch *Launch) error {
	r.mu.Lock()
	amenders := r.amenders
	r.mu.Unlock()
	for _, amend := range amenders {
		if err := amend(ctx, launch); err != nil {
			return err
		}
	}
	return nil
}

// latest gives a session's latest run, or nil.
func (r *Runner) latest(session *debug.Session) *Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.runs[session]
}

// Stop ends a session's program, or lets an attached program go, and waits until the run is over.
func (r *Runner) Stop(ctx context.Context, session *debug.Session) error {
	run := r.latest(session)
	if run != nil {
		if err := run.Stop(ctx); err != nil {
			return err
		}
	}
	r.beginning.Lock()
	defer r.beginning.Unlock()
	if r.latest(session) == run { // a launch that has begun since is not the one to stop
		session.Stop()
	}
	return nil
}

// InBuildTurn runs work while no other service builds, since any two services may share a library.
func (r *Runner) InBuildTurn(ctx context.Context, doing func(string), work func() error) error {
	doing("waiting to build")
	select {
	case r.buildTurn <- struct{}{}:
		defer func() { <-r.buildTurn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	doing("building")
	return work()
}
