package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/store"
)

// maxFolders bounds the search of a bare folder, which may be a whole home folder.
const maxFolders = 20_000

// Locate gives the folder of the workspace that path names, with symlinks
// resolved. For a filter that is the folder of its solution.
func Locate(path string) (string, error) {
	path = store.Resolve(path)
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return path, err
	}
	if extension(path) == ".slnf" {
		if dir := filteredDir(path); dir != "" {
			return store.Resolve(dir), nil
		}
	}
	return filepath.Dir(path), nil
}

// named gives the solution or project that path names, or "" if it names a
// folder or some other file in one.
func named(path string) string {
	path = store.Resolve(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return ""
	}
	if isSolution(path) || IsProject(path) {
		return path
	}
	if extension(path) == ".slnlaunch" {
		for _, suffix := range []string{".slnx", ".sln"} {
			if file := strings.TrimSuffix(path, filepath.Ext(path)) + suffix; exists(file) {
				return file
			}
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (l *loader) openFolder(chosen string) {
	top := search(l.Root, 1)
	solutions := distinct(top.solutions)
	if len(top.solutions) > 1 {
		l.Choices = top.solutions
	}
	switch {
	case slices.Contains(top.solutions, chosen):
		l.open(chosen)
	case len(solutions) == 1:
		l.open(solutions[0])
	case len(solutions) > 1:
		l.openAll(solutions)
	default:
		l.openBare(search(l.Root, maxFolders), chosen)
	}
}

// distinct leaves out what only repeats another solution: a filter, and a .sln
// that was migrated to the .slnx beside it.
func distinct(solutions []string) []string {
	whole := slices.DeleteFunc(slices.Clone(solutions), func(file string) bool {
		return extension(file) == ".slnf" || slices.Contains(solutions, file+"x")
	})
	if len(whole) == 0 {
		return solutions
	}
	return whole
}

func (l *loader) openAll(solutions []string) {
	var names []string
	for _, file := range solutions {
		names = append(names, filepath.Base(file))
	}
	l.complain(solutions[0], 0, "there are several solutions here (%s); the projects of all are open until you choose one, as with -w %s",
		strings.Join(names, ", "), names[0])
	for _, file := range solutions {
		for _, entry := range l.read(file).entries {
			l.add(entry)
		}
	}
}

// openBare opens a folder that has no solution at its top.
func (l *loader) openBare(found findings, chosen string) {
	solutions := distinct(found.solutions)
	if len(solutions) == 1 && l.standsFor(solutions[0], found.projects) {
		chosen = solutions[0]
	} else {
		l.Choices = found.solutions
	}
	if slices.Contains(found.solutions, chosen) {
		l.Dir = filepath.Dir(chosen)
		l.open(chosen)
		return
	}
	for _, file := range found.projects {
		l.add(entry{path: file, source: file})
	}
	l.addReferenced()
	if found.cut {
		l.complain(l.Root, 0, "only the first %d folders were searched for projects; open a solution or a smaller folder", maxFolders)
	}
}

// standsFor reports whether a solution in a subfolder is the repository's own:
// its profiles lie beside it, or it lists every project.
func (l *loader) standsFor(solution string, projects []string) bool {
	for _, dir := range []string{l.Root, filepath.Dir(solution)} {
		if exists(filepath.Join(dir, store.SharedFolder, ProfilesFile)) || exists(filepath.Join(dir, store.SharedFolder, StartupFile)) {
			return dir != l.Root
		}
	}
	listed := map[string]bool{}
	for _, entry := range (&loader{Solution: &Solution{}}).read(solution).entries {
		listed[strings.ToLower(entry.path)] = true
	}
	return !slices.ContainsFunc(projects, func(file string) bool { return !listed[strings.ToLower(file)] })
}

// The files in store.SharedFolder that say what to launch.
const (
	ProfilesFile = "launch-profiles.toml"
	StartupFile  = "startup-project.json"
)

type findings struct {
	solutions, projects []string
	cut                 bool
}

// search looks through at most limit folders, nearest first. Symlinked folders
// come last, so that a project is found by its own path if it has one here.
func search(root string, limit int) findings {
	var found findings
	folders, links := []string{root}, []string(nil)
	visited := map[string]bool{}
	for ; len(folders)+len(links) > 0 && limit > 0; limit-- {
		if len(folders) == 0 {
			folders, links = links, nil
		}
		dir := folders[0]
		folders = folders[1:]
		resolved := store.Resolve(dir)
		if visited[resolved] || (dir != root && store.Within(resolved, root)) {
			continue
		}
		visited[resolved] = true
		entries, _ := os.ReadDir(dir)
		for _, item := range entries {
			switch path := filepath.Join(dir, item.Name()); {
			case Ignored(item.Name()):
			case item.IsDir():
				folders = append(folders, path)
			case isSolution(path):
				found.solutions = append(found.solutions, path)
			case IsProject(path):
				found.projects = append(found.projects, path)
			case item.Type()&fs.ModeSymlink != 0:
				links = append(links, path)
			}
		}
	}
	found.cut = len(folders) > 0
	return found
}

// Ignored reports whether a file or folder of this name is hidden, or holds only
// what tools put there.
func Ignored(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"bin", "obj", "node_modules"}, strings.ToLower(name))
}
