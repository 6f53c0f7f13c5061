// Package build runs MSBuild. A build's output goes to the Output panel, and its diagnostics to Problems.
package build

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

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/launchprofiles"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/profiles"
)

// ProblemSource is the source under which Problems holds the last build's diagnostics.
const ProblemSource = "build"

// Result says how a build ended.
type Result struct {
	Done, Succeeded        bool
	Project, Configuration string
	Duration               time.Duration
}

// Builder builds the solution and its projects.
type Builder struct {
	// Running counts the builds that are under way or waiting their turn.
	Running *host.Topic[int]
	// Last is the latest build that ran to its end, or was skipped because it was up to date.
	Last *host.Topic[Result]
	// Printed carries the output as it comes, which need not be whole lines.
	Printed *host.Event[string]

	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution
	profiles  *launchprofiles.Profiles

	running host.Publisher[int]
	last    host.Publisher[Result]
	printed host.Emitter[string]
	servers dotnet.Servers

	mu      sync.Mutex
	cancels map[*context.CancelFunc]struct{}
}

// New makes a builder, which starts nothing until it is asked to build.
func New(h *host.Host, documents *documents.Documents, solution *solution.Solution, profiles *launchprofiles.Profiles) *Builder {
	b := &Builder{
		host: h, documents: documents, solution: solution, profiles: profiles, cancels: map[*context.CancelFunc]struct{}{},
	}
	b.Running, b.Last, b.Printed = &b.running.Topic, &b.last.Topic, &b.printed.Event
	b.declareCommands()
	h.OnClose(b.servers.Close)
	documents.Changed.SubscribeInline(b.dropDiagnostics)
	return b
}

// dropDiagnostics withdraws the build's diagnostics for an edited file. Their positions are out of date now, while
// Roslyn's diagnostics are current.
func (b *Builder) dropDiagnostics(change documents.Change) {
	if slices.ContainsFunc(b.host.Problems.From(ProblemSource), func(d host.Diagnostic) bool { return d.File == change.File }) {
		b.host.Problems.ReplaceFile(ProblemSource, change.File, nil)
	}
}

// Solution builds, rebuilds, cleans or restores every project, in the active profile's configuration. It saves the open
// files first. A failure has the code build_failed.
func (b *Builder) Solution(ctx context.Context, verb dotnet.Verb) error {
	if err := b.documents.SaveAll(); err != nil {
		return err
	}
	active, _ := b.profiles.Current().Find("")
	solution := b.solution.Get()
	if len(solution.Available()) == 0 {
		return host.Fail("no_project", "there is no project to %s here", verb)
	}
	b.host.Output.Reveal()
	whole := dotnet.Request{
		Project: cmp.Or(solution.File, solution.Root), Configuration: cmp.Or(active.Configuration, profiles.DefaultConfiguration),
	}
	err := b.run(ctx, verb, whole, func(ctx context.Context, builder dotnet.Builder) (all []dotnet.Diagnostic, first error) {
		for _, file := range buildUnits(solution, builder.SDK) {
			found, err := builder.Do(ctx, verb, dotnet.Request{Project: file, Configuration: whole.Configuration})
			all, first = append(all, found...), cmp.Or(first, err)
		}
		return all, cmp.Or(ctx.Err(), first)
	})
	if err == nil {
		done := fmt.Sprintf("The %s of %s succeeded.", verb, solution.Name)
		b.Print(done + "\n")
		b.host.Alerts.Inform(done)
	}
	return err
}

// buildsWhole reports whether the SDK can take the solution's file.
func buildsWhole(solution *workspace.Solution, sdk dotnet.SDK) bool {
	const firstWithSlnx = 10
	readable := strings.EqualFold(filepath.Ext(solution.File), ".sln") || sdk.Major() >= firstWithSlnx
	return solution.SolutionDir() != "" && readable && solution.Sound()
}

// buildUnits is the solution file if the SDK can build it whole. Otherwise it is
// the projects that no other refers to.
func buildUnits(solution *workspace.Solution, sdk dotnet.SDK) []string {
	if buildsWhole(solution, sdk) {
		return []string{solution.File}
	}
	projects := solution.Available()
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
	if len(units) == 0 { // the projects refer to each other in a cycle, which MSBuild will report
		return []string{projects[0].File}
	}
	return units
}

// Project brings one project up to date. A failure has the code build_failed.
func (b *Builder) Project(ctx context.Context, project, configuration string) error {
	request := dotnet.Request{Project: b.host.Abs(project), Configuration: cmp.Or(configuration, profiles.DefaultConfiguration)}
	if workspace.IsProject(project) || workspace.IsFileApp(project) {
		_, err := b.Target(ctx, request)
		return err
	}
	return b.run(ctx, dotnet.VerbBuild, request, func(ctx context.Context, builder dotnet.Builder) ([]dotnet.Diagnostic, error) {
		return builder.Do(ctx, dotnet.VerbBuild, request)
	})
}

// Cancel stops every build, and the launches that wait for one.
func (b *Builder) Cancel() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for cancel := range b.cancels {
		(*cancel)()
	}
}

// Target brings a project up to date, and says what it has built.
func (b *Builder) Target(ctx context.Context, request dotnet.Request) (dotnet.Target, error) {
	var outcome dotnet.Outcome
	err := b.run(ctx, dotnet.VerbBuild, request,
		func(ctx context.Context, builder dotnet.Builder) (_ []dotnet.Diagnostic, err error) {
			outcome, err = builder.Build(ctx, request)
			return outcome.Diagnostics, err
		})
	if err == nil && outcome.Skipped {
		b.Print(filepath.Base(request.Project) + " is up to date.\n")
	}
	return outcome.Target, err
}

// Targets brings several projects up to date, and calls done as each is built or has failed to build. Problems gets the
// diagnostics of them all.
func (b *Builder) Targets(ctx context.Context, requests []dotnet.Request, done func(int, dotnet.Target, error)) error {
	solution := b.solution.Get()
	whole := requests[0]
	if len(requests) > 1 {
		whole.Project = cmp.Or(solution.File, solution.Root)
	}
	return b.run(ctx, dotnet.VerbBuild, whole, func(ctx context.Context, builder dotnet.Builder) (all []dotnet.Diagnostic, first error) {
		restorable := ""
		if buildsWhole(solution, builder.SDK) {
			restorable = solution.File
		}
		seen := map[dotnet.Diagnostic]bool{}
		builder.BuildEach(ctx, restorable, requests, func(i int, outcome dotnet.Outcome, err error) {
			found := outcome.Diagnostics
			if failure, failed := errors.AsType[*dotnet.BuildError](err); failed {
				found = slices.Concat(found, failure.Diagnostics)
			}
			for _, diagnostic := range found {
				if !seen[diagnostic] {
					seen[diagnostic], all = true, append(all, diagnostic)
				}
			}
			first = cmp.Or(first, err)
			done(i, outcome.Target, err)
		})
		return all, cmp.Or(ctx.Err(), first)
	})
}

// Describe says what a project would build, without building it.
func (b *Builder) Describe(ctx context.Context, request dotnet.Request) (dotnet.Target, error) {
	builder, err := b.builder()
	if err != nil {
		return dotnet.Target{}, err
	}
	return builder.Describe(ctx, request)
}

// Inputs says which of the user's files the last good build of a project depended on.
func (b *Builder) Inputs(request dotnet.Request) dotnet.Inputs {
	return dotnet.Builder{Root: b.host.Root, BuildFirst: b.solution.Get().BuildFirst}.Inputs(request)
}

func (b *Builder) builder() (dotnet.Builder, error) {
	if err := b.host.Trust.Require(); err != nil {
		return dotnet.Builder{}, err
	}
	sdk, err := dotnet.Find()
	solution := b.solution.Get()
	return dotnet.Builder{
		SDK: sdk, Root: b.host.Root, SolutionDir: solution.SolutionDir(), BuildFirst: solution.BuildFirst, Servers: &b.servers,
	}, err
}

var doing = map[dotnet.Verb]string{
	dotnet.VerbBuild: "Building", dotnet.VerbRebuild: "Rebuilding", dotnet.VerbClean: "Cleaning", dotnet.VerbRestore: "Restoring",
}

type buildWork func(context.Context, dotnet.Builder) ([]dotnet.Diagnostic, error)

// run shows the progress and the result of work, and lets Cancel end it.
func (b *Builder) run(ctx context.Context, verb dotnet.Verb, request dotnet.Request, work buildWork) error {
	builder, err := b.builder()
	if err != nil {
		return err
	}
	ctx, end := b.begin(ctx)
	defer end()
	started, progress := time.Now(), &buildProgress{Builder: b, title: doing[verb] + " " + filepath.Base(request.Project)}
	builder.Output = progress
	b.host.Alerts.Clear(ProblemSource)
	b.host.Activity.Progress(ProblemSource, progress.title)
	found, err := work(ctx, builder)
	if errors.Is(err, context.Canceled) {
		b.Print(fmt.Sprintf("The %s was cancelled.\n", verb))
		return err
	}
	failure, failed := errors.AsType[*dotnet.BuildError](err)
	if failed && len(found) == 0 {
		found = failure.Diagnostics
	}
	b.report(found)
	b.last.Set(Result{true, err == nil, request.Project, request.Configuration, time.Since(started)})
	if failed {
		b.host.Alerts.Report(ProblemSource, err)
		b.host.Problems.Reveal()
	}
	return err
}

func (b *Builder) begin(parent context.Context) (ctx context.Context, end func()) {
	ctx, cancel := context.WithCancel(parent)
	unhook := context.AfterFunc(b.host.Context(), cancel)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cancels[&cancel] = struct{}{}
	b.running.Set(len(b.cancels))
	return ctx, func() {
		unhook()
		cancel()
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.cancels, &cancel)
		if len(b.cancels) == 0 {
			b.host.Activity.Progress(ProblemSource, "")
		}
		b.running.Set(len(b.cancels))
	}
}
