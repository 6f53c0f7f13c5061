package dotnet

import (
	"io/fs"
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
	// stamps and definitions say how the files and folders were when the build read them.
	stamps      stamps
	definitions []*definition
}

// Inputs gives the files that the last good build of a project depended on, as MSBuild reported them. It runs nothing.
func (b Builder) Inputs(request Request) Inputs {
	in := Inputs{Files: map[string]bool{}, listings: map[string]bool{}, stamps: stamps{}}
	for _, step := range b.steps(request) {
		built := load[receipt](b.receiptFile(step))
		d := &built.Definition
		add := func(path string, state stamp) {
			// MSBuild looks for a missing file in every folder up to the root of the disk. Those folders are too busy to
			// watch, so a missing file counts only inside the workspace.
			if !d.madeByBuild(path) && state != folderStamp && (state.exists() || within(path, []string{b.Root})) {
				in.Files[path], in.stamps[path] = true, state
			}
		}
		for path := range d.Probes {
			add(path, stampOf(path))
		}
		for path, state := range d.Files {
			add(path, state)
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
		in.definitions = append(in.definitions, d)
	}
	return in
}

// Add makes a file count as an input, as it is now.
func (in Inputs) Add(file string) { in.Files[file], in.stamps[file] = true, stampOf(file) }

// Changed reports whether an input on disk is no longer as the build read it, or a file has come that the build would
// take in.
func (in Inputs) Changed() bool {
	if in.stamps.stale() != "" {
		return true
	}
	for _, d := range in.definitions {
		for listing, old := range d.Listings {
			if !in.listings[listing.Dir] {
				continue
			}
			if slices.ContainsFunc(inOnlyOne(old, d.list(listing)), func(name string) bool {
				return in.holdsInput(filepath.Join(listing.Dir, name))
			}) {
				return true
			}
		}
	}
	return false
}

// holdsInput reports whether a wildcard of the build matches a new file, or any file under a new folder.
func (in Inputs) holdsInput(path string) (found bool) {
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.ContainsFunc(in.wildcards, func(w wildcard) bool { return w.takes(file) }) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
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
