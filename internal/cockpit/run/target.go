package run

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/proc"
	"flightdeck/profiles"
)

// warningsKey names the alert with a launch's warnings.
const warningsKey = "launch"

// Target names the .NET program that F5 or `flightdeck run` is to start. The zero Target is the active launch profile.
type Target struct {
	// Profile is the id of a launch profile.
	Profile string
	// Path, if set, is started in place of a profile: an assembly, a program, a project, a file-based app,
	// or a folder that holds one project.
	Path string
	// Args, if not nil, replace the profile's.
	Args []string
	// Record has the flight recorder record the run.
	Record bool
}

// resolveTarget saves the open files, and gives the launch the profile that a target names. Its codes are
// profile_not_found, active_profile_missing and profile_target_unresolved, beside those of saving.
func (r *Runner) resolveTarget(target Target, launch *Launch) error {
	// Saving comes first, since an open buffer may hold the profile itself.
	if err := r.documents.SaveAll(); err != nil {
		return err
	}
	profile, err := r.chooseProfile(r.profiles.Current(), target)
	launch.Profile, launch.Args, launch.Record = &profile, target.Args, target.Record
	return err
}

func (r *Runner) chooseProfile(catalog profiles.Catalog, target Target) (profiles.Profile, error) {
	if target.Path != "" {
		return r.profileFor(r.host.Abs(target.Path))
	}
	if solution := r.solution.Get(); target.Profile == "" && solution.Undecided() && !catalog.Stored && len(catalog.Profiles) > 1 {
		var names []string
		for _, file := range solution.Choices {
			names = append(names, filepath.Base(file))
		}
		return profiles.Profile{}, host.Fail(profiles.CodeActiveMissing,
			"choose a solution or a launch profile first: this folder has %s", strings.Join(names, ", "))
	}
	return catalog.Find(target.Profile)
}

// profileFor makes a bare profile for a program that was named by its path.
func (r *Runner) profileFor(path string) (profiles.Profile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return profiles.Profile{}, host.Fail(profiles.CodeUnresolved,
			"the target %s does not exist; build it, or name its project", r.host.Rel(path))
	}
	if info.IsDir() {
		projects := slices.DeleteFunc(workspace.Load(path, "").Available(), func(p workspace.Project) bool {
			return !p.Runnable || p.Referenced
		})
		if slices.ContainsFunc(projects, func(p workspace.Project) bool { return !p.FileBased() }) {
			projects = slices.DeleteFunc(projects, workspace.Project.FileBased) // scripts beside a project do not count
		}
		if len(projects) != 1 {
			return profiles.Profile{}, host.Fail(profiles.CodeUnresolved,
				"%s holds %d projects that build a program; name one", r.host.Rel(path), len(projects))
		}
		path = projects[0].File
	}
	if workspace.IsProject(path) || workspace.IsFileApp(path) {
		return profiles.Profile{Project: path}, nil
	}
	return profiles.Profile{Executable: path, WorkingDirectory: filepath.Dir(path)}, nil
}

// usePlan turns the launch's plan into its configuration, and shows the plan's warnings.
func (r *Runner) usePlan(launch *Launch) {
	plan := launch.Plan
	launch.UsePlan()

	r.host.Alerts.Clear(warningsKey)
	for _, warning := range plan.Warnings {
		r.builder.Print(warning + "\n")
	}
	if n := len(plan.Warnings); n > 0 { // the last warning is the most pressing: a port or the certificate
		r.host.Alerts.Flash(host.Alert{Key: warningsKey, Level: host.LevelCaution, Text: plan.Warnings[n-1]})
	}
}

// LaunchInTerminal builds a target and has spawn start it, with no debugger. It returns once the program runs.
func (r *Runner) LaunchInTerminal(
	ctx context.Context, target Target, spawn func(*exec.Cmd, *profiles.Plan) (*proc.Process, error),
) (*profiles.Plan, error) {
	var plan *profiles.Plan
	run := r.NewRun(Job{
		Kind: InTerminal, Spawn: func(cmd *exec.Cmd) (*proc.Process, error) { return spawn(cmd, plan) },
		Resolve: func(_ context.Context, launch *Launch) error { return r.resolveTarget(target, launch) },
		Complete: func(_ context.Context, launch *Launch) error {
			plan = launch.Plan
			r.usePlan(launch)
			return nil
		},
	})
	run.Begin()
	if err := run.AwaitLaunch(ctx); err != nil {
		return nil, err
	}
	return plan, nil
}
