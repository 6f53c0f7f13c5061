// Package projects makes solutions, projects and items from templates, and changes what a solution holds and what its
// projects refer to. The SDK's own commands do the work, one at a time, and print to Output.
package projects

import (
	"context"
	"sync"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/explorer"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/launchprofiles"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/scaffold"
	"flightdeck/internal/dotnet/workspace"
)

// task is the key of this feature's work in the host's Activity.
const task = "projects"

// Projects is the feature.
type Projects struct {
	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution
	explorer  *explorer.Explorer
	profiles  *launchprofiles.Profiles
	runner    *run.Runner

	// turn is held for the whole of a change.
	turn sync.Mutex
}

// New makes the feature. It runs nothing until it is asked.
func New(h *host.Host, documents *documents.Documents, solution *solution.Solution, explorer *explorer.Explorer,
	profiles *launchprofiles.Profiles, runner *run.Runner,
) *Projects {
	return &Projects{host: h, documents: documents, solution: solution, explorer: explorer, profiles: profiles, runner: runner}
}

func (p *Projects) tool(dir string) (scaffold.Tool, error) {
	sdk, err := dotnet.Find()
	return scaffold.Tool{SDK: sdk, Dir: dir, Log: p.host.Output.Writer(host.CategoryBuild)}, err
}

// change runs work that changes the open workspace. MSBuild reads the workspace's projects for it, so it needs trust.
// Unsaved edits of solutions and projects are saved first, so that the SDK changes what the person sees.
func (p *Projects) change(doing string, work func(scaffold.Tool, *workspace.Solution) error) error {
	if err := p.host.Trust.Require(); err != nil {
		return err
	}
	p.turn.Lock()
	defer p.turn.Unlock()
	p.host.Activity.Progress(task, doing)
	defer p.host.Activity.Progress(task, "")
	for _, file := range p.solution.Get().Sources {
		if document, open := p.documents.Lookup(file); open && document.Dirty {
			if err := p.documents.Save(file); err != nil {
				return err
			}
		}
	}
	p.solution.Reload()
	defer p.solution.Reload()
	current := p.solution.Get()
	tool, err := p.tool(current.Dir)
	if err != nil {
		return err
	}
	return work(tool, current)
}

// OpenUserSecrets opens a project's user secrets in the editor.
func (p *Projects) OpenUserSecrets(ctx context.Context, project string) error {
	return p.change("Finding the user secrets", func(tool scaffold.Tool, _ *workspace.Solution) error {
		file, err := tool.UserSecrets(ctx, project)
		if err != nil {
			return err
		}
		return p.documents.Open(file, 0, 0)
	})
}
