package cockpit

import (
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

const (
	solutionKey = "solution"
	// maxChoiceButtons is how many solutions fit on the alert line; the palette offers them all.
	maxChoiceButtons = 4
)

// Locate gives the folder of the workspace that path names.
func Locate(path string) (string, error) { return workspace.Locate(path) }

// Solution is the open solution and its projects, never nil. It follows the
// solution and project files.
type Solution struct {
	Topic[*workspace.Solution]
	Explorer *Explorer

	c      *Cockpit
	path   string
	choice store.Record[string] // relative to the workspace

	mu      sync.Mutex
	watches watchSet
}

func newSolution(c *Cockpit) *Solution {
	s := &Solution{c: c, path: store.Resolve(c.Options.Path), choice: store.Record[string]{Path: c.personalFile("solution.json"), Version: 1}}
	s.Explorer = newExplorer(c)
	s.Set(s.load())
	return s
}

func (s *Solution) start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.follow(s.Get())
}

func (s *Solution) load() *workspace.Solution {
	chosen, err := s.choice.Load()
	s.c.Alerts.Report("solution-choice", err)
	if s.c.rootIsGone() {
		gone := store.Problem{File: s.c.Root, Message: "this folder has been deleted or moved. Open files keep their text: save them to write them again"}
		return &workspace.Solution{Root: s.c.Root, Dir: s.c.Root, Name: filepath.Base(s.c.Root), Problems: []store.Problem{gone}}
	}
	return workspace.Load(s.path, s.c.Abs(chosen))
}

// Reload reads the solution again. It is published only if it differs.
func (s *Solution) Reload() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if solution := s.load(); !reflect.DeepEqual(solution, s.Get()) {
		s.follow(solution)
		s.Set(solution)
	}
}

// Choose opens one of the folder's solutions, now and in later runs.
func (s *Solution) Choose(file string) error {
	if file = s.c.Abs(file); !slices.Contains(s.Get().Choices, file) {
		return Fail("solution_not_found", "%s is not one of this folder's solutions", s.c.Rel(file))
	}
	if err := s.choice.Save(s.c.Rel(file)); err != nil {
		return err
	}
	s.Reload()
	return nil
}

// follow watches the folders that a solution was read from, and shows its faults.
func (s *Solution) follow(solution *workspace.Solution) {
	dirs := []string{solution.Root}
	for _, file := range solution.Sources {
		dirs = append(dirs, filepath.Dir(file))
	}
	s.watches.replace(dirs, func(dir string) func() {
		return s.c.watcher.Dir(dir, func(paths []string) {
			if slices.Contains(paths, dir) || slices.ContainsFunc(paths, workspace.Shapes) {
				s.Reload()
			}
		})
	})
	s.c.Problems.Replace(solutionKey, diagnosticsOf(solution.Problems))
	s.alert(solution)
}

func (s *Solution) alert(solution *workspace.Solution) {
	alert := Alert{Key: solutionKey, Level: LevelCaution}
	switch {
	case solution.Undecided():
		alert.Level, alert.Text = LevelInfo, "This folder has several solutions, and all their projects are open. Choose one:"
		for _, file := range solution.Choices[:min(len(solution.Choices), maxChoiceButtons)] {
			alert.Choices = append(alert.Choices, Choice{Label: s.c.Rel(file), Run: func() error { return s.Choose(file) }})
		}
	case len(solution.Problems) > 0:
		alert = alertFor(solutionKey, LevelCaution, &solution.Problems[0])
	case len(solution.Available()) == 0:
		alert.Text = "There is no C#, F# or Visual Basic project here. Open a folder that has one, or create one with `dotnet new`."
	default:
		s.c.Alerts.Clear(solutionKey)
		return
	}
	s.c.Alerts.Raise(alert)
}

// diagnosticsOf lists faults in configuration files as entries of the Problems panel.
func diagnosticsOf(problems []store.Problem) []Diagnostic {
	var diagnostics []Diagnostic
	for _, problem := range problems {
		diagnostics = append(diagnostics, Diagnostic{Severity: SeverityWarning, Message: problem.Message, File: problem.File, Line: problem.Line})
	}
	return diagnostics
}

// watchSet holds a watch for each of a changing set of paths.
type watchSet map[string]func()

// replace starts watches for the paths that are new, and ends those of the paths that are gone.
func (w *watchSet) replace(paths []string, watch func(path string) (cancel func())) {
	next := watchSet{}
	for _, path := range paths {
		if next[path] == nil {
			if next[path] = (*w)[path]; next[path] == nil {
				next[path] = watch(path)
			}
		}
	}
	for path, cancel := range *w {
		if next[path] == nil {
			cancel()
		}
	}
	*w = next
}
