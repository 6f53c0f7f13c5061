package run

import (
	"context"
	"io"
	"os/exec"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/proc"
	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
	"flightdeck/profiles"
)

// Kind says how a program runs.
type Kind int

// The kinds of run.
const (
	// AsF5 runs the program in the main debug session, in place of any other there. The session shows
	// the run from its first step, and stopping it kills the program at once.
	AsF5 Kind = iota
	// AsService runs the program in a session of its own, beside others. The program runs as a plain process
	// if it has no debugger. Stopping it first asks the program and its children to end.
	AsService
	// InTerminal runs the program on Flightdeck's own terminal, with no debug session.
	InTerminal
	// AsTest runs a test host. With a Session it is debugged there as F5 would do it. Without one it runs as a plain
	// process beside others, and whatever it starts ends with it.
	AsTest
)

// Job is what a caller brings to the pipeline.
type Job struct {
	Kind Kind
	// Session is nil for InTerminal, and for a test host that is not debugged.
	Session *debug.Session
	// Assembly holds the tests of an AsTest run, and Output takes what their host prints if it is not debugged.
	Assembly string
	Output   io.Writer
	// Resolve is the first step. It fills in the launch's Config, or its Profile for the second step to build.
	Resolve func(ctx context.Context, launch *Launch) error
	// Complete, if set, runs after the build. It must turn the launch's Plan, if there is one, into its Config.
	Complete func(ctx context.Context, launch *Launch) error
	// Spawn starts the process of an InTerminal run.
	Spawn func(cmd *exec.Cmd) (*proc.Process, error)
	// Parent is the run of the app host that has asked for this one.
	Parent *Run
	// Log, if set, takes the lines that the pipeline has to say about the run.
	Log func(line string)
	// Restart, if set, stops the run and begins its job again.
	Restart func(ctx context.Context, call host.Call) error
}

// Launch is a program on its way through the pipeline.
type Launch struct {
	Kind Kind
	Run  *Run
	// Name is that of the service or the launch profile. It is empty for a program that is neither.
	Name string
	// Title names the program in the toolbar. By default it is the Name.
	Title string
	// Host is the address at which the program is to listen, if that is known.
	Host string
	// Folder is the folder of the launch configuration's project.
	Folder string

	// Profile, if set, is built and turned into the Plan. Args, if not nil, replace the profile's, and Env goes over its
	// variables. Built says that another build has just brought its project up to date.
	Profile *profiles.Profile
	Args    []string
	Env     map[string]string
	Built   bool
	Plan    *profiles.Plan

	// Config is the launch as a debug adapter takes it, and is what amenders change. By then its paths are
	// absolute, its env holds the variables of its env files, and a .NET project has become a coreclr program.
	Config launchjson.Config
	// Debug asks for a debugger. When the amenders run, it says whether the program gets one.
	Debug bool
	// AppHost tells the amenders that the program is an Aspire app host. All that it starts inherits its variables.
	AppHost bool
	// Untraced says that nobody could look at the program's hops.
	Untraced bool
	// ByPerson says that the person has started the program with F5, and no agent.
	ByPerson bool
	// Terminal, if an amender sets it, is where the program of an F5 run gets its three streams.
	Terminal *Terminal
	// Record asks for the flight recorder. Once that has amended the launch, it says whether the program is recorded.
	Record bool
	// Interpose, if set, wraps the connection to the debug adapter.
	Interpose func(adapter io.ReadWriteCloser) io.ReadWriteCloser

	adapter *adapter
}

// Session is the debug session that shows the launch, or nil.
func (l *Launch) Session() *debug.Session { return l.Run.job.Session }

// UsePlan makes the Config start exactly what the Plan says.
func (l *Launch) UsePlan() {
	l.Config = launchjson.Config{"request": "launch", "env": map[string]any{}}
	system.ApplyPlan(l.Config, l.Plan, l.Plan.Env)
}

// Assembly is the .NET program's own assembly, or that of its tests. It is empty if only the Config can tell.
func (l *Launch) Assembly() string {
	if l.Plan != nil {
		return l.Plan.Assembly
	}
	return l.Run.job.Assembly
}

// UnderOwnAdapter reports whether Flightdeck's own .NET adapter is to start the program, with or without debugging it.
func (l *Launch) UnderOwnAdapter() bool {
	return l.adapter != nil && l.adapter.other == nil && l.adapter.dotnet.Own()
}

// UnderOwnDebugger reports whether Flightdeck's own .NET adapter is to debug the program.
func (l *Launch) UnderOwnDebugger() bool { return l.Debug && l.UnderOwnAdapter() }
