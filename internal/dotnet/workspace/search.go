package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/store"
)

// searchLimits bound a search, which runs before every launch.
type searchLimits struct {
	folders int
	// skipProjects keeps the search out of the subfolders of projects.
	skipProjects bool
}

var (
	// topOnly reads one folder.
	topOnly = searchLimits{folders: 1}
	// wholeFolder is for a folder with no solution at its top, which may be a whole home folder.
	wholeFolder = searchLimits{folders: 20_000}
	// besideSolution limits the search for other solutions and file-based apps, in a folder whose projects are already known.
	besideSolution = searchLimits{folders: 1_000, skipProjects: true}
)

// maxLooseFiles is how many C# files are read to see whether they are file-based apps.
const maxLooseFiles = 300

// findings are the files that a search found, nearest first.
type findings struct {
	solutions, projects []string
	// loose are the C# files that lie in no project's folder. A project in the top folder does not count, because a
	// repository's scripts have nowhere else to be.
	loose []string
	// cut says that the search stopped at its limit.
	cut bool
}

// pendingFolder is a folder that a search has yet to read.
type pendingFolder struct {
	path      string
	inProject bool
}

// search looks through folders, nearest first. Symlinked folders come last, so that a project is found by its own
// path if it has one here.
func search(root string, limits searchLimits) findings {
	var found findings
	folders, links := []pendingFolder{{path: root}}, []pendingFolder(nil)
	visited := map[string]bool{}
	for left := limits.folders; len(folders)+len(links) > 0 && left > 0; left-- {
		if len(folders) == 0 {
			folders, links = links, nil
		}
		dir := folders[0]
		folders = folders[1:]
		resolved := store.Resolve(dir.path)
		if visited[resolved] || (dir.path != root && store.Within(resolved, root)) {
			continue
		}
		visited[resolved] = true
		entries, _ := os.ReadDir(dir.path)
		hasProject := slices.ContainsFunc(entries, func(item fs.DirEntry) bool { return IsProject(item.Name()) })
		inProject := dir.inProject || hasProject && dir.path != root
		descend := !inProject || !limits.skipProjects
		for _, item := range entries {
			switch path := filepath.Join(dir.path, item.Name()); {
			case Ignored(item.Name()):
			case item.IsDir():
				if descend {
					folders = append(folders, pendingFolder{path, inProject})
				}
			case isSolution(path):
				found.solutions = append(found.solutions, path)
			case IsProject(path):
				found.projects = append(found.projects, path)
			case IsFileApp(path):
				if !inProject && len(found.loose) < maxLooseFiles {
					found.loose = append(found.loose, path)
				}
			case item.Type()&fs.ModeSymlink != 0 && descend:
				links = append(links, pendingFolder{path, inProject})
			}
		}
	}
	found.cut = len(folders) > 0
	return found
}

// Ignored reports whether a file or folder of this name is hidden, or holds only what tools put there.
func Ignored(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"bin", "obj", "node_modules"}, strings.ToLower(name))
}
