package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/proc/reaper"
	"flightdeck/internal/store"
)

// terminateWait is how long a program gets to end in its own way.
const terminateWait = 10 * time.Second

func (s *Server) addSessionTools() {
	add(s, tool[debugLaunchArguments]{
		name: "debug_launch", access: changes, run: inSession(s, s.debugLaunch),
		description: "F5: saves, builds and starts the active launch profile under the debugger, with its arguments, environment and URLs, " +
			"in place of any program that runs. Returns once it runs; then call wait_for_stop. Set breakpoints first.",
	})
	add(s, tool[startDebugArguments]{
		name: "start_debug", access: changes, run: inSession(s, s.startDebug),
		description: "Builds a project and debugs the program that you name, with no launch profile. Prefer debug_launch where a profile fits. " +
			"An .exe is resolved to its .dll. data.app_type is gui for a desktop app: let its window open before it hits breakpoints.",
	})
	add(s, tool[attachArguments]{
		name: "attach_debug", access: changes, run: inSession(s, s.attachDebug),
		description: "Debugs a .NET process that is already running. stop_debug lets it go again and leaves it running.",
	})
	add(s, tool[restartArguments]{
		name: "restart_debug", access: changes, run: inSession(s, s.restartDebug),
		description: "Starts the last launched program again, with the same arguments and breakpoints. Use it after editing code.",
	})
	add(s, tool[addressed]{
		name: "stop_debug", access: destroys, idempotent: true, run: inSession(s, s.stopDebug),
		description: "Ends the debug session at once: a launched program is killed, an attached one is let go. Output, traces and snapshots stay readable.",
	})
	add(s, tool[addressed]{
		name: "terminate_debug", access: destroys, run: inSession(s, s.terminateDebug),
		description: "Asks the program to shut down in its own way, and waits up to 10 seconds for that. Use stop_debug if it will not.",
	})
	add(s, tool[addressed]{
		name: "get_debug_state", access: reads, run: inSession(s, s.getDebugState),
		description: "The debugger's state, without waiting: the stop's reason, thread and frame, the exit code, the process, threads and modules.",
	})
	add(s, tool[cleanupArguments]{
		name: "cleanup_processes", access: destroys, harmless: func(in cleanupArguments) bool { return !in.Force }, run: inSession(s, s.cleanupProcesses),
		description: "Lists the debug adapters and programs that Flightdeck started here. With force, ends them all. No other process is ever touched.",
	})
}

type debugLaunchArguments struct {
	addressed
	WorkspacePath  string   `json:"workspace_path,omitempty" jsonschema:"the workspace, to be sure that it is the open one"`
	TargetPath     string   `json:"target_path,omitempty" jsonschema:"a project, dll or executable to start; wins over profile_name"`
	ProfileName    string   `json:"profile_name,omitempty" jsonschema:"an id from list_launch_profiles; by default the active profile"`
	NetcoredbgPath string   `json:"netcoredbg_path,omitempty" jsonschema:"debug with this netcoredbg or dncdbg"`
	ProgramArgs    []string `json:"program_args,omitempty" jsonschema:"replaces the profile's arguments"`
}

func (s *Server) debugLaunch(ctx context.Context, call debugCall, in debugLaunchArguments) (reply, error) {
	if in.WorkspacePath != "" && !store.Within(s.c.Root, store.Resolve(s.c.Abs(in.WorkspacePath))) {
		return reply{}, cockpit.Fail("workspace_mismatch", "%s is not the open workspace: leave workspace_path out, or run `flightdeck mcp --project` on it", in.WorkspacePath)
	}
	target, err := s.optionalPath(in.TargetPath)
	if err != nil {
		return reply{}, err
	}
	adapter := in.NetcoredbgPath
	if !s.c.Debug.KnowsAdapter(adapter) {
		if adapter, err = s.optionalPath(adapter); err != nil {
			return reply{}, err
		}
	}
	return s.launching(call, func() (cockpit.Launched, error) {
		profile := cockpit.LaunchRequest{Profile: in.ProfileName, Target: target, Args: in.ProgramArgs}
		return s.c.Debug.Launch(ctx, cockpit.DebugRequest{LaunchRequest: profile, NetcoredbgPath: adapter})
	})
}

type startDebugArguments struct {
	addressed
	Program            string            `json:"program" jsonschema:"the built .dll or .exe, such as src/App/bin/Debug/net8.0/App.dll"`
	Cwd                string            `json:"cwd,omitempty" jsonschema:"by default the program's folder"`
	Args               []string          `json:"args,omitempty"`
	Env                map[string]string `json:"env,omitempty" jsonschema:"added to the environment"`
	StopAtEntry        bool              `json:"stop_at_entry,omitempty" jsonschema:"pause at the first line of Main"`
	PreBuild           *bool             `json:"pre_build,omitempty" jsonschema:"build build_project first; true by default"`
	BuildProject       string            `json:"build_project,omitempty" jsonschema:"the project file; needed unless pre_build is false"`
	BuildConfiguration string            `json:"build_configuration,omitempty" jsonschema:"Debug by default"`
}

func (s *Server) startDebug(ctx context.Context, call debugCall, in startDebugArguments) (reply, error) {
	file, fileErr := s.c.Agents.Path(in.Program)
	dir, dirErr := s.optionalPath(in.Cwd)
	project, projectErr := s.optionalPath(in.BuildProject)
	if err := errors.Join(fileErr, dirErr, projectErr); err != nil {
		return reply{}, err
	}
	if in.PreBuild != nil && !*in.PreBuild {
		project = ""
	} else if project == "" {
		return reply{}, cockpit.Fail("invalid_arguments", "pre_build needs build_project: give the project file, or set pre_build to false")
	}
	program := cockpit.BuiltProgram{File: file, Dir: dir, Args: in.Args, Env: in.Env, Project: project, Configuration: in.BuildConfiguration}
	answer, err := s.launching(call, func() (cockpit.Launched, error) {
		return s.c.Debug.Launch(ctx, cockpit.DebugRequest{Program: &program, StopAtEntry: in.StopAtEntry})
	})
	if err == nil && in.StopAtEntry {
		data := answer.data
		answer, err = s.awaitStop(ctx, &s.c.Debug.Main().Topic, s.stopWait())
		answer.data = data
	}
	return answer, err
}

type restartArguments struct {
	addressed
	Rebuild *bool `json:"rebuild,omitempty" jsonschema:"save and build first; true by default"`
}

func (s *Server) restartDebug(ctx context.Context, call debugCall, in restartArguments) (reply, error) {
	if name := call.Service; name != "" {
		if err := s.c.Services.Restart(ctx, name, cockpit.StartOptions{}); err != nil {
			return reply{}, err
		}
		return s.awaitService(ctx, name, readyWait)
	}
	call.named = false // the service that F5 has started
	return s.launching(call, func() (cockpit.Launched, error) { return s.c.Debug.Restart(ctx, in.Rebuild == nil || *in.Rebuild) })
}

// launching streams the build's lines as progress, and describes what was started.
func (s *Server) launching(call debugCall, launch func() (cockpit.Launched, error)) (reply, error) {
	if call.named {
		return reply{}, cockpit.Fail("invalid_arguments", "a service is started by start_service: leave service out here")
	}
	defer s.c.Launch.Build.Printed.Subscribe(func(text string) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				call.progress(line)
			}
		}
	})()
	launched, err := launch()
	if cockpit.Code(err) == "build_failed" {
		return reply{next: []string{"get_build_diagnostics", "get_diagnostics", "apply_edit", "debug_launch"}}, err
	} else if err != nil {
		return reply{}, err
	}
	plan := launched.Plan
	data := object{
		"success": true, "program": s.c.Rel(launched.Assembly), "app_type": orNull(launched.Type), "profile": orNull(plan.Profile),
		"args": append([]string{}, plan.Args...), "urls": append([]string{}, plan.URLs...), "processId": orNull(s.c.Debug.Main().Get().Pid),
	}
	message := s.c.Rel(launched.Assembly) + " has started."
	var next []string
	if launched.Type == "gui" {
		message += " It is a GUI app, whose window freezes at every stop: wait for the window with ui_wait_for before you set breakpoints."
		if s.c.Debug.Main().Get().Phase == dap.Running {
			next = uiActions
		}
	}
	if warning := strings.Join(launched.Warnings, " "); warning != "" {
		data["warning"], message = warning, message+" "+warning
	}
	return reply{message: message, data: data, next: next}, nil
}

type attachArguments struct {
	addressed
	ProcessID int `json:"process_id"`
}

func (s *Server) attachDebug(ctx context.Context, _ debugCall, in attachArguments) (reply, error) {
	return reply{message: fmt.Sprintf("Attached to process %d.", in.ProcessID), data: object{"success": true, "processId": in.ProcessID}},
		s.c.Debug.Attach(ctx, in.ProcessID)
}

func (s *Server) stopDebug(ctx context.Context, call debugCall, _ addressed) (reply, error) {
	if _, known := s.c.Services.Get().Find(call.Service); known {
		if err := s.c.Services.Stop(ctx, call.Service); err != nil {
			return reply{}, err
		}
	}
	call.Stop()
	return reply{message: "The debug session is over.", data: object{"success": true}}, nil
}

func (s *Server) terminateDebug(ctx context.Context, call debugCall, _ addressed) (reply, error) {
	client, err := call.Client()
	if err != nil {
		return reply{}, err
	}
	if err = client.Terminate(ctx); cockpit.Code(err) == dap.CodeUnsupported {
		call.Stop()
		return reply{message: "This adapter cannot ask a program to end, so the session was stopped.", data: object{"state": dap.Idle}}, nil
	} else if err != nil && cockpit.Code(err) != dap.CodeAdapterGone {
		return reply{}, err
	}
	limited, cancel := context.WithTimeout(ctx, terminateWait)
	defer cancel()
	state, err := call.Wait(limited, func(state cockpit.DebugState) bool { return !state.Active() })
	answer := s.describeStop(state, err != nil)
	if answer.data = (object{"state": state.Phase}); err != nil {
		answer.message = fmt.Sprintf("The program was asked to end, but has not after %v: stop_debug kills it.", terminateWait)
	}
	return answer, ctx.Err()
}

func (s *Server) getDebugState(ctx context.Context, call debugCall, _ addressed) (reply, error) {
	state := call.Get()
	answer := reply{extra: object{"state": state.Phase}}
	if state.Phase == dap.Stopped || state.Phase == dap.Terminated {
		answer = s.describeStop(state, false)
	}
	answer.data = s.stateData(ctx, call.DebugSession, state)
	return answer, nil
}

func (s *Server) stateData(ctx context.Context, session *cockpit.DebugSession, state cockpit.DebugState) object {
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
	addressed
	Force bool `json:"force,omitempty" jsonschema:"end the processes, and with them every debug session"`
}

func (s *Server) cleanupProcesses(_ context.Context, _ debugCall, in cleanupArguments) (reply, error) {
	processes, err := s.c.Debug.Processes.List()
	if err != nil {
		return reply{}, err
	}
	alive := 0
	list := mapped(processes, func(p reaper.Process) object {
		running := p.Alive()
		if running {
			alive++
		}
		return object{"pid": p.Pid, "role": p.Role, "program": p.Program, "session_id": p.Session, "registered_at": timestamp(p.Registered), "alive": running}
	})
	if !in.Force {
		return reply{
			message: fmt.Sprintf("%d of %d tracked processes are running.", alive, len(list)),
			data:    object{"action": "status", "processes": list, "total": len(list), "alive": alive},
		}, nil
	}
	return reply{message: fmt.Sprintf("Ended %d processes.", alive), data: object{"action": "cleanup", "processes": list, "terminated": alive}}, s.c.Debug.Cleanup()
}

// timestamp is in seconds since 1970.
func timestamp(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }
