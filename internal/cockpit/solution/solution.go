// Package solution holds the open solution and its projects, and follows their files.
package solution

import (
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

// maxChoiceButtons is how many solutions fit on the alert line. The palette offers them all.
const maxChoiceButtons = 4

// Solution publishes the open solution, which is never nil.
type Solution struct {
	*host.Topic[*workspace.Solution]

	host   *host.Host
	state  host.Publisher[*workspace.Solution]
	path   string
	choice store.Record[string] // relative to the workspace

	mu      sync.Mutex
	watches host.WatchSet
	// projectsOptional is set while the workspace has something else to run.
	projectsOptional bool
}

// New reads the solution that path names, or else the one that the folder at path holds.
func New(h *host.Host, path string) *Solution {
	s := &Solution{host: h, path: store.Resolve(path)}
	s.Topic, s.choice = &s.state.Topic, store.Record[string]{Path: h.PersonalFile("solution.json"), Version: 1}
	s.Reload()
	return s
}

// SetProjectsOptional says whether the workspace is of use without a .NET project, as one with services is.
func (s *Solution) SetProjectsOptional(optional bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if optional != s.projectsOptional {
		s.projectsOptional = optional
		s.alert(s.Get())
	}
}

func (s *Solution) load() *workspace.Solution {
	chosen, err := s.choice.Load()
	s.host.Alerts.Report("solution-choice", err)
	if s.host.RootIsGone() {
		gone := store.Problem{File: s.host.Root, Message: "this folder has been deleted or moved. Open files keep their text: save them to write them again"}
		return &workspace.Solution{Root: s.host.Root, Dir: s.host.Root, Name: filepath.Base(s.host.Root), Problems: []store.Problem{gone}}
	}
	return workspace.Load(s.path, s.host.Abs(chosen))
}

// Reload reads the solution again. It is published only if it differs.
func (s *Solution) Reload() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if solution := s.load(); !reflect.DeepEqual(solution, s.Get()) {
		s.follow(solution)
		s.state.Set(solution)
	}
}

// Choose opens one of the folder's solutions, now and in later runs.
func (s *Solution) Choose(file string) error {
	file = s.host.Abs(file)
	if !slices.Contains(s.Get().Choices, file) {
		return host.Fail("solution_not_found", "%s is not one of this folder's solutions", s.host.Rel(file))
	}
	if err := s.choice.Save(s.host.Rel(file)); err != nil {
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
	s.watches.Replace(dirs, func(dir string) func() {
		return s.host.Watcher.Dir(dir, func(paths []string) {
			if slices.Contains(paths, dir) || slices.ContainsFunc(paths, workspace.Shapes) {
				s.Reload()
			}
		})
	})
	s.host.Problems.Replace(host.SolutionAlert, host.DiagnosticsOf(solution.Problems))
	s.alert(solution)
}

func (s *Solution) alert(solution *workspace.Solution) {
	alert := host.Alert{Key: host.SolutionAlert, Level: host.LevelCaution}
	switch {
	case solution.Undecided():
		alert.Level, alert.Text = host.LevelInfo, "This folder has several solutions, and all their projects are open. Choose one:"
		for _, file := range solution.Choices[:min(len(solution.Choices), maxChoiceButtons)] {
			alert.Choices = append(alert.Choices, host.Choice{Label: s.host.Rel(file), Run: func() error { return s.Choose(file) }})
		}
	case len(solution.Problems) > 0:
		alert = host.AlertFor(host.SolutionAlert, host.LevelCaution, &solution.Problems[0])
	case len(solution.Available()) == 0 && (!s.projectsOptional || len(solution.Projects) > 0):
		alert.Text = "There is no C#, F# or Visual Basic project here. Open a folder that has one, or create one with `dotnet new`."
	default:
		s.host.Alerts.Clear(host.SolutionAlert)
		return
	}
	s.host.Alerts.Raise(alert)
}
