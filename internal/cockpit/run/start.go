package run

import (
	"context"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/system/adapters"
)

const (
	// stopGrace is how long a service gets to end in its own way.
	stopGrace = 5 * time.Second
	// lastOutputWait bounds the wait for the end of a test host's output, which a child of the host may hold open.
	lastOutputWait = 500 * time.Millisecond
)

// start is the last step. It returns once the program, and all that a service has started, is gone.
func (r *Run) start(ctx context.Context, launch *Launch) Outcome {
	r.change(func(state *State) { state.Debugged, state.Doing = launch.Debug, "launching" })
	if launch.AppHost && launch.Kind != AsService {
		return r.startAppHost(ctx, launch)
	}
	switch launch.Kind {
	case InTerminal:
		return r.startInTerminal(ctx, launch, (*proc.Process).Kill)
	case AsF5:
		return r.startDebugged(ctx, launch, nil, "")
	case AsTest:
		return r.startTestHost(ctx, launch)
	default:
		return r.startService(ctx, launch)
	}
}

func (r *Run) startInTerminal(ctx context.Context, launch *Launch, stop func(*proc.Process)) Outcome {
	cmd, err := adapters.Command(ctx, launch.Config, "", io.Discard)
	if err != nil {
		return Outcome{Err: err}
	}
	process, err := r.job.Spawn(cmd)
	if err != nil {
		return Outcome{Err: err}
	}
	return r.awaitProcess(ctx, process, func() { stop(process) })
}

func (r *Run) startTestHost(ctx context.Context, launch *Launch) Outcome {
	family, err := proc.NewFamily()
	if err != nil {
		return Outcome{Err: err}
	}
	defer family.Stop(0)
	launch.Config.SetEnv(proc.FamilyVariable, family.Mark)
	if r.job.Session != nil {
		if launch.adapter == nil {
			return Outcome{Err: host.Fail("adapter_missing", "the tests cannot be debugged. %s", strings.Join(r.Get().Notes, " "))}
		}
		return r.startDebugged(ctx, launch, nil, "")
	}
	cmd, err := adapters.Command(ctx, launch.Config, "", io.Discard)
	if err != nil {
		return Outcome{Err: err}
	}
	process, err := proc.StartLogged(cmd, r.job.Output, r.job.Output, lastOutputWait)
	if err != nil {
		return Outcome{Err: err}
	}
	family.Add(process.Pid())
	return r.awaitProcess(ctx, process, process.Kill)
}

func (r *Run) startService(ctx context.Context, launch *Launch) Outcome {
	family, err := proc.NewFamily()
	if err != nil {
		return Outcome{Err: err}
	}
	defer r.endFamily(family, 0)
	if !launch.Config.Attaches() && !launch.Config.Remote() {
		launch.Config.SetEnv(proc.FamilyVariable, family.Mark)
	}
	root := r.runner.host.Root
	scratch := filepath.Join(store.WorkspaceCacheDir(root), "services", store.Key(filepath.Join(root, launch.Name)))
	if err := store.MakeDir(scratch); err != nil {
		return Outcome{Err: err}
	}
	if launch.adapter != nil {
		r.reservation = r.job.Session.Reserve()
		return r.startDebugged(ctx, launch, family, scratch)
	}
	cmd, err := adapters.Command(ctx, launch.Config, scratch, r.job.Session.Output.Writer(host.CategoryBuild))
	if err != nil {
		return Outcome{Err: err}
	}
	process, err := r.spawnLogged(cmd)
	if err != nil {
		return Outcome{Err: err}
	}
	defer process.Kill()
	family.Add(process.Pid())
	return r.awaitProcess(ctx, process, func() { r.stopFamily(family, process.Pid()) })
}

// awaitProcess waits for a started process to exit. If ctx ends first, it calls stop.
func (r *Run) awaitProcess(ctx context.Context, process *proc.Process, stop func()) Outcome {
	r.change(func(state *State) { state.Pid = process.Pid() })
	r.markLaunched()
	select {
	case <-process.Done():
		return Outcome{Exited: true, ExitCode: new(process.ExitCode())}
	case <-ctx.Done():
		stop()
		select {
		case <-process.Done():
			r.change(func(state *State) { state.ExitCode = new(process.ExitCode()) })
		case <-time.After(lastOutputWait):
		}
		return Outcome{Err: ctx.Err()}
	}
}

// spawnLogged starts a process that prints to the session's output.
func (r *Run) spawnLogged(cmd *exec.Cmd) (*proc.Process, error) {
	stdout, stderr := r.streams()
	return proc.StartLogged(cmd, stdout, stderr, stopGrace) // a launcher such as npm may end before its program
}

func (r *Run) streams() (stdout, stderr io.Writer) {
	output := r.job.Session.Output
	return output.Writer(host.CategoryStdout), output.Writer(host.CategoryStderr)
}

// stopFamily ends a program's processes, and says so if they had to be killed.
func (r *Run) stopFamily(family *proc.Family, pid int) {
	grace, killed := r.endFamily(family, pid)
	if killed {
		r.log("It had not ended %v after it was asked to, so it was killed.", grace)
	}
}

func (r *Run) endFamily(family *proc.Family, pid int) (grace time.Duration, killed bool) {
	if !r.appHost {
		return stopGrace, family.Stop(stopGrace)
	}
	if r.beforeStop != nil {
		r.beforeStop()
	}
	return appHostGrace, family.StopFromTop(pid, appHostGrace)
}
