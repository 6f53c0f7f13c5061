package projects

import (
	"context"
	"slices"

	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/profiles"
)

// ProfilesOf lists the ids of a project's launch profiles, with the active one first.
func (p *Projects) ProfilesOf(project string) (ids []string) {
	catalog := p.profiles.Current()
	for _, profile := range catalog.Profiles {
		if request, err := catalog.Request(profile); err == nil && request.Project == project {
			ids = append(ids, profile.ID)
		}
	}
	if active := slices.Index(ids, catalog.Active); active > 0 {
		ids = slices.Insert(slices.Delete(ids, active, active+1), 0, catalog.Active)
	}
	return ids
}

// Start runs or debugs a project as F5 would with its first profile. The active profile stays as it is.
func (p *Projects) Start(ctx context.Context, project string, debug bool) error {
	target := run.Target{Path: project}
	if ids := p.ProfilesOf(project); len(ids) > 0 {
		target = run.Target{Profile: ids[0]}
	}
	_, err := p.runner.Launch(ctx, run.Request{Target: target, NoDebug: !debug, ByPerson: true})
	return err
}

// MakeActive has F5 start a project. If the stored profiles have none for it, it gets one.
func (p *Projects) MakeActive(project string) (err error) {
	ids := p.ProfilesOf(project)
	if len(ids) == 0 {
		ids = make([]string, 1)
		ids[0], err = p.profiles.Add(profiles.Profile{
			ID: workspace.Describe(project).Name, Project: p.profiles.Current().Relative(project),
			Configuration: profiles.DefaultConfiguration,
		})
	}
	if err != nil {
		return err
	}
	return p.profiles.Use(ids[0])
}
