package dotnet

import (
	"context"
	"maps"
	"slices"
	"time"
)

// minSharedRestore is the number of projects from which one restore of their solution is quicker than one for each.
const minSharedRestore = 3

// batch is what the builds of several projects share.
type batch struct {
	// restored, if set, is when a restore of the whole solution began, and warnings are what it has reported.
	restored time.Time
	warnings []Diagnostic
	// built holds the projects that an earlier build of the batch has brought up to date, by file.
	built map[string]projectReceipt
}

// BuildEach builds several projects one after the other, and calls done after each. They share the restore of their
// solution, if that is named, and the builds of the libraries that they have in common.
func (b Builder) BuildEach(ctx context.Context, solution string, requests []Request, done func(int, Outcome, error)) {
	b.batch = &batch{built: map[string]projectReceipt{}}
	if solution != "" && b.countRestores(requests) >= minSharedRestore {
		started := time.Now()
		warnings, err := b.Do(ctx, VerbRestore, Request{Project: solution, Configuration: requests[0].Configuration})
		if err == nil { // otherwise each project's own restore tells whether the fault concerns it
			b.batch.restored, b.batch.warnings = started, warnings
		}
	}
	for i, request := range requests {
		outcome, err := b.Build(ctx, request)
		done(i, outcome, err)
	}
}

func (b Builder) countRestores(requests []Request) (count int) {
	if len(requests) < minSharedRestore {
		return 0
	}
	for _, request := range requests {
		last := load[receipt](b.receiptFile(request))
		if redefined := last.redefinition(b); redefined.reason != "" && !redefined.sourcesOnly {
			count++
		}
	}
	return count
}

// note remembers the projects of a build that has succeeded.
func (b *batch) note(built receipt) {
	if b == nil || built.SavedLate {
		return
	}
	for _, project := range built.Projects {
		b.built[project.Facts.File] = project
	}
}

// adopt takes over the record of a library that an earlier build of the batch has just built in the same way. It does
// so only where the other projects need nothing from that library but copies of its files.
func (b *batch) adopt(project *projectReceipt) bool {
	if b == nil {
		return false
	}
	peer, known := b.built[project.Facts.File]
	old := project.Facts
	if !known || peer.doubt() != "" || peer.Facts.Entangled || peer.Facts.Shape != old.Shape || peer.Facts.Assembly != old.Assembly ||
		!maps.Equal(withoutCompiler(peer.Facts.Properties), withoutCompiler(old.Properties)) || len(peer.changedFiles()) > 0 {
		return false
	}
	unaccounted := func(path string) bool { _, used := peer.Files[path]; return !used }
	if slices.ContainsFunc(project.changedFiles(), unaccounted) {
		return false
	}
	files := maps.Clone(project.Files)
	maps.Copy(files, peer.Files)
	*project = projectReceipt{peer.Facts, files}
	return true
}

// withoutCompiler leaves out the name of the compiler's pipe, which differs in each Flightdeck.
func withoutCompiler(properties map[string]string) map[string]string {
	rest := maps.Clone(properties)
	delete(rest, "SharedCompilationId")
	return rest
}
