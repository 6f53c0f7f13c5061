package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/git/baseline"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

// Compare compares the workspace, unsaved buffers included, with a git revision. The empty revision is HEAD. It does
// not change the page.
func (c *Changes) Compare(ctx context.Context, revision string) (*Review, error) {
	return c.compare(ctx, revision, true)
}

// compare leaves out the callers unless they are wanted, since finding them takes a search of the solution.
func (c *Changes) compare(ctx context.Context, revision string, callers bool) (*Review, error) {
	if err := c.host.Trust.Require(); err != nil {
		return nil, err
	}
	revision = cmp.Or(revision, baseline.Head)
	sources, err := c.readSources(ctx, revision)
	if err != nil {
		return nil, err
	}
	var found roslyn.Changes
	if files := sources.compiled(); len(files) > 0 {
		if found, err = c.analysis.Changes(roslyn.Fresh(ctx), files, callers); err != nil {
			return nil, err
		}
	}
	r := &Review{
		Base: revision, Commit: sources.base.Commit, Members: []Member{}, Dependencies: []roslyn.ChangedDependency{},
		Files: c.filesOf(sources, found), sources: sources, types: found.Types,
	}
	for _, member := range found.Members {
		r.Members = append(r.Members, memberOf(member))
	}
	for _, dependency := range found.Dependencies {
		if dependency.Change == Added {
			r.added = append(r.added, dependency)
		}
		dependency.FromID, dependency.ToID = "", ""
		r.Dependencies = append(r.Dependencies, dependency)
	}
	return c.withTests(r), nil
}

// filesOf lists the changes outside members. Of the files that Roslyn does not know, it takes those in the workspace.
func (c *Changes) filesOf(s sources, found roslyn.Changes) []File {
	files := []File{}
	add := func(file *source, change, note string) {
		name := c.host.Rel(file.Path)
		id := text.Digest(fmt.Append(nil, name, file.Object, file.stamp))
		files = append(files, File{File: name, Change: change, Note: note, ID: id[:min(len(id), idLength)]})
	}
	for _, changed := range found.Files {
		if file := s.files[c.host.Abs(changed.File)]; changed.Cosmetic {
			add(file, Cosmetic, changed.Note)
		} else {
			add(file, file.change(), changed.Note)
		}
	}
	for path, file := range s.files {
		switch {
		case !store.Within(c.host.Root, path):
		case file.Special || !language.CanAnalyse(path):
			add(file, file.change(), "")
		case slices.Contains(found.Unknown, c.host.Rel(path)):
			add(file, file.change(), "in no project")
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.File, b.File) })
	return files
}
