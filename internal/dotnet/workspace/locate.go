package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/store"
)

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

// openFolder opens the solution at the top of the folder, or the chosen one, with the file-based apps beside it.
func (l *loader) openFolder(chosen string) {
	solutions := distinct(search(l.Root, topOnly).solutions)
	if len(solutions) == 0 {
		l.openBare(search(l.Root, wholeFolder), chosen)
		return
	}
	found := search(l.Root, besideSolution)
	if len(found.solutions) > 1 {
		l.Choices = found.solutions
	}
	switch {
	case slices.Contains(found.solutions, chosen):
		l.Dir = filepath.Dir(chosen)
		l.open(chosen)
	case len(solutions) == 1:
		l.open(solutions[0])
	default:
		l.openAll(solutions)
	}
	l.addApps(found.loose, false)
}

// openApp opens the folder of a file-based app, with that app as the one to start. A folder that has no solution or
// project at its top is not searched further, because a script may lie anywhere, even in the home folder.
func (l *loader) openApp(file, chosen string) {
	top := search(l.Root, topOnly)
	if len(top.solutions)+len(top.projects) > 0 {
		l.openFolder(chosen)
	} else {
		l.addApps(top.loose, true)
	}
	l.addApps([]string{file}, true)
	l.App = file
}

// distinct leaves out the files that only repeat another solution: a filter, and a .sln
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
	l.complain(solutions[0], 0,
		"there are several solutions here (%s); the projects of all are open until you choose one, as with -w %s",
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
		l.addApps(found.loose, false)
		return
	}
	for _, file := range found.projects {
		l.add(entry{path: file, source: file})
	}
	l.addReferenced(0)
	// Among projects, a loose file with an entry point is more often a sample or a linked file than an app.
	l.addApps(found.loose, len(found.projects) == 0)
	if found.cut {
		l.complain(l.Root, 0, "only the first %d folders were searched for projects; open a solution or a smaller folder",
			wholeFolder.folders)
	}
}

// standsFor reports whether a solution in a subfolder is the repository's main solution. It is if the launch profiles lie
// beside it, or if it lists every project.
func (l *loader) standsFor(solution string, projects []string) bool {
	for _, dir := range []string{l.Root, filepath.Dir(solution)} {
		if exists(filepath.Join(dir, store.SharedFolder, ProfilesFile)) ||
			exists(filepath.Join(dir, store.SharedFolder, StartupFile)) {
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
