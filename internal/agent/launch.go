package agent

import (
	"context"
	"fmt"

	"flightdeck/profiles"
)

type setLaunchProfileArgs struct {
	ProfileName string `json:"profile_name" jsonschema:"the profile's id, as list_launch_profiles gives it"`
}

func (s *Server) addLaunchTools() {
	add(s, tool[none]{
		name: "list_launch_profiles", access: reads,
		description: "List the launch profiles and say which is active, which launchSettings profiles cannot run and why, " +
			"and what is wrong in their files. Nothing is built or started.",
		run: func(context.Context, *call, none) (reply, error) { return s.launchProfiles(s.c.Launch.Current()), nil },
	})
	add(s, tool[setLaunchProfileArgs]{
		name: "set_launch_profile", access: changes, idempotent: true,
		description: "Make a launch profile the active one, which F5 and debug_launch start. The choice is stored in .cascade-ide/launch-profiles.toml.",
		run: func(_ context.Context, _ *call, in setLaunchProfileArgs) (reply, error) {
			if err := s.c.Launch.Use(in.ProfileName); err != nil {
				return reply{next: []string{"list_launch_profiles"}}, err
			}
			return s.launchProfiles(s.c.Launch.Get()), nil
		},
	})
}

func (s *Server) launchProfiles(catalog profiles.Catalog) reply {
	message := fmt.Sprintf("Launch profiles: %d. The active one is %q.", len(catalog.Profiles), catalog.Active)
	if _, err := catalog.Find(""); err != nil {
		message = fmt.Sprintf("Launch profiles: %d; %s.", len(catalog.Profiles), s.explain(err))
	}
	return reply{message: message, data: catalog.Shown(s.c.Root), next: []string{"debug_launch", "set_launch_profile"}}
}
