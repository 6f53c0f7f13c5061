package dotnet

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// Verb is something that MSBuild can do to a project or solution.
type Verb string

// The verbs.
const (
	VerbBuild   Verb = "build"
	VerbRebuild Verb = "rebuild"
	VerbClean   Verb = "clean"
	VerbRestore Verb = "restore"
)

// Request names what to build.
type Request struct {
	Project       string // a project file, the source of a file-based app or, for Do, a solution
	Configuration string
	// Framework chooses among several target frameworks. If it is needed and
	// missing, the first that can run here is taken.
	Framework string
	// Properties names the MSBuild properties whose values are wanted in the Target.
	Properties []string
}

// Builder runs MSBuild for one workspace, one run at a time.
type Builder struct {
	SDK  SDK
	Root string // the workspace's folder
	// SolutionDir, if set, is the value of $(SolutionDir), as in Visual Studio.
	SolutionDir string
	// Output receives MSBuild's output as it comes.
	Output io.Writer
	// Servers, if set, keeps MSBuild and the compiler running between builds.
	Servers *Servers
	// BuildFirst, if set, lists in order the projects that the solution wants built before a project, although that
	// project does not refer to them.
	BuildFirst func(project string) []string
	// FeedPatience is how long a package feed may leave a restore without an answer. Zero means half a minute.
	FeedPatience time.Duration

	hostAssembly string // if set, MSBuild runs in the build host
	batch        *batch // if set, the build is one of several
}

// Outcome is the result of a build.
type Outcome struct {
	Target      Target
	Diagnostics []Diagnostic
	// Skipped says that nothing had changed, so MSBuild did not run.
	Skipped bool
}

// Do runs MSBuild, whether or not anything has changed.
func (b Builder) Do(ctx context.Context, verb Verb, request Request) ([]Diagnostic, error) {
	unlock, err := b.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if verb == VerbClean {
		return b.run(ctx, verb, request)
	}
	restored, err := b.restore(ctx, verb, request)
	if err != nil || verb == VerbRestore {
		return restored, err
	}
	built, err := b.run(ctx, verb, request)
	return mergeDiagnostics(restored, built), err
}

// Lock keeps two builds, of this Flightdeck or another, from writing the same files.
func (b Builder) Lock(ctx context.Context) (unlock func(), err error) {
	return store.Lock(ctx, filepath.Join(store.WorkspaceCacheDir(b.Root), "builds"))
}

// Build brings a project up to date and says what it builds. MSBuild does not run if everything that the last good
// build read and wrote is as that build left it.
func (b Builder) Build(ctx context.Context, request Request) (Outcome, error) {
	unlock, err := b.Lock(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	if b.Servers == nil {
		b.Servers = &Servers{}
		defer b.Servers.Close()
	}
	outcome := Outcome{Skipped: true}
	for _, step := range b.steps(request) {
		job := b.newJob(step)
		err := job.run(ctx)
		outcome.Skipped = outcome.Skipped && job.skipped
		outcome.Diagnostics = mergeDiagnostics(outcome.Diagnostics, job.next.Diagnostics)
		if err != nil {
			return outcome, err
		}
		outcome.Target = job.next.Target
	}
	return outcome, nil
}

// steps lists the builds that a request takes, with the request itself last.
func (b Builder) steps(request Request) []Request {
	var steps []Request
	if b.BuildFirst != nil {
		for _, project := range b.BuildFirst(request.Project) {
			steps = append(steps, Request{Project: project, Configuration: request.Configuration})
		}
	}
	return append(steps, request)
}

func mergeDiagnostics(first, second []Diagnostic) []Diagnostic {
	all := slices.Clone(first)
	for _, diagnostic := range second {
		if !slices.Contains(first, diagnostic) {
			all = append(all, diagnostic)
		}
	}
	return all
}

func isFileApp(project string) bool { return strings.EqualFold(filepath.Ext(project), ".cs") }

// description is a Target that was evaluated without a build.
type description struct {
	Toolchain string
	Files     stamps
	Target    Target
}

// Describe says what a project builds, without building it. The answer is cached until one of the files changes that the
// project is listed from. That is accurate enough for display, but not for a launch.
func (b Builder) Describe(ctx context.Context, request Request) (Target, error) {
	built := load[receipt](b.receiptFile(request))
	if built.Target.holds(request.Properties) && built.redefinition(b).reason == "" {
		return built.Target, nil
	}
	files := []string{request.Project}
	if project, err := (&msbuild.Reader{SolutionDir: b.SolutionDir}).Read(request.Project); err == nil {
		files = slices.Concat(project.Files, project.Probes)
	}
	file := b.receiptFile(request) + ".described"
	last, now := load[description](file), description{Toolchain: b.toolchain(), Files: stampAll(files)}
	if last.Toolchain == now.Toolchain && last.Files.difference(now.Files) == "" && last.Target.holds(request.Properties) {
		return last.Target, nil
	}
	target, err := b.evaluate(ctx, request, Target{})
	if err == nil {
		now.Target = target
		save(file, now)
	}
	return target, err
}
