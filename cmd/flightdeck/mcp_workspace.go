package main

import (
	"os"
	"path/filepath"
	"slices"

	"flightdeck/internal/store"
)

var (
	solutionEndings = []string{".sln", ".slnx"}
	projectEndings  = []string{".csproj", ".fsproj", ".vbproj"}
)

// chooseWorkspace picks the workspace of an agent that has named none. It takes the current folder if the client has no
// roots or if that folder lies in one, and otherwise the root that looks most like a .NET workspace. With search, the
// solution above the folder is taken instead.
func chooseWorkspace(roots []string, search bool) (string, error) {
	dir := store.Resolve(".")
	var usable []string
	for _, root := range roots {
		root = store.Resolve(root)
		if info, err := os.Stat(root); err == nil && info.IsDir() && refuseAsFallback(root) == nil {
			usable = append(usable, root)
		}
	}
	inside := slices.IndexFunc(usable, func(root string) bool { return store.Within(root, dir) })
	switch {
	case inside >= 0 && (search || holds(dir, solutionEndings)):
	case inside >= 0:
		dir = usable[inside]
	case len(usable) > 0:
		dir = usable[0]
		for _, endings := range [][]string{projectEndings, solutionEndings} {
			if i := slices.IndexFunc(usable, func(root string) bool { return holds(root, endings) }); i >= 0 {
				dir = usable[i]
			}
		}
	}
	if search {
		dir = enclosingWorkspace(dir)
	}
	return dir, refuseAsFallback(dir)
}

// enclosingWorkspace searches from a folder up to the top of its repository, and never as far as the home folder. It
// returns the nearest folder that has a solution, or else the nearest that has a project, or else the top of the repository.
func enclosingWorkspace(start string) string {
	repository := []string{".git"}
	for _, wanted := range [][]string{solutionEndings, projectEndings, repository} {
		for dir := start; refuseAsFallback(dir) == nil; dir = filepath.Dir(dir) {
			if holds(dir, wanted) {
				return dir
			}
			if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
				break
			}
		}
	}
	return start
}

// holds reports whether the name of something in a folder has one of these endings.
func holds(dir string, endings []string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return slices.Contains(endings, filepath.Ext(entry.Name())) })
}
