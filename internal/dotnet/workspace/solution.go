// Package workspace finds a folder's solution and reads its projects. It starts
// no process, so it is quick, and safe in a folder that is not trusted.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// Solution is the projects of a workspace. Its paths are absolute.
type Solution struct {
	Root string // the workspace's folder
	Dir  string // the solution's folder: Root, or one inside it
	File string // a solution, filter or project file; "" for a bare folder
	Name string
	// App is the file-based app by whose path the workspace was opened, or "".
	App string
	// Choices are the solutions among which the person may choose, if there are several, with those in subfolders last.
	// If several lie in the top folder, File is "" and the projects of all of them are open until one is chosen.
	Choices  []string
	Projects []Project // in the solution's order, and then the file-based apps
	Folders  []Folder
	Starts   []Start
	Problems []store.Problem
	// Sources are the files that it was read from, whether they exist or not.
	Sources []string

	sound bool
}

// Folder is a solution folder that holds loose files.
type Folder struct {
	Path  string // such as "Docs/Guides"
	Files []string
}

// listing is what a solution file says.
type listing struct {
	entries []entry
	folders []Folder
}

// entry is a project as a solution file names it.
type entry struct {
	name, path, folder string
	source             string
	line               int
	buildDependencies  []string // project files
}

// loader holds the state of one Load.
type loader struct {
	*Solution
	reader    msbuild.Reader
	seen      map[string]bool // the projects so far, with symlinks resolved
	respelled bool            // some project's path has the wrong letter case
}

// Load reads the workspace at path: a folder, solution, project or file-based app. If chosen is among the folder's
// solutions, that one is opened. Faults become Problems.
func Load(path, chosen string) *Solution {
	l := &loader{Solution: &Solution{}, seen: map[string]bool{}}
	l.Root, _ = Locate(path)
	l.Dir, l.Name = l.Root, filepath.Base(l.Root)
	switch file := named(path); {
	case file != "":
		l.open(file)
		if isSolution(file) {
			l.addApps(search(l.Root, besideSolution).loose, false)
		}
	case IsFileApp(path) && isApp(path, len(nearestProjects(msbuild.Ancestors(l.Root))) == 0):
		l.openApp(store.Resolve(path), chosen)
	default:
		l.openFolder(chosen)
	}
	return l.Solution
}

func (l *loader) open(file string) {
	l.File, l.Name = file, stem(file)
	if IsProject(file) {
		l.add(entry{path: file, source: file})
		l.addReferenced(0)
		return
	}
	l.reader.SolutionDir = l.Dir
	listed := l.read(file)
	l.Folders = listed.folders
	for _, entry := range listed.entries {
		l.add(entry)
	}
	l.readStarts(strings.TrimSuffix(file, filepath.Ext(file)))
	l.sound = len(l.Problems) == 0 && !l.respelled && len(l.Available()) == len(l.Projects)
}

// read reads a solution or filter. After a fault it gives what could be read.
func (l *loader) read(file string) listing {
	l.Sources = append(l.Sources, file)
	text, err := store.ReadText(file)
	var listed listing
	switch {
	case err != nil:
	case extension(file) == ".slnf":
		listed, err = l.parseFilter(file, text)
	case extension(file) == ".slnx":
		listed, err = parseSlnx(file, text)
	default:
		listed, err = parseSln(file, text)
	}
	l.report(file, err)
	return listed
}

func (l *loader) report(file string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("does not exist")
	}
	if err != nil {
		l.Problems = append(l.Problems, *store.AsProblem(file, err))
	}
}

func (l *loader) complain(file string, line int, format string, args ...any) {
	l.Problems = append(l.Problems, store.Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...)})
}

// Available lists the projects that are present, readable and of a supported kind.
func (s *Solution) Available() []Project {
	return slices.DeleteFunc(slices.Clone(s.Projects), func(p Project) bool { return p.Unavailable != "" })
}

// ProjectOf finds the project whose folder most closely holds path. A file-based app holds only its own file.
func (s *Solution) ProjectOf(path string) (project Project, found bool) {
	for _, candidate := range s.Available() {
		if candidate.File == path {
			return candidate, true
		}
		holds := !candidate.FileBased() && store.Within(candidate.Dir(), path)
		if holds && (!found || len(candidate.Dir()) > len(project.Dir())) {
			project, found = candidate, true
		}
	}
	return project, found
}

// Sound reports whether MSBuild would find and support every project as the
// solution file names it.
func (s *Solution) Sound() bool { return s.sound }

// Undecided reports whether there are several solutions and none is chosen.
func (s *Solution) Undecided() bool { return s.File == "" && len(s.Choices) > 1 }

// SolutionDir is the value of $(SolutionDir), or "" where no solution file is open.
func (s *Solution) SolutionDir() string {
	if isSolution(s.File) {
		return s.Dir
	}
	return ""
}

func extension(file string) string { return strings.ToLower(filepath.Ext(file)) }

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

func isSolution(file string) bool {
	return slices.Contains([]string{".sln", ".slnx", ".slnf"}, extension(file))
}

// IsProject reports whether a file's name is that of a C#, F# or Visual Basic project.
func IsProject(file string) bool {
	return slices.Contains([]string{".csproj", ".fsproj", ".vbproj"}, extension(file))
}

// Shapes reports whether a file of this name can change what Load gives.
func Shapes(file string) bool {
	return isSolution(file) || IsProject(file) || slices.Contains([]string{".props", ".targets", ".slnlaunch"}, extension(file))
}

// ShapedBy reports whether a change to this file can change what Load gives for this workspace. That is so for the files
// that Shapes accepts, and for those that can be a file-based app or mark a file as one.
func (s *Solution) ShapedBy(file string) bool {
	if IsFileApp(file) {
		owner, owned := s.ProjectOf(file)
		return !owned || owner.FileBased() || owner.Dir() == s.Root
	}
	return Shapes(file) || strings.HasSuffix(file, ".run.json")
}
