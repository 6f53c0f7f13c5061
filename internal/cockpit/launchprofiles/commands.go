package launchprofiles

import (
	"context"
	"fmt"

	"flightdeck/internal/cockpit/host"
	"flightdeck/profiles"
)

// UseArguments name the launch profile to make active.
type UseArguments struct {
	ProfileName string `json:"profile_name" jsonschema:"the profile's id, as list_launch_profiles gives it"`
}

func (p *Profiles) declareCommands() {
	host.Declare(p.host.Commands, host.Command[host.NoArguments]{
		Tool: "list_launch_profiles", Access: host.Reads,
		Description: "List the launch profiles and say which is active, which launchSettings profiles cannot run and why, " +
			"and what is wrong in their files. Nothing is built or started.",
		Run: func(context.Context, host.Call, host.NoArguments) (host.Result, error) {
			return p.describe(p.Current()), nil
		},
	})
	host.Declare(p.host.Commands, host.Command[UseArguments]{
		ID: "launch.switchProfile", Title: "Debug: Switch Launch Profile", Keys: []string{"Ctrl+Alt+P"},
		Tool: "set_launch_profile", Access: host.Destroys, Idempotent: true,
		Description: "Make a launch profile the active one, which F5 and debug_launch start. The choice is stored in " +
			".cascade-ide/launch-profiles.toml.",
		Run: func(_ context.Context, _ host.Call, in UseArguments) (host.Result, error) {
			if err := p.Use(in.ProfileName); err != nil {
				return host.Result{Next: []string{"list_launch_profiles"}}, err
			}
			return p.describe(p.Get()), nil
		},
	})
}

func (p *Profiles) describe(catalog profiles.Catalog) host.Result {
	message := fmt.Sprintf("Launch profiles: %d. The active one is %q.", len(catalog.Profiles), catalog.Active)
	if _, err := catalog.Find(""); err != nil {
		message = fmt.Sprintf("Launch profiles: %d; %s.", len(catalog.Profiles), p.host.Relative(err.Error()))
	}
	shown, veil := catalog.Shown(p.host.Root), p.host.Secrets.Veil()
	for i := range shown.Profiles {
		profile := &shown.Profiles[i]
		profile.Env, profile.ProgramArgs = veil.Table(profile.Env), veil.Args(profile.ProgramArgs)
		profile.LaunchURL = veil.Text(profile.LaunchURL)
	}
	return host.Result{Message: message, Data: shown, Next: []string{"debug_launch", "set_launch_profile"}}
}
