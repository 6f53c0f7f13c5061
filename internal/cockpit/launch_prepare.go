package cockpit

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/profiles"
)

const launchKey = "launch"

// LaunchRequest says what to start.
type LaunchRequest struct {
	// Profile is an id; "" means the active profile.
	Profile string
	// Target, if set, is started and no profile is: an assembly, a program, a
	// project, or a folder that holds one project.
	Target string
	// Args, if not nil, replace the profile's.
	Args []string
	// Configuration, if set, replaces the profile's.
	Configuration string
}

// Prepare saves, builds, and gives the exact process to start. Its codes are
// profile_not_found, active_profile_missing, profile_target_unresolved,
// build_failed and port_in_use, beside those of trust, saving and the SDK.
func (l *Launch) Prepare(ctx context.Context, request LaunchRequest) (*profiles.Plan, error) {
	if err := l.c.Trust.Require(); err != nil {
		return nil, err
	}
	// Saving comes first, since an open buffer may hold the profile itself.
	if err := l.c.Documents.SaveAll(); err != nil {
		return nil, err
	}
	catalog := l.Current()
	profile, err := l.choose(catalog, request)
	if err != nil {
		return nil, err
	}
	profile.Configuration = cmp.Or(request.Configuration, profile.Configuration, profiles.DefaultConfiguration)
	plan, err := l.plan(ctx, catalog, profile, request.Args, l.Build.target)
	if err == nil {
		err = plan.Check(ctx)
	}
	if err != nil {
		return nil, err
	}
	l.warn(plan.Warnings)
	return plan, nil
}

// Preview gives the process that a profile would start, without building it. It
// asks MSBuild, unless the project is as it was at the last build.
func (l *Launch) Preview(ctx context.Context, profile profiles.Profile) (*profiles.Plan, error) {
	if !l.c.Trust.Get() {
		return nil, Fail("untrusted", "the command is known once this folder is trusted, since MSBuild must tell what the project builds")
	}
	return l.plan(ctx, l.Get(), profile, nil, l.Build.describe)
}

// plan works out a profile's process, with what resolve says its project builds.
func (l *Launch) plan(ctx context.Context, catalog profiles.Catalog, profile profiles.Profile, args []string,
	resolve func(context.Context, dotnet.Request) (dotnet.Target, error),
) (*profiles.Plan, error) {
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
		if target, err = resolve(ctx, request); err != nil {
			return nil, err
		}
	}
	return catalog.Plan(sdk, profile, target, args)
}

func (l *Launch) choose(catalog profiles.Catalog, request LaunchRequest) (profiles.Profile, error) {
	if request.Target != "" {
		return l.direct(l.c.Abs(request.Target))
	}
	if solution := l.c.Solution.Get(); request.Profile == "" && solution.Undecided() && !catalog.Stored && len(catalog.Profiles) > 1 {
		return profiles.Profile{}, Fail(profiles.CodeActiveMissing, "choose a solution or a launch profile first: %s", undecidedAmong(solution))
	}
	return catalog.Find(request.Profile)
}

func undecidedAmong(solution *workspace.Solution) string {
	var names []string
	for _, file := range solution.Choices {
		names = append(names, filepath.Base(file))
	}
	return "this folder has " + strings.Join(names, ", ")
}

// direct stands a bare profile in for a target that was named by its path.
func (l *Launch) direct(target string) (profiles.Profile, error) {
	info, err := os.Stat(target)
	if err != nil {
		return profiles.Profile{}, Fail(profiles.CodeUnresolved, "the target %s does not exist; build it, or name its project", l.c.Rel(target))
	}
	if info.IsDir() {
		projects := slices.DeleteFunc(workspace.Load(target, "").Available(), func(p workspace.Project) bool { return !p.Runnable || p.Referenced })
		if len(projects) != 1 {
			return profiles.Profile{}, Fail(profiles.CodeUnresolved, "%s holds %d projects that build a program; name one", l.c.Rel(target), len(projects))
		}
		target = projects[0].File
	}
	if workspace.IsProject(target) {
		return profiles.Profile{Project: target}, nil
	}
	return profiles.Profile{Executable: target, WorkingDirectory: filepath.Dir(target)}, nil
}

func (l *Launch) warn(warnings []string) {
	l.c.Alerts.Clear(launchKey)
	for _, warning := range warnings {
		l.Build.print(warning + "\n")
	}
	if len(warnings) > 0 { // the last is the most pressing: a port or the certificate
		l.c.Alerts.flash(Alert{Key: launchKey, Level: LevelCaution, Text: warnings[len(warnings)-1]})
	}
}

// OpenBrowser opens a started plan's page once its server listens. It returns
// at once if the profile wants no browser, and otherwise when ctx ends at the latest.
func (l *Launch) OpenBrowser(ctx context.Context, plan *profiles.Plan) {
	if page := plan.AwaitPage(ctx, func() string { return l.c.Output.Text(CategoryStdout) }); page != "" {
		l.c.Alerts.Notify(profiles.OpenPage(page))
	}
}
