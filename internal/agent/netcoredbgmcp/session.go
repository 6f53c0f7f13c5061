package netcoredbgmcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/proc/reaper"
	"flightdeck/internal/store"
)

// terminateWait is how long a program gets to end in its own way.
const terminateWait = 10 * time.Second

func (s *Layer) addSessionTools() {
	host.Declare(s.Tools, host.Command[debugLaunchArguments]{
		Tool: "debug_launch", Access: host.Changes, Run: inSession(s, s.debugLaunch),
		Description: "F5: saves, builds and starts the active launch profile under the debugger, with its arguments, " +
			"environment and URLs, in place of any program that runs. Returns once it runs; then call wait_for_stop. " +
			"Set breakpoints first.",
	})
	host.Declare(s.Tools, host.Command[startDebugArguments]{
		Tool: "start_debug", Access: host.Changes, Run: inSession(s, s.startDebug),
		Description: "Builds a project and debugs the program that you name, with no launch profile. " +
			"Prefer debug_launch where a profile fits. An .exe is resolved to its .dll. data.app_type is gui for a " +
			"desktop app: let its window open before it hits breakpoints.",
	})
	offer(s, s.runner.AttachCommand(), "attach_debug",
		"Debugs a running .NET process, beside any other program. stop_debug lets it go again and leaves it running.", s.attachDebug)
	offer(s, s.runner.RestartCommand(), "restart_debug",
		"Starts the last launched program again, with the same arguments and breakpoints. Use it after editing code.",
		s.restartDebug)
	offer(s, s.runner.StopCommand(), "stop_debug",
		"Ends the debug session at once: a launched program is killed, an attached one is let go. Output, "+
			"traces and snapshots stay readable.", s.stopDebug)
	host.Declare(s.Tools, host.Command[debug.Address]{
		Tool: "terminate_debug", Access: host.Changes, Run: inSession(s, s.terminateDebug),
		Description: "Asks the program to shut down in its own way, and waits up to 10 seconds for that. " +
			"Use stop_debug if it will not.",
	})
	host.Declare(s.Tools, host.Command[debug.Address]{
		Tool: "get_debug_state", Access: host.Reads, Run: inSession(s, s.getDebugState),
		Description: "The debugger's state, without waiting: the stop's reason, thread and frame, the exit code, " +
			"the process, threads and modules.",
	})
	host.Declare(s.Tools, host.Command[cleanupArguments]{
		Tool: "cleanup_processes", Access: host.Destroys, Harmless: func(in cleanupArguments) bool { return !in.Force },
		Run: inSession(s, s.cleanupProcesses),
		Description: "Lists the debug adapters and programs that Flightdeck started here. With force, ends them all. " +
			"No other process is ever touched.",
	})
}

type debugLaunchArguments struct {
	debug.Address
	WorkspacePath  string   `json:"workspace_path,omitempty" jsonschema:"the workspace, to be sure that it is the open one"`
	TargetPath     string   `json:"target_path,omitempty" jsonschema:"a project, dll or executable to start; wins over profile_name"`
	ProfileName    string   `json:"profile_name,omitempty" jsonschema:"an id from list_launch_profiles; by default the active profile"`
	NetcoredbgPath string   `json:"netcoredbg_path,omitempty" jsonschema:"debug with this netcoredbg or dncdbg"`
	ProgramArgs    []string `json:"program_args,omitempty" jsonschema:"replaces the profile's arguments"`
	Record         bool     `json:"record,omitempty" jsonschema:"record the run, for step_back, get_history and find_origin"`
}

func (s *Layer) debugLaunch(ctx context.Context, call debugCall, in debugLaunchArguments) (host.Result, error) {
	if in.WorkspacePath != "" && !store.Within(s.host.Root, store.Resolve(s.host.Abs(in.WorkspacePath))) {
		return host.Result{}, host.Fail("workspace_mismatch",
			"%s is not the open workspace: leave workspace_path out, or run `flightdeck mcp --project` on it", in.WorkspacePath)
	}
	target, err := call.Path(in.TargetPath)
	if err != nil {
		return host.Result{}, err
	}
	adapter := in.NetcoredbgPath
	if !s.debugger.KnowsAdapter(adapter) {
		adapter, err = call.Path(adapter)
		if err != nil {
			return host.Result{}, err
		}
	}
	return s.launching(call, func() (run.Launched, error) {
		profile := run.Target{Profile: in.ProfileName, Path: target, Args: in.ProgramArgs, Record: in.Record}
		return s.runner.Launch(ctx, run.Request{Target: profile, NetcoredbgPath: adapter})
	})
}

type startDebugArguments struct {
	debug.Address
	Program            string            `json:"program" jsonschema:"the built .dll or .exe, such as src/App/bin/Debug/net8.0/App.dll"`
	Cwd                string            `json:"cwd,omitempty" jsonschema:"by default the program's folder"`
	Args               []string          `json:"args,omitempty"`
	Env                map[string]string `json:"env,omitempty" jsonschema:"added to the environment"`
	StopAtEntry        bool              `json:"stop_at_entry,omitempty" jsonschema:"pause at the first line of Main"`
	PreBuild           *bool             `json:"pre_build,omitempty" jsonschema:"build build_project first; true by default"`
	BuildProject       string            `json:"build_project,omitempty" jsonschema:"the project file; needed unless pre_build is false"`
	BuildConfiguration string            `json:"build_configuration,omitempty" jsonschema:"Debug by default"`
}

func (s *Layer) startDebug(ctx context.Context, call debugCall, in startDebugArguments) (host.Result, error) {
	file, fileErr := s.agents.Path(in.Program)
	dir, dirErr := call.Path(in.Cwd)
	project, projectErr := call.Path(in.BuildProject)
	if err := errors.Join(fileErr, dirErr, projectErr); err != nil {
		return host.Result{}, err
	}
	if in.PreBuild != nil && !*in.PreBuild {
		project = ""
	} else if project == "" {
		return host.Result{}, host.Fail(host.CodeInvalidArgument,
			"pre_build needs build_project: give the project file, or set pre_build to false")
	}
	program := run.BuiltProgram{
		File: file, Dir: dir, Args: in.Args, Env: in.Env, Project: project, Configuration: in.BuildConfiguration,
	}
	answer, err := s.launching(call, func() (run.Launched, error) {
		return s.runner.Launch(ctx, run.Request{Program: &program, StopAtEntry: in.StopAtEntry})
	})
	if err == nil && in.StopAtEntry {
		data := answer.Data
		answer, err = s.awaitStop(ctx, s.debugger.Main().Topic, s.stopWait())
		answer.Data = data
	}
	return answer, err
}

func (s *Layer) restartDebug(ctx context.Context, call debugCall, _ run.RestartArguments, restart action) (host.Result, error) {
	if call.Service != "" {
		if _, err := restart(); err != nil {
			return host.Result{}, err
		}
		return s.services.DescribeStart(ctx, call.Service, services.ReadySeconds)
	}
	call.named = false // a service's name may stand for the program that F5 has started
	return s.launching(call, func() (run.Launched, error) {
		result, err := restart()
		launched, _ := result.Data.(run.Launched)
		return launched, err
	})
}

// launching streams the build's lines as progress, and describes what was started.
func (s *Layer) launching(call debugCall, launch func() (run.Launched, error)) (host.Result, error) {
	if call.named {
		return host.Result{}, host.Fail(host.CodeInvalidArgument, "a service is started by start_service: leave service out here")
	}
	defer s.builder.Printed.SubscribeInline(func(text string) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line != "" {
				call.Progress(line)
			}
		}
	})()
	launched, err := launch()
	if host.Code(err) == "build_failed" {
		return host.Result{Next: []string{"get_build_diagnostics", "get_diagnostics", "apply_edit", "debug_launch"}}, err
	} else if err != nil {
		return host.Result{}, err
	}
	plan := launched.Plan
	data := object{
		"success": true, "program": s.host.Rel(launched.Assembly), "app_type": orNull(launched.Type),
		"profile": orNull(plan.Profile),
		"args":    append([]string{}, s.host.Secrets.Veil().Args(plan.Args)...), "urls": append([]string{}, plan.URLs...),
		"processId": orNull(s.debugger.Main().Get().Pid),
	}
	message := s.host.Rel(launched.Assembly) + " has started."
	var next []string
	if launched.Type == "gui" {
		message += " The program has a window, which freezes at every stop: wait for the window with ui_wait_for " +
			"before you set breakpoints."
		if s.debugger.Main().Get().Phase == dap.Running {
			next = uiActions
		}
	}
	if warning := strings.Join(launched.Warnings, " "); warning != "" {
		data["warning"], message = warning, message+" "+warning
	}
	return host.Result{Message: message, Data: data, Next: next}, nil
}

func (s *Layer) attachDebug(_ context.Context, _ debugCall, in run.AttachArguments, attach action) (host.Result, error) {
	attached, err := attach()
	message, data := fmt.Sprintf("Attached to process %d.", in.ProcessID), object{"success": true, "processId": in.ProcessID}
	if service, _ := attached.Data.(string); service != "" {
		data["service"] = service
		message += fmt.Sprintf(" The launched program runs on, and service %q names this session.", service)
	}
	return host.Result{Message: message, Data: data}, err
}

func (s *Layer) stopDebug(_ context.Context, _ debugCall, _ debug.Address, stop action) (host.Result, error) {
	_, err := stop()
	return host.Result{Message: "The debug session is over.", Data: object{"success": true}}, err
}

func (s *Layer) terminateDebug(ctx context.Context, call debugCall, _ debug.Address) (host.Result, error) {
	client, err := call.Client()
	if err != nil {
		return host.Result{}, err
	}
	err = client.Terminate(ctx)
	if host.Code(err) == dap.CodeUnsupported {
		call.Stop()
		return host.Result{
			Message: "This adapter cannot ask a program to end, so the session was stopped.", Data: object{"state": dap.Idle},
		}, nil
	} else if err != nil && host.Code(err) != dap.CodeAdapterGone {
		return host.Result{}, err
	}
	limited, cancel := context.WithTimeout(ctx, terminateWait)
	defer cancel()
	state, err := call.Wait(limited, func(state debug.State) bool { return !state.Active() })
	answer := s.describeStop(state, err != nil)
	answer.Data = (object{"state": state.Phase})
	if err != nil {
		answer.Message = fmt.Sprintf("The program was asked to end, but has not after %v: stop_debug kills it.", terminateWait)
	}
	return answer, ctx.Err()
}

func (s *Layer) getDebugState(ctx context.Context, call debugCall, _ debug.Address) (host.Result, error) {
	state := call.Get()
	answer := host.Result{Fields: object{"state": state.Phase}}
	if state.Phase == dap.Stopped || state.Phase == dap.Terminated {
		answer = s.describeStop(state, false)
	}
	answer.Data = s.stateData(ctx, call.Session, state)
	return answer, nil
}

func (s *Layer) stateData(ctx context.Context, session *debug.Session, state debug.State) object {
	var stop dap.Stop
	if state.Stop != nil {
		stop = *state.Stop
	}
	return object{
		"state": state.Phase, "currentThreadId": orNull(state.Thread), "currentFrameId": orNull(state.Frame.ID),
		"stopReason": orNull(stop.Reason), "stopDescription": orNull(stop.Description), "stopText": orNull(stop.Text),
		"exitCode": state.ExitCode, "exceptionInfo": exceptionAt(ctx, session, state),
		"processId": orNull(state.Pid), "processName": orNull(state.ProcessName),
		"threads": mapped(state.Threads, threadData), "modules": mapped(state.Modules, s.moduleData),
	}
}

type cleanupArguments struct {
	debug.Address
	Force bool `json:"force,omitempty" jsonschema:"end the processes, and with them every debug session"`
}

func (s *Layer) cleanupProcesses(_ context.Context, _ debugCall, in cleanupArguments) (host.Result, error) {
	processes, err := s.debugger.Processes.List()
	if err != nil {
		return host.Result{}, err
	}
	alive := 0
	list := mapped(processes, func(p reaper.Process) object {
		running := p.Alive()
		if running {
			alive++
		}
		return object{
			"pid": p.Pid, "role": p.Role, "program": p.Program, "session_id": p.Session,
			"registered_at": timestamp(p.Registered), "alive": running,
		}
	})
	if !in.Force {
		return host.Result{
			Message: fmt.Sprintf("%d of %d tracked processes are running.", alive, len(list)),
			Data:    object{"action": "status", "processes": list, "total": len(list), "alive": alive},
		}, nil
	}
	return host.Result{
		Message: fmt.Sprintf("Ended %d processes.", alive), Data: object{
			"action": "cleanup", "processes": list, "terminated": alive,
		},
	}, s.debugger.Cleanup()
}

// timestamp is in seconds since 1970.
func timestamp(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }
