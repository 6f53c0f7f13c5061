package cockpit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/profiles"
)

// SourceBuild is the source under which Problems holds the last build's diagnostics.
const SourceBuild = "build"

// BuildResult says how a build ended.
type BuildResult struct {
	Done, Succeeded        bool
	Project, Configuration string
	Duration               time.Duration
}

// Build runs MSBuild. Its output goes to Output and its diagnostics to Problems.
type Build struct {
	// Running counts the builds that are under way or waiting their turn.
	Running Topic[int]
	// Last is the latest build that ran to its end, or was skipped as up to date.
	Last Topic[BuildResult]
	// Printed carries the output as it comes, which need not be whole lines.
	Printed Event[string]

	c        *Cockpit
	compiler dotnet.CompilerServer

	mu      sync.Mutex
	cancels map[*context.CancelFunc]struct{}
}

func newBuild(c *Cockpit) *Build { return &Build{c: c, cancels: map[*context.CancelFunc]struct{}{}} }

func (b *Build) start() {
	b.c.onClose(b.compiler.Close)
	// Once a file is edited, the build's places in it are wrong, and Roslyn's are right.
	b.c.Documents.Changed.Subscribe(func(change Change) {
		if slices.ContainsFunc(b.c.Problems.From(SourceBuild), func(d Diagnostic) bool { return d.File == change.File }) {
			b.c.Problems.ReplaceFile(SourceBuild, change.File, nil)
		}
	})
}

// Solution builds, rebuilds, cleans or restores every project, in the active
// profile's configuration. It saves first. Its code is build_failed.
func (b *Build) Solution(ctx context.Context, verb dotnet.Verb) error {
	if err := b.c.Documents.SaveAll(); err != nil {
		return err
	}
	active, _ := b.c.Launch.Current().Find("")
	solution := b.c.Solution.Get()
	if len(solution.Available()) == 0 {
		return Fail("no_project", "there is no project to %s here", verb)
	}
	b.c.Output.Reveal.Emit(struct{}{})
	whole := dotnet.Request{Project: cmp.Or(solution.File, solution.Root), Configuration: cmp.Or(active.Configuration, profiles.DefaultConfiguration)}
	err := b.run(ctx, verb, whole, func(ctx context.Context, builder dotnet.Builder) (all []dotnet.Diagnostic, first error) {
		for _, file := range buildUnits(solution, builder.SDK) {
			found, err := builder.Do(ctx, verb, dotnet.Request{Project: file, Configuration: whole.Configuration})
			all, first = append(all, found...), cmp.Or(first, err)
		}
		return all, cmp.Or(ctx.Err(), first)
	})
	if err == nil {
		done := fmt.Sprintf("The %s of %s succeeded.", verb, solution.Name)
		b.print(done + "\n")
		b.c.Alerts.Inform(done)
	}
	return err
}

// buildUnits is the solution file if the SDK can build it whole. Otherwise it is
// the projects that no other refers to.
func buildUnits(solution *workspace.Solution, sdk dotnet.SDK) []string {
	const firstWithSlnx = 10
	projects := solution.Available()
	readable := strings.EqualFold(filepath.Ext(solution.File), ".sln") || sdk.Major() >= firstWithSlnx
	if solution.SolutionDir() != "" && readable && solution.Sound() {
		return []string{solution.File}
	}
	referenced := map[string]bool{}
	for _, project := range projects {
		for _, reference := range project.References {
			referenced[reference] = true
		}
	}
	var units []string
	for _, project := range projects {
		if !referenced[project.File] {
			units = append(units, project.File)
		}
	}
	if len(units) == 0 { // they refer to each other, which MSBuild will say
		return []string{projects[0].File}
	}
	return units
}

// Project brings one project up to date. Its code is build_failed.
func (b *Build) Project(ctx context.Context, project, configuration string) error {
	request := dotnet.Request{Project: b.c.Abs(project), Configuration: cmp.Or(configuration, profiles.DefaultConfiguration)}
	if workspace.IsProject(project) {
		_, err := b.target(ctx, request)
		return err
	}
	return b.run(ctx, dotnet.VerbBuild, request, func(ctx context.Context, builder dotnet.Builder) ([]dotnet.Diagnostic, error) {
		return builder.Do(ctx, dotnet.VerbBuild, request)
	})
}

// Cancel stops every build, and the launches that wait for one.
func (b *Build) Cancel() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for cancel := range b.cancels {
		(*cancel)()
	}
}

func (b *Build) target(ctx context.Context, request dotnet.Request) (dotnet.Target, error) {
	var outcome dotnet.Outcome
	err := b.run(ctx, dotnet.VerbBuild, request, func(ctx context.Context, builder dotnet.Builder) (_ []dotnet.Diagnostic, err error) {
		outcome, err = builder.Build(ctx, request)
		return outcome.Diagnostics, err
	})
	if err == nil && outcome.Skipped {
		b.print(filepath.Base(request.Project) + " is up to date.\n")
	}
	return outcome.Target, err
}

func (b *Build) describe(ctx context.Context, request dotnet.Request) (dotnet.Target, error) {
	builder, err := b.builder()
	if err != nil {
		return dotnet.Target{}, err
	}
	return builder.Describe(ctx, request)
}

func (b *Build) builder() (dotnet.Builder, error) {
	if err := b.c.Trust.Require(); err != nil {
		return dotnet.Builder{}, err
	}
	sdk, err := dotnet.Find()
	return dotnet.Builder{SDK: sdk, Root: b.c.Root, SolutionDir: b.c.Solution.Get().SolutionDir(), Compiler: &b.compiler}, err
}

var doing = map[dotnet.Verb]string{
	dotnet.VerbBuild: "Building", dotnet.VerbRebuild: "Rebuilding", dotnet.VerbClean: "Cleaning", dotnet.VerbRestore: "Restoring",
}

type buildWork func(context.Context, dotnet.Builder) ([]dotnet.Diagnostic, error)

// run shows the progress and the result of work, and lets Cancel end it.
func (b *Build) run(ctx context.Context, verb dotnet.Verb, request dotnet.Request, work buildWork) error {
	builder, err := b.builder()
	if err != nil {
		return err
	}
	ctx, end := b.begin(ctx)
	defer end()
	started, progress := time.Now(), &buildProgress{Build: b, title: doing[verb] + " " + filepath.Base(request.Project)}
	builder.Output = progress
	b.c.Alerts.Clear(SourceBuild)
	b.c.Activity.Progress(SourceBuild, progress.title)
	found, err := work(ctx, builder)
	if errors.Is(err, context.Canceled) {
		b.print(fmt.Sprintf("The %s was cancelled.\n", verb))
		return err
	}
	failure, failed := errors.AsType[*dotnet.BuildError](err)
	if failed && len(found) == 0 {
		found = failure.Diagnostics
	}
	b.report(found)
	b.Last.Set(BuildResult{true, err == nil, request.Project, request.Configuration, time.Since(started)})
	if failed {
		b.c.Alerts.Report(SourceBuild, err)
		b.c.Problems.Reveal.Emit(struct{}{})
	}
	return err
}

func (b *Build) begin(parent context.Context) (ctx context.Context, end func()) {
	ctx, cancel := context.WithCancel(parent)
	unhook := context.AfterFunc(b.c.ctx, cancel)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cancels[&cancel] = struct{}{}
	b.Running.Set(len(b.cancels))
	return ctx, func() {
		unhook()
		cancel()
		b.mu.Lock()
		defer b.mu.Unlock()
		if delete(b.cancels, &cancel); len(b.cancels) == 0 {
			b.c.Activity.Progress(SourceBuild, "")
		}
		b.Running.Set(len(b.cancels))
	}
}
