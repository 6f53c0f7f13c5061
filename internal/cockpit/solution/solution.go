// Package solution holds the open solution and its projects, and follows their files.
package solution

import (
	"context"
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
	// chosen says that the person has picked one of the folder's solutions.
	chosen bool
}

// New reads the solution that path names, or else the one that the folder at path holds.
func New(h *host.Host, path string) *Solution {
	s := &Solution{host: h, path: store.Resolve(path)}
	s.Topic, s.choice = &s.state.Topic, choiceIn(h.Root)
	s.Reload()
	host.Declare(h.Commands, host.Command[string]{
		ID: "file.chooseSolution", Title: "File: Choose Solution", Access: host.Changes,
		Run: func(_ context.Context, _ host.Call, file string) (host.Result, error) {
			return host.Result{}, s.Choose(file)
		},
	})
	return s
}

func choiceIn(root string) store.Record[string] {
	return store.Record[string]{Path: filepath.Join(store.PersonalDir(root), "solution.json"), Version: 1}
}

// ChosenIn gives the solution that the person has chosen in a workspace's folder, or "".
func ChosenIn(root string) string {
	chosen, _ := choiceIn(root).Load() // a damaged record is reported when the workspace opens
	if chosen == "" {
		return ""
	}
	return filepath.Join(root, chosen)
}

// SetProjectsOptional says whether the workspace is useful without a .NET project, as it is if it has services.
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
	s.chosen = chosen != ""
	if s.host.RootIsGone() {
		gone := store.Problem{
			File: s.host.Root, Message: "this folder has been deleted or moved. Open files keep their text: " +
				"save them to write them again",
		}
		return &workspace.Solution{
			Root: s.host.Root, Dir: s.host.Root, Name: filepath.Base(s.host.Root), Problems: []store.Problem{gone},
		}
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
			if slices.Contains(paths, dir) || slices.ContainsFunc(paths, s.shapes) {
				s.Reload()
			}
		})
	})
	s.host.Problems.Replace(host.SolutionAlert, host.DiagnosticsOf(solution.Problems))
	s.alert(solution)
}

// shapes reports whether a change to a file calls for reading the solution again.
func (s *Solution) shapes(file string) bool {
	solution := s.Get()
	return solution == nil || solution.ShapedBy(file)
}

func (s *Solution) alert(solution *workspace.Solution) {
	alert := host.Alert{Key: host.SolutionAlert, Level: host.LevelCaution}
	switch {
	case solution.Undecided():
		alert.Level, alert.Text = host.LevelInfo, "This folder has several solutions, and all their projects are open. Choose one:"
		alert.Choices = s.offers(solution)
	case len(solution.Problems) > 0:
		alert = host.AlertFor(host.SolutionAlert, host.LevelCaution, &solution.Problems[0])
	case len(solution.Choices) > 1 && !s.chosen && !slices.ContainsFunc(solution.Projects, isProgram):
		alert.Level, alert.Choices = host.LevelInfo, s.offers(solution)
		alert.Text = solution.Name + " has no program to run. You can open another solution of this folder:"
	case len(solution.Available()) == 0 && (!s.projectsOptional || len(solution.Projects) > 0):
		alert.Text = "There is no C#, F# or Visual Basic project here. Open a folder that has one, or run Project: New Solution."
	default:
		s.host.Alerts.Clear(host.SolutionAlert)
		return
	}
	s.host.Alerts.Raise(alert)
}

// offers are buttons for the first few solutions that are not open.
func (s *Solution) offers(solution *workspace.Solution) (choices []host.Choice) {
	for _, file := range solution.Choices {
		if file != solution.File && len(choices) < maxChoiceButtons {
			choices = append(choices, host.Choice{Label: s.host.Rel(file), Run: func() error { return s.Choose(file) }})
		}
	}
	return choices
}

func isProgram(project workspace.Project) bool {
	return project.Runnable && project.Kind != workspace.KindTest && !project.FileBased()
}
