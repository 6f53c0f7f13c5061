package build

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
)

func (b *Builder) declareCommands() {
	onSolution := func(verb dotnet.Verb, title string, keys ...string) {
		host.Declare(b.host.Commands, host.Command[host.NoArguments]{
			ID: "build." + string(verb), Title: title, Keys: keys, Access: host.Changes,
			Run: host.Action(func(ctx context.Context) error { return b.Solution(ctx, verb) }),
		})
	}
	onSolution(dotnet.VerbBuild, "Build: Build Solution", "Ctrl+Shift+B")
	onSolution(dotnet.VerbRebuild, "Build: Rebuild Solution")
	onSolution(dotnet.VerbClean, "Build: Clean Solution")
	onSolution(dotnet.VerbRestore, "Build: Restore Packages")
	host.Declare(b.host.Commands, host.Command[host.NoArguments]{
		ID: "build.cancel", Title: "Build: Cancel", Keys: []string{"Ctrl+Alt+C"}, Access: host.Changes,
		Enabled: func() bool { return b.Running.Get() > 0 },
		Run: host.Action(func(context.Context) error {
			b.Cancel()
			return nil
		}),
	})
	host.EnabledDependsOn(b.host.Commands, b.Running)
	host.Declare(b.host.Commands, host.Command[buildArguments]{
		Tool: "build", Access: host.Changes, Idempotent: true, Run: b.buildForAgent,
		Description: "Saves every buffer, and builds the solution or one project with MSBuild. Gives succeeded and the diagnostics.",
	})
}

type buildArguments struct {
	Project string `json:"project,omitempty" jsonschema:"a project's name or file; by default the solution"`
}

func (b *Builder) buildForAgent(ctx context.Context, call host.Call, in buildArguments) (host.Result, error) {
	var err error
	if in.Project == "" {
		err = b.Solution(ctx, dotnet.VerbBuild)
	} else {
		err = b.buildNamed(ctx, call, in.Project)
	}
	if _, failed := errors.AsType[*dotnet.BuildError](err); err != nil && !failed {
		return host.Result{}, err
	}
	found := slices.Clone(b.host.Problems.From(ProblemSource))
	slices.SortStableFunc(found, func(x, y host.Diagnostic) int { return cmp.Compare(x.Severity, y.Severity) })
	diagnostics := []host.Object{}
	for _, d := range found {
		diagnostics = append(diagnostics, host.Object{
			"id": d.ID, "severity": d.Severity, "message": d.Message, "file": b.host.Rel(d.File), "line": d.Line, "column": d.Column,
		})
	}
	answer := host.Result{
		Message: "The build succeeded.", Data: host.Object{"succeeded": err == nil, "diagnostics": diagnostics},
	}
	if err != nil {
		answer.Message, answer.Next = b.host.Relative(err.Error()), []string{"apply_edit", "get_diagnostics", "build"}
	}
	return answer, nil
}

// buildNamed builds the project that has a name, a file or a folder, in the active profile's configuration.
func (b *Builder) buildNamed(ctx context.Context, call host.Call, name string) error {
	file, err := call.Path(name)
	if err != nil {
		return err
	}
	var names []string
	for _, project := range b.solution.Get().Available() {
		names = append(names, project.Name)
		if strings.EqualFold(project.Name, name) || project.Dir() == file {
			file = project.File
		}
	}
	if !b.documents.Exists(file) {
		return host.Fail("project_not_found", "there is no project %q: choose one of %s", name, strings.Join(names, ", "))
	}
	if err := b.documents.SaveAll(); err != nil {
		return err
	}
	active, _ := b.profiles.Current().Find("")
	return b.Project(ctx, file, active.Configuration)
}

// SDKVersion returns the major version of the .NET SDK that builds use. It reads the disk.
func (b *Builder) SDKVersion() (int, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return 0, err
	}
	return sdk.Major(), nil
}
