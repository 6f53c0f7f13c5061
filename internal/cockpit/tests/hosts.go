package tests

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/dotnet/testrun/mtp"
	"flightdeck/internal/dotnet/testrun/vstest"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/profiles"
)

const (
	// slowSilence is when the person is told which tests a silent host is running.
	slowSilence = 15 * time.Second
	// startingSilence is the least that a host gets for its first news, however low the limit of a hang is set.
	startingSilence = time.Minute
	// partingSilence is how long a runner may stay silent once its host is gone, before it is given up.
	partingSilence = 10 * time.Second
	// exitGrace is how long a host gets to exit after its request.
	exitGrace = 5 * time.Second
)

// Host is a process that runs tests.
type Host struct {
	// Run is the Number of the run.
	Run                          int
	Project, Framework, Assembly string
	Protocol                     Protocol
	// Tests are what the host is to run. With All it runs whatever it finds, and Tests are those known so far.
	Tests []*Test
	All   bool
	// Record asks for the flight recorder.
	Record bool
}

// HostOf says which tests a launch is to run, for an amender. It reports false for any other launch, and for a host
// that only lists its tests.
func (t *Tests) HostOf(launch *run.Launch) (*Host, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.hosts[launch.Run]
	return h, h != nil
}

// attempt is one request to a runner, with the host that serves it.
type attempt struct {
	*part
	// about is nil for a discovery.
	about    *Host
	sighting int
	output   tail
	// heard is signalled at each piece of news about a test.
	heard host.Wakeup
	// process is set once the host's launch has begun, and gone is closed once that is over.
	process atomic.Pointer[run.Run]
	gone    chan struct{}
	// hung is the limit by which the host was killed for its silence, or 0.
	hung atomic.Int64

	// These are under Tests.mu. open holds the cases that have begun and not ended.
	open       map[*runnerCase]bool
	complaints []string
	failures   int
}

func (p *part) newAttempt(about *Host) *attempt {
	a := &attempt{part: p, about: about, heard: host.NewWakeup(), gone: make(chan struct{}), open: map[*runnerCase]bool{}}
	a.output.log = p.Log
	p.change(func() { a.sighting = p.suite.beginSighting() })
	return a
}

// discover asks the runner for the suite's cases, and reports whether it has told them all.
func (p *part) discover(ctx context.Context) bool {
	a, assembly := p.newAttempt(nil), stampOf(p.target.Assembly)
	err := a.converse(ctx, nil)
	if err == nil {
		p.change(func() { p.suite.endSighting(a.sighting, assembly) })
	}
	if ctx.Err() == nil {
		a.reportFault(err, nil)
	}
	return err == nil
}

// runHost runs some cases, or with none the whole assembly. It reports whether a test has brought the host down, so
// that another host can do better without that test.
func (p *part) runHost(ctx context.Context, cases []testrun.Case, chooses func(*Test) bool) (again bool) {
	about := &Host{
		Run: p.number, Project: p.target.Project, Framework: p.suite.framework, Assembly: p.target.Assembly,
		Protocol: p.protocol, All: len(cases) == 0, Record: p.request.Record,
	}
	p.change(func() { about.Tests = host.Without(p.suite.tests(), func(test *Test) bool { return !chooses(test) }) })
	p.progress("Running the tests of " + p.suite.title)
	a, assembly := p.newAttempt(about), stampOf(p.target.Assembly)
	err := a.converse(ctx, cases)
	if process := a.process.Load(); process != nil && p.request.Debug && err != nil && process.Get().Stopping {
		p.cancel() // the person has stopped the debugger, or has started something else in it
	}
	if err == nil && about.All {
		p.change(func() { p.suite.endSighting(a.sighting, assembly) })
	}
	p.change(func() {
		for known := range a.open {
			known.active, p.suite.view = false, nil
		}
	})
	return a.conclude(ctx, err)
}

// converse makes the request, and returns once its host is gone. The host is killed at the end of ctx, or when it hangs.
// The runner is heard out even then, since it may still hold results.
func (a *attempt) converse(ctx context.Context, cases []testrun.Case) error {
	life, kill := context.WithCancel(ctx)
	defer kill()
	talk, hangUp := context.WithCancel(a.host.Context())
	var watching sync.WaitGroup
	watching.Go(func() { a.watch(life, talk, kill, hangUp) })
	speak := a.speakVSTest
	if a.protocol == Platform {
		speak = a.speakPlatform
	}
	err := speak(life, talk, cases)
	hangUp()
	watching.Wait()
	if process := a.process.Load(); process != nil {
		select {
		case <-a.gone:
		case <-life.Done():
		case <-time.After(exitGrace):
		}
		if !process.Get().Over {
			_ = process.Stop(context.WithoutCancel(ctx))
		}
		<-a.gone
	}
	return err
}

// watch kills a host that has been silent for too long, and hangs up on a runner that outlasts its host.
func (a *attempt) watch(life, talk context.Context, kill, hangUp context.CancelFunc) {
	killed, gone, heard := life.Done(), a.gone, time.Now()
	least := startingSilence
	for {
		var slow, due <-chan time.Time
		settings, resettled := a.settings.Next()
		parting := killed == nil || gone == nil
		switch silence := time.Since(heard); {
		case parting:
			due = time.After(partingSilence - silence)
		case !a.debugged(): // a debugged host may be paused
			due = time.After(max(settings.hang(), least) - silence)
			if silence < slowSilence {
				slow = time.After(slowSilence - silence)
			}
		}
		select {
		case <-talk.Done():
			return
		case <-resettled:
		case <-a.heard:
			heard, least = time.Now(), 0
		case <-gone:
			gone, heard = nil, time.Now()
		case <-killed:
			killed, heard = nil, time.Now()
			if process := a.process.Load(); process == nil || !process.Get().Launched {
				hangUp()
			}
		case <-slow:
			a.progress("Waiting for " + cmp.Or(names(a.running()), "the tests of "+a.suite.title))
		case <-due:
			if parting {
				hangUp()
			} else {
				a.hung.Store(int64(max(settings.hang(), least)))
				kill()
			}
		}
	}
}

func (a *attempt) debugged() bool { return a.request.Debug && a.about != nil }

func (a *attempt) speakVSTest(life, talk context.Context, cases []testrun.Case) error {
	sdk, err := dotnet.Find()
	if err != nil {
		return err
	}
	sdk.Version = cmp.Or(property(a.target, "NETCoreSdkVersion"), sdk.Version) // a global.json may choose another
	request := vstest.Request{Assembly: a.target.Assembly, Settings: a.runSettings, Cases: cases}
	return a.consoles.Use(talk, sdk, func(console *vstest.Client) error {
		if a.about == nil {
			return console.Discover(talk, request, a)
		}
		return console.Run(talk, request, func(command vstest.HostCommand) (int, error) {
			return a.launch(life, command.FileName, profiles.SplitArgs(command.Arguments), command.WorkingDirectory,
				command.EnvironmentVariables)
		}, a)
	})
}

func (a *attempt) speakPlatform(life, talk context.Context, cases []testrun.Case) error {
	port, err := testrun.Listen()
	if err != nil {
		return err
	}
	defer func() { _ = port.Close() }()
	program, args, err := a.platformCommand()
	if err != nil {
		return err
	}
	dir := cmp.Or(a.target.RunDirectory, filepath.Dir(a.target.Assembly))
	_, err = a.launch(life, program, append(args, mtp.Arguments(port.Number())...), dir, map[string]string{mtp.TelemetryOptOut: "1"})
	if err != nil {
		return err
	}
	conn, err := port.Await(talk, a.gone)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if a.about == nil {
		return mtp.Discover(talk, conn, a)
	}
	return mtp.Run(talk, conn, cases, a)
}

// platformCommand starts the program as dotnet run does. Only MSTest and the frameworks that are bridged from VSTest
// take a settings file, and the others refuse the option.
func (a *attempt) platformCommand() (program string, args []string, err error) {
	program, args = a.target.RunCommand, profiles.SplitArgs(a.target.RunArguments)
	if strings.TrimSuffix(filepath.Base(program), ".exe") == "dotnet" && len(args) > 1 && args[0] == "exec" {
		program, args = args[1], args[2:]
	}
	takesSettings := liesBeside(a.target, "Microsoft.Testing.Extensions.VSTestBridge.dll") || liesBeside(a.target, "MSTest.TestAdapter.dll")
	if a.runSettings.File == "" || !takesSettings {
		return program, args, nil
	}
	file := filepath.Join(a.scratchDir(), store.Key(a.target.Assembly)+".runsettings")
	return program, append(withoutOption(args, "--settings"), "--settings", file), store.Write(file, []byte(a.runSettings.ForPlatform()))
}

// withoutOption removes an option and its value, which MSTest's own targets may have added.
func withoutOption(args []string, option string) []string {
	if i := slices.Index(args, option); i >= 0 {
		return slices.Delete(args, i, min(i+2, len(args)))
	}
	return args
}

// launch starts the host through the launch pipeline. The host is killed at the end of life.
func (a *attempt) launch(life context.Context, program string, args []string, dir string, env map[string]string) (pid int, err error) {
	config := launchjson.Config{"type": launchjson.DotNet, "request": "launch", "program": program, "args": args, "cwd": dir}
	for _, variables := range []map[string]string{env, a.runSettings.Env()} {
		for name, value := range variables {
			config.SetEnv(name, value)
		}
	}
	job := run.Job{
		Kind: run.AsTest, Assembly: a.target.Assembly, Output: &a.output,
		Resolve: func(_ context.Context, launch *run.Launch) error {
			launch.Title, launch.Config, launch.Debug = a.suite.title, config, a.debugged()
			return nil
		},
	}
	if a.debugged() {
		job.Session = a.debugger.Main()
		job.Restart = func(ctx context.Context, _ host.Call) error {
			_, err := a.Debug(ctx, a.request)
			return err
		}
	}
	process := a.runner.NewRun(job)
	if !a.process.CompareAndSwap(nil, process) {
		return 0, errors.New("the runner has asked for a second host")
	}
	a.change(func() { a.hosts[process] = a.about })
	process.Begin()
	go func() { // converse waits for this
		defer close(a.gone)
		defer a.change(func() { delete(a.hosts, process) })
		if process.AwaitEnd(life) != nil {
			_ = process.Stop(context.WithoutCancel(life))
		}
	}()
	if err := process.AwaitLaunch(life); err != nil {
		return 0, err
	}
	if a.about != nil && a.request.launched != nil {
		a.request.launched(a.about)
	}
	return process.Get().Pid, nil
}
