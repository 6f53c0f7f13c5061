package cockpit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/profiles"
)

// DebugRequest says what F5 is to start. The zero value debugs the active profile.
type DebugRequest struct {
	LaunchRequest
	// Program, if set, is started in place of a profile.
	Program              *BuiltProgram
	NoDebug, StopAtEntry bool
	// NetcoredbgPath chooses that adapter, whatever the settings say.
	NetcoredbgPath string
}

// BuiltProgram is a program that is named outright.
type BuiltProgram struct {
	File, Dir string
	Args      []string
	Env       map[string]string
	// Project, if set, is built first.
	Project, Configuration string
}

// Launched describes a program that has started.
type Launched struct {
	dotnet.Application
	Plan     profiles.Plan
	Warnings []string

	request DebugRequest
}

// Launch is F5: it saves, builds, and starts the program under the debugger, in
// place of any that runs. It returns once the program runs.
func (d *Debug) Launch(ctx context.Context, request DebugRequest) (Launched, error) {
	if request.Profile != "" && request.Target == "" && d.Main().Get().Active() { // a slip in the name must not end that run
		if _, err := d.c.Launch.Current().Find(request.Profile); err != nil {
			return Launched{}, err
		}
	}
	return d.launch(ctx, request, func(ctx context.Context) (*profiles.Plan, error) {
		if request.Program != nil {
			return d.prepareProgram(ctx, *request.Program)
		}
		return d.c.Launch.Prepare(ctx, request.LaunchRequest)
	})
}

// Restart starts the last launched program again, as it is or built afresh.
func (d *Debug) Restart(ctx context.Context, rebuild bool) (Launched, error) {
	last := d.launched.Get()
	switch {
	case d.Main().Get().Attached:
		return Launched{}, Fail("wrong_state", "the program was attached to, not launched, so it cannot be restarted from here")
	case last == nil:
		return Launched{}, Fail("wrong_state", "nothing has been launched yet, so there is nothing to restart: start a program first")
	case rebuild:
		return d.Launch(ctx, last.request)
	}
	return d.launch(ctx, last.request, func(context.Context) (*profiles.Plan, error) { return &last.Plan, nil })
}

func (d *Debug) launch(ctx context.Context, request DebugRequest, prepare func(context.Context) (*profiles.Plan, error)) (launched Launched, err error) {
	defer d.c.Activity.Progress(debugTask, "")
	err = d.Main().Start(ctx, func(ctx context.Context) (Debuggee, error) {
		adapter, err := d.chooseAdapter(request.NetcoredbgPath)
		if err != nil {
			return Debuggee{}, err
		}
		plan, err := prepare(ctx)
		if err != nil {
			return Debuggee{}, err
		}
		launched = Launched{dotnet.Inspect(cmp.Or(plan.Assembly, plan.Program)), *plan, append([]string{}, plan.Warnings...), request}
		if (request.NoDebug || !plan.Managed) && coreclr.Supported() {
			adapter.path = "" // only ours can run a program without debugging it
		} else if !plan.Managed {
			return Debuggee{}, Fail("unsupported", "%s is no .NET program, so netcoredbg cannot start it: use `flightdeck run`", plan.Program)
		}
		if warning := adapter.warning(launched.Application); warning != "" {
			launched.Warnings = append(launched.Warnings, warning)
			d.c.Alerts.Notify(errors.New(warning))
		}
		prepared := launched
		prepared.Plan.Env = d.c.GUI.prepare(ctx, launched.Application, plan.Env)
		debuggee := adapter.launch(prepared)
		debuggee.Started = func(ctx context.Context) { d.c.Launch.OpenBrowser(ctx, plan) }
		return debuggee, d.c.Services.adopt(ctx, plan, &debuggee)
	})
	if err == nil {
		d.launched.Set(&launched)
	}
	return launched, err
}

func (d *Debug) prepareProgram(ctx context.Context, program BuiltProgram) (*profiles.Plan, error) {
	if program.Project != "" {
		if err := d.c.Documents.SaveAll(); err != nil {
			return nil, err
		}
		if err := d.c.Launch.Build.Project(ctx, program.Project, program.Configuration); err != nil {
			return nil, err
		}
	}
	assembly := dotnet.Inspect(program.File).Assembly
	if info, err := os.Stat(assembly); err != nil || info.IsDir() {
		return nil, Fail("program_missing", "there is no program %s: give the dll that the build writes, under bin/<configuration>/<framework>/", d.c.Rel(assembly))
	}
	dir := cmp.Or(program.Dir, filepath.Dir(assembly))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, Fail("cwd_missing", "the working folder %s: %w", d.c.Rel(dir), fs.ErrNotExist)
	}
	return &profiles.Plan{Program: assembly, Assembly: assembly, Args: program.Args, Dir: dir, Env: program.Env, Managed: true}, nil
}

func (l Launched) title() string {
	name := filepath.Base(l.Assembly)
	return strings.TrimSuffix(name, ".dll")
}

// Attach debugs a running .NET process. Stop lets it go again.
func (d *Debug) Attach(ctx context.Context, pid int) error {
	if _, alive := proc.Identify(pid); !alive || pid <= 0 {
		return Fail("process_not_found", "there is no process %d", pid)
	}
	defer d.c.Activity.Progress(debugTask, "")
	return d.Main().Start(ctx, func(context.Context) (Debuggee, error) {
		adapter, err := d.chooseAdapter("")
		if err != nil {
			return Debuggee{}, err
		}
		debuggee := adapter.debuggee("Process " + strconv.Itoa(pid))
		debuggee.Attach, debuggee.Arguments["request"], debuggee.Arguments["processId"] = true, "attach", pid
		return debuggee, nil
	})
}
