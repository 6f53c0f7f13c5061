// Package cockpit opens and closes the one headless model behind the windows, the
// command line and the agent. Commands go in, and immutable snapshots come out.
//
// Each feature is a package below this one, and its constructor names the features that it needs.
// Package host describes the goroutines and the order of the locks.
package cockpit

import (
	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/cockpit/apphost"
	"flightdeck/internal/cockpit/appui"
	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/changes"
	"flightdeck/internal/cockpit/coverage"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/cockpit/explorer"
	"flightdeck/internal/cockpit/flowmap"
	"flightdeck/internal/cockpit/hops"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/hotreload"
	"flightdeck/internal/cockpit/hypotheses"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/launchprofiles"
	"flightdeck/internal/cockpit/libraries"
	"flightdeck/internal/cockpit/modes"
	"flightdeck/internal/cockpit/packages"
	"flightdeck/internal/cockpit/preferences"
	"flightdeck/internal/cockpit/projects"
	"flightdeck/internal/cockpit/recorder"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/cockpit/sourcecontrol"
	"flightdeck/internal/cockpit/terminals"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/cockpit/workspaces"
	"flightdeck/internal/dotnet/workspace"
)

// Options say what to open, and for whom.
type Options struct {
	// Path names a folder, a solution or a project.
	Path string
	// Trusted lets the workspace's code run, for this run only.
	Trusted bool
	// GUI means that a person is at the windows. Only then are the last open
	// files restored, and Roslyn loaded before something asks for it.
	GUI bool
	// Recording, if set, is a saved recording to show.
	Recording string
}

// Cockpit is one open workspace. Its Close, which is the host's, ends every goroutine and child process.
type Cockpit struct {
	*host.Host

	Preferences *preferences.Preferences
	Workspaces  *workspaces.Workspaces
	Agents      *agents.Agents
	Documents   *documents.Documents
	Solution    *solution.Solution
	Explorer    *explorer.Explorer
	Git         *sourcecontrol.SourceControl
	Profiles    *launchprofiles.Profiles
	Libraries   *libraries.Libraries
	Analysis    *language.Analysis
	Build       *build.Builder
	Packages    *packages.Packages
	Debug       *debug.Debugger
	Run         *run.Runner
	Tests       *tests.Tests
	Recorder    *recorder.Recorder
	Coverage    *coverage.Coverage
	Services    *services.Services
	AppHosts    *apphost.AppHosts
	AppUI       *appui.Operator
	Hops        *hops.Hops
	HotReload   *hotreload.Reloader
	Modes       *modes.Modes
	Flow        *flowmap.Flow
	EFB         *efb.EFB
	Changes     *changes.Changes
	Hypotheses  *hypotheses.Hypotheses
	Projects    *projects.Projects
	Terminals   *terminals.Terminals
}

// Open returns at once, and slow work goes on in the background. It fails only if
// the path is not there: any other fault becomes an alert.
func Open(options Options) (*Cockpit, error) {
	root, err := workspace.Locate(options.Path)
	if err != nil {
		return nil, err
	}
	h := host.New(root, options.Trusted, options.GUI)
	c := &Cockpit{Host: h}

	// This is the list of features. Each needs only those before it, and they amend a launch in this order.
	c.Preferences = preferences.New(h)
	c.Workspaces = workspaces.New(h)
	c.Agents = agents.New(h)
	c.Documents = documents.New(h)
	c.Solution = solution.New(h, options.Path)
	c.Explorer = explorer.New(h, c.Documents, c.Solution)
	c.Git = sourcecontrol.New(h, c.Documents, c.Explorer)
	c.Profiles = launchprofiles.New(h, c.Solution)
	c.Libraries = libraries.New(h)
	c.Analysis = language.New(h, c.Documents, c.Solution, c.Explorer, c.Libraries)
	c.Build = build.New(h, c.Documents, c.Solution, c.Profiles)
	c.Packages = packages.New(h, c.Documents, c.Solution, c.Build)
	c.Debug = debug.New(h, c.Documents, c.Libraries)
	c.Run = run.New(h, c.Documents, c.Solution, c.Profiles, c.Build, c.Debug)
	c.Tests = tests.New(h, c.Documents, c.Solution, c.Analysis, c.Build, c.Debug, c.Run)
	c.Recorder = recorder.New(h, c.Documents, c.Debug, c.Run, c.Tests)
	c.Coverage = coverage.New(h, c.Documents, c.Build, c.Run, c.Tests)
	c.Services = services.New(h, c.Documents, c.Solution, c.Profiles, c.Debug, c.Run)
	c.AppHosts = apphost.New(h, c.Documents, c.Solution, c.Run, c.Services)
	c.AppUI = appui.New(h, c.Agents, c.Solution, c.Debug, c.Run)
	c.Hops = hops.New(h, c.Documents, c.Run, c.Services)
	c.Modes = modes.New(h, c.Documents, c.Analysis, c.Debug)
	c.Flow = flowmap.New(h, c.Documents, c.Analysis, c.Debug, c.Hops, c.Modes)
	c.EFB = efb.New(h, c.Documents, c.Solution, c.Analysis, c.Modes)
	c.Changes = changes.New(h, c.Documents, c.Analysis, c.Tests, c.Coverage, c.EFB)
	c.Hypotheses = hypotheses.New(h, c.Agents, c.Documents, c.Debug)
	c.Hypotheses.CheckWith(c.Analysis)
	c.Hypotheses.AnswerFrom(c.Recorder)
	c.HotReload = hotreload.New(h, c.Documents, c.Solution, c.Analysis, c.Debug, c.Run, c.Hops, c.Hypotheses)
	c.Projects = projects.New(h, c.Documents, c.Solution, c.Explorer, c.Profiles, c.Run)
	c.Terminals = terminals.New(h, c.Solution, c.Run)

	h.Start()
	c.Recorder.OpenSoon(options.Recording)
	return c, nil
}
