package dotnet

import (
	"maps"
	"path/filepath"
	"slices"
)

// Inputs are the user's own files that the last good build of a project depended on.
type Inputs struct {
	// Files includes those that the build would use if they existed.
	Files map[string]bool

	listings  map[string]bool
	wildcards []wildcard
}

// Inputs gives the files that the last good build of a project depended on, as MSBuild reported them. It runs nothing.
func (b Builder) Inputs(request Request) Inputs {
	in := Inputs{Files: map[string]bool{}, listings: map[string]bool{}}
	for _, step := range b.steps(request) {
		built := load[receipt](b.receiptFile(step))
		d := &built.Definition
		add := func(path string, state stamp) {
			// MSBuild looks for a missing file in every folder up to the root of the disk. Those folders are too busy to
			// watch, so a missing file counts only inside the workspace.
			if !d.madeByBuild(path) && state != folderStamp && (state.exists() || within(path, []string{b.Root})) {
				in.Files[path] = true
			}
		}
		for path, state := range d.Files {
			add(path, state)
		}
		for path := range d.Probes {
			add(path, stampOf(path))
		}
		for _, project := range built.Projects {
			for path, file := range project.Files {
				if file.Read && !file.Written {
					add(path, file.Stamp)
				}
			}
		}
		for listing := range d.Listings {
			if !d.madeByBuild(listing.Dir) {
				in.listings[listing.Dir] = true
			}
		}
		in.wildcards = append(in.wildcards, d.Wildcards...)
	}
	return in
}

// Folders lists the folders in which an input can change or appear.
func (in Inputs) Folders() []string {
	folders := map[string]bool{}
	maps.Copy(folders, in.listings)
	for file := range in.Files {
		folders[filepath.Dir(file)] = true
	}
	return slices.Sorted(maps.Keys(folders))
}

// WouldTake reports whether a wildcard of the build matches a file.
func (in Inputs) WouldTake(file string) bool {
	return in.listings[filepath.Dir(file)] && slices.ContainsFunc(in.wildcards, func(w wildcard) bool { return w.takes(file) })
}
