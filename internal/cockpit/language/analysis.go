// Package language answers questions about the code through the Roslyn server, and keeps
// the compiler's diagnostics in the Problems panel.
package language

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/explorer"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/libraries"
	"flightdeck/internal/cockpit/solution"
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
	Status *host.Topic[roslyn.Status]
	// Compiled counts the background compilations that have ended.
	Compiled *host.Topic[int]
	// Variant is the framework and configuration that the person has chosen.
	Variant *host.Topic[roslyn.Variant]

	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution
	explorer  *explorer.Explorer
	libraries *libraries.Libraries

	variant  host.Publisher[roslyn.Variant]
	status   host.Publisher[roslyn.Status]
	compiled host.Counter
	typed    atomic.Pointer[time.Time] // the last keystroke in a window

	mu     sync.Mutex
	loaded []string // the projects that the server was given
	// followed is the solution that solutionChanged has dealt with.
	followed *workspace.Solution
}

// New starts the Roslyn server as soon as the folder is trusted if a person is at the windows, and else at the first question.
func New(
	h *host.Host, documents *documents.Documents, solution *solution.Solution, explorer *explorer.Explorer,
	libraries *libraries.Libraries,
) *Analysis {
	a := &Analysis{host: h, documents: documents, solution: solution, explorer: explorer, libraries: libraries}
	a.Status, a.Compiled, a.Variant = &a.status.Topic, &a.compiled.Topic, &a.variant.Topic
	a.loadVariant()
	a.status.Set(roslyn.Status{State: roslyn.Loading})
	a.Client = roslyn.New(roslyn.Options{
		Root:       h.Root,
		Cache:      filepath.Join(store.WorkspaceCacheDir(h.Root), "roslyn"),
		Permit:     h.Trust.Require,
		Projects:   a.projects,
		Variant:    a.Variant.Get,
		Buffers:    a.buffersAfterKey,
		OnStatus:   a.report,
		OnCompiled: a.compiled.Increment,
	})
	a.declareCommands()
	a.start()
	return a
}

func (a *Analysis) start() {
	a.host.OnClose(a.Close)
	host.OnChange(a.host, a.solution.Topic, a.solutionChanged)
	a.host.OnCatchUp(func(context.Context) { a.solutionChanged(a.solution.Get()) })
	a.host.Go(newProblemFeed(a).run)
	if a.host.GUI {
		a.host.Go(a.checkDataFiles)
		a.documents.Changed.SubscribeInline(func(change documents.Change) {
			if change.Typed {
				a.typed.Store(new(time.Now()))
			}
		})
		a.host.Go(func(ctx context.Context) error {
			if err := a.host.Trust.Await(ctx); err != nil {
				return err
			}
			return a.Start()
		})
	}
}

func (a *Analysis) projects(context.Context) ([]string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.loaded = projectFilesOf(a.solution.Get())
	if len(a.loaded) == 0 {
		return nil, errNoProject
	}
	return a.loaded, nil
}

var errNoProject = host.Fail("no_project",
	"there is no project to analyse here: open a folder that has one, or run Project: New Solution")

// projectFilesOf includes a C# project whose file does not parse: its code is still worth a map.
func projectFilesOf(solution *workspace.Solution) []string {
	var files []string
	for _, project := range solution.Projects {
		if info, err := os.Stat(project.File); project.Unavailable == "" ||
			err == nil && info.Mode().IsRegular() && hasExtension(project.File, ".csproj") {
			files = append(files, project.File)
		}
	}
	slices.Sort(files)
	return files
}

// solutionChanged follows the list of projects. The server itself follows what the projects hold.
func (a *Analysis) solutionChanged(solution *workspace.Solution) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if solution == a.followed {
		return
	}
	a.followed = solution
	if !slices.Equal(a.loaded, projectFilesOf(solution)) {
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
	for _, document := range a.documents.Get() {
		if CanAnalyse(document.File) && !document.Generated && (document.Dirty || !document.Gone) {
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
	a.host.Activity.Progress(analysisKey, status.Progress)
	if status.Remark != "" {
		a.host.Alerts.Inform(status.Remark)
	}
	a.host.Problems.Replace(analysisKey, faultEntries(status))
	if alert, wanted := a.alertFor(status); wanted {
		a.host.Alerts.Raise(alert)
	} else {
		a.host.Alerts.Clear(analysisKey)
	}
	a.status.Set(status)
}

// faultEntries lists the faults of loading for the Problems panel, followed by what they keep from being shown.
func faultEntries(status roslyn.Status) []host.Diagnostic {
	var entries []host.Diagnostic
	for _, fault := range status.Faults {
		entries = append(entries, host.Diagnostic{
			ID: fault.ID, Severity: fault.Severity, Message: fault.Text, File: fault.File, Line: fault.Line,
		})
	}
	if len(entries) > 0 && status.Withheld != "" {
		entries = append(entries, host.Diagnostic{Severity: host.SeverityInfo, Message: status.Withheld})
	}
	return entries
}

// NoProblems is what to tell a person when the Problems panel is empty. It is a plain "No problems" only if
// every error that a build could report has been looked for.
func NoProblems(status roslyn.Status) string {
	switch {
	case status.State == roslyn.Failed:
		return "The code is not being checked."
	case status.State == roslyn.Loading || status.Progress != "" || !status.Checked:
		return "The code has not been checked yet."
	case status.Withheld != "":
		return "Nothing found so far. " + status.Withheld
	}
	return "No problems"
}

// alertFor leaves out what the solution's own alert says already.
func (a *Analysis) alertFor(status roslyn.Status) (alert host.Alert, wanted bool) {
	alert = host.Alert{Key: analysisKey, Level: host.LevelCaution, Text: status.Problem}
	if status.State == roslyn.Failed {
		alert.Level, alert.Choices = host.LevelFailure, []host.Choice{
			{Label: "Retry", Run: func() error { a.Restart(); return nil }},
		}
		return alert, status.Err == nil || host.Code(status.Err) != host.Code(errNoProject)
	}
	if len(status.Faults) == 0 {
		return alert, false
	}
	alert.File, alert.Line = status.Faults[0].File, status.Faults[0].Line
	return alert, !slices.ContainsFunc(a.solution.Get().Problems, func(p store.Problem) bool { return p.File == alert.File })
}

// CanAnalyse reports whether a file can hold C# members.
func CanAnalyse(file string) bool { return hasExtension(file, ".cs", ".razor", ".cshtml") }

// PositionOf gives a cursor's place as Roslyn takes it.
func PositionOf(cursor documents.Cursor) roslyn.Position {
	return roslyn.Position{File: cursor.File, Line: cursor.Line, Column: cursor.Column}
}
