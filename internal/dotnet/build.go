package dotnet

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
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
	Project       string // a project file or, for Do, a solution
	Configuration string
	// Framework chooses among several target frameworks. If it is needed and
	// missing, the first that can run here is taken.
	Framework string
	// Properties are the names whose values Target is to hold.
	Properties []string
}

// Builder runs MSBuild for one workspace, one run at a time.
type Builder struct {
	SDK  SDK
	Root string // the workspace's folder
	// SolutionDir, if set, is what $(SolutionDir) is, as in Visual Studio.
	SolutionDir string
	// Output receives MSBuild's output as it comes.
	Output io.Writer
	// Compiler, if set, is kept running between builds.
	Compiler *CompilerServer
}

// Outcome is what came of a build.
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
	return b.run(ctx, verb, request)
}

// Lock keeps two builds, of this Flightdeck or another, from writing the same files.
func (b Builder) Lock(ctx context.Context) (unlock func(), err error) {
	return store.Lock(ctx, filepath.Join(store.WorkspaceCacheDir(b.Root), "builds"))
}

// Build brings a project up to date and says what it builds. MSBuild does not
// run if every input and output is as the last good build left it.
func (b Builder) Build(ctx context.Context, request Request) (Outcome, error) {
	unlock, err := b.Lock(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	inputs := (&msbuild.Reader{SolutionDir: b.SolutionDir}).Inputs(request.Project)
	// Inputs are stamped before the build, so that an edit during it counts as a change.
	last, next := loadReceipt(b.receiptFile(request)), b.stampInputs(inputs)
	change := last.compare(next, inputs, b.SDK)
	outcome := Outcome{Target: last.Target, Diagnostics: last.Diagnostics, Skipped: change.reason == ""}
	if !outcome.Skipped {
		_, _ = fmt.Fprintf(b.Output, "Building %s (%s): %s\n", filepath.Base(request.Project), request.Configuration, change.reason)
		if outcome, err = b.rebuild(ctx, request, inputs, change, last.Target); err != nil {
			return outcome, err
		}
		next.Ended, next.Forced = time.Now(), change.force
	} else if next = last; last.Target.holds(request.Properties) {
		return outcome, nil
	}
	if !outcome.Target.holds(request.Properties) {
		// What other profiles asked for is kept, so that switching between them evaluates nothing.
		request.Properties = slices.Concat(request.Properties, last.Target.names())
		if outcome.Target, err = b.evaluate(ctx, request, outcome.Target); err != nil {
			return outcome, err
		}
	}
	next.Target, next.Diagnostics = outcome.Target, outcome.Diagnostics
	if !outcome.Skipped {
		next.stampOutputs(inputs)
	}
	next.save(b.receiptFile(request))
	return outcome, nil
}

// rebuild runs MSBuild. The outcome's Target has at most its framework, unless the known one still holds.
func (b Builder) rebuild(ctx context.Context, request Request, inputs msbuild.Inputs, change change, known Target) (outcome Outcome, err error) {
	if !change.redefined {
		outcome.Target = known
	}
	if inputs.Frameworks || request.Framework != "" {
		if change.redefined {
			if outcome.Target, err = b.settle(ctx, request); err != nil {
				return outcome, err
			}
		}
		request.Framework = outcome.Target.Framework
	}
	verb := VerbBuild
	if change.force {
		verb = VerbRebuild
	}
	if change.restored {
		outcome.Diagnostics, err = b.run(ctx, verb, request, "--no-restore")
		if !slices.ContainsFunc(outcome.Diagnostics, needsRestore) {
			return outcome, err
		}
	}
	outcome.Diagnostics, err = b.run(ctx, verb, request)
	return outcome, err
}

// needsRestore reports the SDK's complaints of missing assets and packages.
func needsRestore(d Diagnostic) bool {
	return slices.Contains([]string{"NETSDK1004", "NETSDK1005", "NETSDK1047", "NETSDK1064", "NETSDK1112", "NETSDK1127"}, d.ID)
}

// Describe says what a project builds, without building it. The answer is kept
// until the project's definition changes, which is good enough to show but not to launch.
func (b Builder) Describe(ctx context.Context, request Request) (Target, error) {
	inputs := (&msbuild.Reader{SolutionDir: b.SolutionDir}).Inputs(request.Project)
	now := receipt{Toolchain: b.toolchain(), Definitions: stampAll(inputs.Definitions)}
	described := b.receiptFile(request) + ".described"
	for _, file := range []string{b.receiptFile(request), described} {
		last := loadReceipt(file)
		if last.Toolchain == now.Toolchain && last.Definitions.difference(now.Definitions) == "" && last.Target.holds(request.Properties) {
			return last.Target, nil
		}
	}
	target, err := b.evaluate(ctx, request, Target{})
	if now.Target = target; err == nil {
		now.save(described)
	}
	return target, err
}
