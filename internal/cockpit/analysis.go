package cockpit

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/manager/roslyn"
)

const (
	analysisKey = "analysis"
	// keyHeadStart lets a keystroke reach the screen before Roslyn is woken for it, and competes for a core.
	keyHeadStart = 4 * time.Millisecond
)

// Analysis answers questions about the code, through the methods of its client.
// The first question starts the Roslyn server, and each sees the open buffers as
// they are then. Files in answers are as Rel gives them.
type Analysis struct {
	*roslyn.Client
	// Status is Loading also while nothing has asked for the server.
	Status Topic[roslyn.Status]
	// Compiled counts the background compilations that have ended.
	Compiled Topic[int]

	c     *Cockpit
	typed atomic.Pointer[time.Time] // the last keystroke in a window

	mu     sync.Mutex
	loaded []string // the projects that the server was given
}

func newAnalysis(c *Cockpit) *Analysis {
	a := &Analysis{c: c}
	a.Status.Set(roslyn.Status{State: roslyn.Loading})
	a.Client = roslyn.New(roslyn.Options{
		Root:       c.Root,
		Cache:      filepath.Join(store.WorkspaceCacheDir(c.Root), "roslyn"),
		Permit:     c.Trust.Require,
		Projects:   a.projects,
		Buffers:    a.buffersAfterKey,
		OnStatus:   a.report,
		OnCompiled: func() { a.Compiled.Update(func(n int) int { return n + 1 }) },
	})
	return a
}

func (a *Analysis) start() {
	a.c.onClose(a.Close)
	a.c.Solution.Subscribe(a.solutionChanged)
	a.c.Go(newProblemFeed(a).run)
	if a.c.Options.GUI {
		a.c.Documents.Changed.Subscribe(func(change Change) {
			if change.Typed {
				a.typed.Store(new(time.Now()))
			}
		})
		a.c.Go(func(ctx context.Context) error {
			if err := a.c.Trust.await(ctx); err != nil {
				return err
			}
			return a.Start()
		})
	}
}

func (a *Analysis) projects(context.Context) ([]string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.loaded = projectFilesOf(a.c.Solution.Get()); len(a.loaded) == 0 {
		return nil, errNoProject
	}
	return a.loaded, nil
}

var errNoProject = Fail("no_project", "there is no project to analyse here: open a folder that has one, or create one with `dotnet new`")

// projectFilesOf includes a C# project whose file does not parse: its code is still worth a map.
func projectFilesOf(solution *workspace.Solution) []string {
	var files []string
	for _, project := range solution.Projects {
		if info, err := os.Stat(project.File); project.Unavailable == "" || err == nil && info.Mode().IsRegular() && hasExtension(project.File, ".csproj") {
			files = append(files, project.File)
		}
	}
	slices.Sort(files)
	return files
}

// solutionChanged follows the list of projects. The server follows what is in them itself.
func (a *Analysis) solutionChanged(solution *workspace.Solution) {
	a.mu.Lock()
	changed := !slices.Equal(a.loaded, projectFilesOf(solution))
	a.mu.Unlock()
	if changed {
		a.Restart()
	}
}

func (a *Analysis) buffersAfterKey() []roslyn.Buffer {
	if typed := a.typed.Load(); typed != nil {
		time.Sleep(keyHeadStart - time.Since(*typed))
	}
	return a.buffers()
}

func (a *Analysis) buffers() []roslyn.Buffer {
	var buffers []roslyn.Buffer
	for _, document := range a.c.Documents.Get() {
		if hasExtension(document.File, ".cs", ".razor", ".cshtml") && !document.Generated {
			buffers = append(buffers, roslyn.Buffer{File: document.File, Revision: document.Version, Text: document.Text.String})
		}
	}
	return buffers
}

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(file)))
}

// report shows a status: its progress, one alert, and each fault in Problems.
func (a *Analysis) report(status roslyn.Status) {
	a.c.Activity.Progress(analysisKey, status.Progress)
	if status.Remark != "" {
		a.c.Alerts.Inform(status.Remark)
	}
	var faults []Diagnostic
	for _, fault := range status.Faults {
		faults = append(faults, Diagnostic{Severity: SeverityWarning, Message: fault.Message + ". " + fault.Fix + ".", File: fault.File, Line: fault.Line})
	}
	a.c.Problems.Replace(analysisKey, faults)
	if alert, wanted := a.alertFor(status); wanted {
		a.c.Alerts.Raise(alert)
	} else {
		a.c.Alerts.Clear(analysisKey)
	}
	a.Status.Set(status)
}

// alertFor leaves out what the solution's own alert says already.
func (a *Analysis) alertFor(status roslyn.Status) (alert Alert, wanted bool) {
	alert = Alert{Key: analysisKey, Level: LevelCaution, Text: status.Problem}
	if status.State == roslyn.Failed {
		alert.Level, alert.Choices = LevelFailure, []Choice{{"Retry", func() error { a.Restart(); return nil }}}
		return alert, status.Err == nil || Code(status.Err) != Code(errNoProject)
	}
	if len(status.Faults) == 0 {
		return alert, false
	}
	alert.File, alert.Line = status.Faults[0].File, status.Faults[0].Line
	return alert, !slices.ContainsFunc(a.c.Solution.Get().Problems, func(p store.Problem) bool { return p.File == alert.File })
}
