package run

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/system"
	"flightdeck/profiles"
)

// build is the second step: it brings the launch's profile up to date, and works out the process to start.
func (r *Run) build(ctx context.Context, launch *Launch) error {
	switch {
	case launch.Profile == nil:
		return nil
	case launch.Built:
		if r.buildProfile(ctx, launch, r.runner.builder.Describe) == nil {
			return nil
		}
	case launch.Kind != AsService:
		return r.buildProfile(ctx, launch, r.runner.builder.Target)
	}
	return r.runner.InBuildTurn(ctx, r.SetDoing, func() error {
		output := r.job.Session.Output
		defer r.runner.builder.Printed.SubscribeInline(func(text string) { output.Append(host.CategoryBuild, text) })()
		return r.buildProfile(ctx, launch, r.runner.builder.Target)
	})
}

// describer says what a project builds, and may build it first.
type describer func(context.Context, dotnet.Request) (dotnet.Target, error)

func (r *Run) buildProfile(ctx context.Context, launch *Launch, describe describer) error {
	profile := *launch.Profile
	profile.Configuration = cmp.Or(profile.Configuration, profiles.DefaultConfiguration)
	plan, err := r.runner.plan(ctx, profile, launch.Args, describe)
	if err != nil {
		return err
	}
	plan.Override(launch.Env)
	if port := system.Port(launch.Host); port != 0 && !strings.Contains(strings.Join(plan.URLs, ";"), fmt.Sprint(":", port)) {
		plan.URLs = nil // the service's host takes the place of the profile's URLs
	}
	launch.Plan = plan
	return plan.Check(ctx)
}

// Preview gives the process that a profile would start, without building it. It
// asks MSBuild, unless the project is as it was at the last build.
func (r *Runner) Preview(ctx context.Context, profile profiles.Profile) (*profiles.Plan, error) {
	if !r.host.Trust.Get() {
		return nil, host.Fail(host.CodeUntrusted,
			"the command is known once this folder is trusted, since MSBuild must tell what the project builds")
	}
	return r.plan(ctx, profile, nil, r.builder.Describe)
}

// plan works out a profile's process.
func (r *Runner) plan(ctx context.Context, profile profiles.Profile, args []string, describe describer) (*profiles.Plan, error) {
	catalog := r.profiles.Get()
	request, err := catalog.Request(profile)
	if err != nil {
		return nil, err
	}
	sdk, err := dotnet.Find()
	if err != nil {
		return nil, err
	}
	var target dotnet.Target
	if request.Project != "" {
		target, err = describe(ctx, request)
		if err != nil {
			return nil, err
		}
	}
	return catalog.Plan(sdk, profile, target, args)
}
