package run

import (
	"context"
	"fmt"
	"slices"

	"flightdeck/internal/cockpit/debug"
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
	switch {
	case err == nil: // even without debugging, only the adapter may know how to start the program
		launch.adapter, config["noDebug"] = found, !launch.Debug
		return nil
	case !adapters.Known(config):
		return err
	}
	launch.Debug = false
	note := fmt.Sprintf("It runs without a debugger; %v", err)
	r.change(func(state *State) { state.Notes = append(slices.Clip(state.Notes), note) })
	r.log("%s", note)
	return nil
}
