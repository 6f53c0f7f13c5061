package run

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/system"
	"flightdeck/profiles"
)

// Request says what F5 is to start. The zero Request debugs the active launch profile.
type Request struct {
	Target
	// Program, if set, is started in place of the Target.
	Program              *BuiltProgram
	NoDebug, StopAtEntry bool
	// ByPerson is not set for an agent.
	ByPerson bool
	// NetcoredbgPath chooses that adapter, whatever the settings say.
	NetcoredbgPath string
}

// BuiltProgram is a program that is named outright, with no launch profile.
type BuiltProgram struct {
	File, Dir string
	Args      []string
	Env       map[string]string
	// Project, if set, is built first.
	Project, Configuration string
}

// Launched describes a program that F5 has started.
type Launched struct {
	dotnet.Application
	Plan     profiles.Plan
	Warnings []string

	request Request
}

// Launch is F5: it saves, builds, and starts the program under the debugger, in
// place of any that runs. It returns once the program runs.
func (r *Runner) Launch(ctx context.Context, request Request) (Launched, error) {
	if request.Profile != "" && request.Path == "" && r.debugger.Main().Get().Active() {
		// A slip in the profile's name must not end the program that runs.
		if _, err := r.profiles.Current().Find(request.Profile); err != nil {
			return Launched{}, err
		}
	}
	return r.launchMain(ctx, request, func(ctx context.Context, launch *Launch) error {
		if request.Program != nil {
			return r.resolveProgram(ctx, *request.Program, launch)
		}
		return r.resolveTarget(request.Target, launch)
	})
}

// Restart starts the program that F5 launched last again, built afresh or as it is.
func (r *Runner) Restart(ctx context.Context, rebuild bool) (Launched, error) {
	last := r.last.Get()
	switch {
	case r.debugger.Main().Get().Attached:
		return Launched{}, errAttached
	case last == nil:
		return Launched{}, host.Fail(dap.CodeWrongState,
			"nothing has been launched yet, so there is nothing to restart: start a program first")
	case rebuild:
		return r.Launch(ctx, last.request)
	}
	return r.launchMain(ctx, last.request, func(_ context.Context, launch *Launch) error {
		launch.Plan, launch.Record = &last.Plan, last.request.Record
		return nil
	})
}

// launchMain runs what resolve names in the main debug session.
func (r *Runner) launchMain(ctx context.Context, request Request, resolve func(context.Context, *Launch) error) (Launched, error) {
	launched := Launched{request: request}
	run := r.NewRun(Job{
		Kind: AsF5, Session: r.debugger.Main(),
		Resolve: func(ctx context.Context, launch *Launch) error {
			chosen, err := r.debugger.ChooseAdapter(request.NetcoredbgPath)
			if err != nil { // this is known before the build, so nobody waits for it in vain
				return err
			}
			launch.adapter = &adapter{dotnet: chosen}
			err = resolve(ctx, launch)
			if err == nil && !request.NoDebug {
				r.expectProjects(ctx, launch)
			}
			return err
		},
		Complete: func(ctx context.Context, launch *Launch) error { return r.completeMain(ctx, launch, &launched) },
	})
	run.Begin()
	if err := run.AwaitLaunch(ctx); err != nil {
		return Launched{}, err
	}
	r.last.Set(&launched)
	return launched, nil
}

// completeMain prepares a built program for its adapter, and describes the program in launched.
func (r *Runner) completeMain(life context.Context, launch *Launch, launched *Launched) error {
	plan, chosen := launch.Plan, &launch.adapter.dotnet
	r.usePlan(launch)
	launched.Application = dotnet.Inspect(cmp.Or(plan.Assembly, plan.Program))
	launched.Plan, launched.Warnings = *plan, slices.Clone(plan.Warnings)
	launch.Name, launch.Host = plan.Profile, system.HostAmong(plan.URLs)
	launch.Title = strings.TrimSuffix(filepath.Base(launched.Assembly), ".dll")
	launch.Debug, launch.ByPerson = !launched.request.NoDebug, launched.request.ByPerson
	launch.Config["noDebug"], launch.Config["stopAtEntry"] = !launch.Debug, launched.request.StopAtEntry

	if !launch.Debug && chosen.MayBecomeOwn() {
		*chosen = chosen.AsOwn() // only Flightdeck's own adapter can run a program without debugging it
	}
	if warning := suitAdapter(launch, chosen); warning != "" {
		launched.Warnings = append(launched.Warnings, warning)
		r.builder.Print(warning + "\n")
		r.host.Alerts.Notify(errors.New(warning))
	}
	if !plan.Managed && !chosen.Own() {
		return host.Fail("unsupported", "%s is no .NET program, so netcoredbg cannot start it: use `flightdeck run`", plan.Program)
	}
	if warning := chosen.Warning(launched.Application); warning != "" {
		launched.Warnings = append(launched.Warnings, warning)
		r.host.Alerts.Notify(errors.New(warning))
	}
	r.host.Go(func(context.Context) error { return r.openBrowser(life, launch.Run, plan) })
	return nil
}

// openBrowser opens the plan's page, if its profile asks for that, once the run's server listens.
func (r *Runner) openBrowser(life context.Context, run *Run, plan *profiles.Plan) error {
	if _, err := run.Wait(life, func(state State) bool { return state.Launched }); err != nil {
		return err
	}
	page := plan.AwaitPage(life, func() string { return r.host.Output.Text(host.CategoryStdout) })
	if page == "" {
		return nil
	}
	return profiles.OpenPage(page)
}

func (r *Runner) resolveProgram(ctx context.Context, program BuiltProgram, launch *Launch) error {
	if program.Project != "" {
		if err := r.documents.SaveAll(); err != nil {
			return err
		}
		if err := r.builder.Project(ctx, program.Project, program.Configuration); err != nil {
			return err
		}
	}
	if workspace.IsFileApp(program.File) {
		launch.Profile = &profiles.Profile{
			Project: program.File, Configuration: program.Configuration, WorkingDirectory: program.Dir, Env: program.Env,
		}
		launch.Args = program.Args
		return r.documents.SaveAll()
	}
	assembly := dotnet.Inspect(program.File).Assembly
	if info, err := os.Stat(assembly); err != nil || info.IsDir() {
		return host.Fail("program_missing",
			"there is no program %s: give the dll that the build writes, under bin/<configuration>/<framework>/",
			r.host.Rel(assembly))
	}
	dir := cmp.Or(program.Dir, filepath.Dir(assembly))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return host.Fail("cwd_missing", "the working folder %s: %w", r.host.Rel(dir), fs.ErrNotExist)
	}
	launch.Plan = &profiles.Plan{
		Program: assembly, Assembly: assembly, Args: program.Args, Dir: dir, Env: program.Env, Managed: true,
	}
	return nil
}
