package dotnet

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"flightdeck/internal/store"
)

// job brings one project up to date, and leaves a receipt from which the next job can tell what has changed.
type job struct {
	Builder
	request Request
	// file is the path of the receipt. A build that fails leaves that file as it was.
	file       string
	last, next receipt
	skipped    bool
}

func (b Builder) newJob(request Request) *job {
	file := b.receiptFile(request)
	return &job{Builder: b, request: request, file: file, last: load[receipt](file)}
}

func (j *job) run(ctx context.Context) error {
	redefined := j.last.redefinition(j.Builder)
	reason := redefined.reason
	if isFileApp(j.request.Project) {
		reason = "it is a file-based app"
		// The SDK builds such an app under the user's data folder. If that folder does not exist yet, the restore writes
		// somewhere else.
		if err := store.MakeDir(store.DataDir()); err != nil {
			return err
		}
	} else if reason == "" {
		reason = j.last.change()
	}
	j.next, j.skipped = j.last, reason == ""
	if j.skipped && j.last.Target.holds(j.request.Properties) {
		return nil
	}
	if !j.skipped {
		_, _ = fmt.Fprintf(j.Output, "Building %s (%s): %s\n", filepath.Base(j.request.Project), j.request.Configuration, reason)
		if err := j.build(ctx, redefined); err != nil {
			return err
		}
	}
	if !j.next.Target.holds(j.request.Properties) {
		// The properties that other profiles asked for are kept, so that switching between profiles needs no evaluation.
		request := j.request
		request.Properties = slices.Concat(request.Properties, j.last.Target.names())
		target, err := j.evaluate(ctx, request, j.next.Target)
		if err != nil {
			return err
		}
		j.next.Target = target
	}
	save(j.file, j.next)
	j.batch.note(j.next)
	return nil
}

func (j *job) build(ctx context.Context, redefined redefinition) error {
	j.next.Diagnostics = nil
	if redefined.reason != "" && !redefined.sourcesOnly {
		return j.buildRedefined(ctx)
	}
	j.Builder = j.hosted(ctx, j.last.Version)
	j.Servers.notePackages(j.last.Definition.Packages)
	force := j.last.hidesChange()
	if redefined.reason == "" && !force && j.hostAssembly != "" {
		done, err := j.buildChanged(ctx)
		if done || err != nil {
			return err
		}
	}
	err := j.buildAll(ctx, time.Now(), redefined.sourcesOnly, force || j.next.SavedLate)
	if slices.ContainsFunc(j.next.Diagnostics, needsRestore) {
		j.next.Diagnostics = nil
		return j.restoreAndBuild(ctx)
	}
	return err
}

// needsRestore reports whether a diagnostic is one of the SDK's complaints about missing assets or packages.
func needsRestore(d Diagnostic) bool {
	return slices.Contains([]string{"NETSDK1004", "NETSDK1005", "NETSDK1047", "NETSDK1064", "NETSDK1112", "NETSDK1127"}, d.ID)
}

// buildRedefined relies on the restore of the job's batch, if there was one and it has covered the project.
func (j *job) buildRedefined(ctx context.Context) error {
	if j.batch != nil && !j.batch.restored.IsZero() {
		j.next = receipt{Toolchain: j.toolchain()}
		for _, warning := range j.batch.warnings {
			if warning.File == j.request.Project {
				j.next.Diagnostics = append(j.next.Diagnostics, warning)
			}
		}
		err := j.buildRestored(ctx, j.batch.restored)
		if !slices.ContainsFunc(j.next.Diagnostics, needsRestore) {
			return err
		}
	}
	return j.restoreAndBuild(ctx)
}

// restoreAndBuild restores and builds, without relying on anything from the last build.
func (j *job) restoreAndBuild(ctx context.Context) (err error) {
	started := time.Now()
	j.next = receipt{Toolchain: j.toolchain()}
	j.next.Diagnostics, err = j.restore(ctx, VerbBuild, j.request)
	if err != nil {
		return err
	}
	return j.buildRestored(ctx, started)
}

// buildRestored builds everything, after a restore that began at started.
func (j *job) buildRestored(ctx context.Context, started time.Time) (err error) {
	if !isFileApp(j.request.Project) {
		j.next.Version = j.chosenVersion(ctx, j.request.Project)
		j.Builder = j.hosted(ctx, j.next.Version)
	}
	j.Servers.notePackages(nil)
	j.Servers.options(j.SDK) // the compiler starts while the project is evaluated
	if !isFileApp(j.request.Project) {
		j.next.Target, err = j.settle(ctx, j.request)
	}
	if err == nil {
		err = j.buildAll(ctx, started, true, j.last.hidesChange())
	}
	if err == nil && j.onlyUnlisted() {
		err = j.buildAll(ctx, time.Now(), false, j.next.SavedLate)
	}
	return err
}

// onlyUnlisted reports whether the receipt lacks only the inputs of targets that ran. A second build would skip those
// targets, and list their inputs.
func (j *job) onlyUnlisted() bool {
	unlisted := slices.ContainsFunc(j.next.Projects, func(p projectReceipt) bool { return p.Facts.Unlisted != "" })
	doubted := slices.ContainsFunc(j.next.Projects, func(p projectReceipt) bool { return p.Facts.Doubt != "" })
	return unlisted && !doubted && j.next.Definition.Doubt == ""
}

// buildAll builds the project and every project that it refers to. define says that the definition has changed since the
// receipt was made. force says that MSBuild is to start from scratch.
func (j *job) buildAll(ctx context.Context, started time.Time, define, force bool) error {
	verb, request := VerbBuild, j.request
	if force {
		verb = VerbRebuild
	}
	if j.next.Target.Chosen || request.Framework != "" {
		request.Framework = j.next.Target.Framework
	}
	if j.hostAssembly == "" {
		found, err := j.Builder.run(ctx, verb, request)
		j.next.Projects, j.next.Diagnostics = nil, mergeDiagnostics(j.next.Diagnostics, found)
		return err
	}

	args := []string{request.Project, "-maxCpuCount"}
	if force {
		args = append(args, "-target:Rebuild")
	}
	if request.Framework != "" {
		args = append(args, property("TargetFramework", request.Framework))
	}
	reply, err := j.record(ctx, hostRequest{Arguments: args, Define: define})
	if err != nil {
		return err
	}
	j.next.Projects, j.next.SavedLate = nil, false
	if define {
		j.next.Definition = newDefinition(reply.Definition, reply.Projects, started, j.last.Definition)
		j.Servers.notePackages(j.next.Definition.Packages)
		// A forced build never sets this. Otherwise a build that rewrites one of its own imports would start from scratch
		// every time.
		j.next.SavedLate = !force && slices.Contains(slices.Collect(maps.Values(j.next.Definition.Files)), unsettled)
	}
	for _, project := range reply.Projects {
		j.next.Projects = append(j.next.Projects, j.next.stampProject(project, nil, started))
	}
	j.next.Revision = stampRevisions(j.next.projectDirs())
	for path, now := range j.next.Revision {
		if now.changedSince(started) {
			j.next.Revision[path] = unsettled
		}
	}
	return nil
}

// record builds in the build host, and adds the build's diagnostics to the receipt.
func (j *job) record(ctx context.Context, call hostRequest) (hostReply, error) {
	call.Record = true
	call.Arguments = slices.Concat(call.Arguments, []string{"-verbosity:minimal"}, j.Servers.options(j.SDK))
	log := &buildLog{project: j.request.Project}
	reply, err := j.callHost(ctx, j.request, call, io.MultiWriter(j.Output, log))
	err = j.failure(ctx, VerbBuild, log, err)
	j.next.Diagnostics, j.next.Ended = mergeDiagnostics(j.next.Diagnostics, log.diagnostics), time.Now()
	return reply, err
}
