package run

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
)

// adapter is the debug adapter of a launch: the chosen one for .NET, or that of another language.
type adapter struct {
	dotnet debug.DotNetAdapter
	other  *adapters.Adapter
}

// CheckAdapter fails if a configuration's debug adapter is not installed.
func (r *Runner) CheckAdapter(ctx context.Context, config launchjson.Config) error {
	_, err := r.findAdapter(ctx, config)
	return err
}

func (r *Runner) findAdapter(ctx context.Context, config launchjson.Config) (*adapter, error) {
	if config.Kind() == launchjson.DotNet {
		found, err := r.debugger.ChooseAdapter("")
		if config.Remote() { // Flightdeck's own adapter works the pipe, whichever adapter is at its other end
			found = found.AsOwn()
			_, err = dotnet.Find()
		}
		return &adapter{dotnet: found}, err
	}
	found, err := r.Adapters.Find(ctx, config)
	return &adapter{other: found}, err
}

// chooseAdapter gives the launch its adapter, unless it has one or is to run as a plain process.
func (r *Run) chooseAdapter(ctx context.Context, launch *Launch) error {
	config := launch.Config
	launch.Debug = launch.Debug && config["noDebug"] != true
	if launch.adapter != nil || !launch.Debug && adapters.Known(config) {
		return nil
	}
	r.runner.Adapters.Forget()
	found, err := r.runner.findAdapter(ctx, config)
	if err == nil && found.other == nil {
		r.note(suitAdapter(launch, &found.dotnet))
		if launch.Plan != nil && !launch.Plan.Managed && !found.dotnet.Own() {
			err = fmt.Errorf("%s is no .NET program, so netcoredbg cannot start it", launch.Plan.Program)
		}
	}
	switch {
	case err == nil: // even without debugging, only the adapter may know how to start the program
		launch.adapter, config["noDebug"] = found, !launch.Debug
		return nil
	case !adapters.Known(config):
		return err
	}
	launch.Debug = false
	r.note(fmt.Sprintf("It runs without a debugger; %v", err))
	return nil
}

// suitAdapter replaces a .NET adapter that cannot debug the launch's plan, where another one can. It returns what the
// user must be told about that, or about a part of the program that will not be debugged.
func suitAdapter(launch *Launch, chosen *debug.DotNetAdapter) (warning string) {
	plan := launch.Plan
	if plan == nil || !launch.Debug {
		return ""
	}
	program := filepath.Base(plan.Program)
	switch {
	case plan.InBrowser():
		return "This project's code runs in the browser, where Flightdeck cannot debug it. Only its server is debugged."
	case chosen.Own(), plan.Managed && !plan.Hosted():
		return ""
	case chosen.MayBecomeOwn():
		*chosen = chosen.AsOwn()
		return fmt.Sprintf("The chosen debug adapter cannot follow %s to your code, so Flightdeck's own adapter is used.", program)
	}
	return fmt.Sprintf(`Only %s is debugged, and no process that it starts. `+
		`Attach to such a process, or set debug.adapter to "%s".`,
		program, debug.AdapterOwn)
}

// note tells the user something about how the program runs, in the run's details and its log. It ignores an empty text.
func (r *Run) note(text string) {
	if text != "" {
		r.change(func(state *State) { state.Notes = append(slices.Clip(state.Notes), text) })
		r.log("%s", text)
	}
}
