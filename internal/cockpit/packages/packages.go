// Package packages is the solution's NuGet packages: which it uses, which are outdated or vulnerable, and adding,
// updating and removing them. It runs nothing, and contacts no feed, until it is asked to.
//
// One command runs at a time, on its caller's goroutine. A change takes over from a check that is still under way.
package packages

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet/nuget"
	"flightdeck/internal/dotnet/workspace"
)

// State is what is known about the solution's packages.
type State struct {
	Packages []nuget.Package
	// Current means that the project files are as they were when Packages was listed.
	Current bool
	// Prerelease makes prereleases count in searches and as updates.
	Prerelease bool
	// Doing names the work that is under way, and Problem says why the last listing or check was incomplete.
	Doing, Problem string
}

// Updates lists the newest version of each outdated package.
func (s State) Updates() (updates []nuget.Update) {
	for _, p := range s.Packages {
		if p.Latest != "" && !p.Indirect() {
			updates = append(updates, nuget.Update{Package: p, Version: p.Latest})
		}
	}
	return updates
}

// Packages is the NuGet packages of the solution.
type Packages struct {
	*host.Topic[State]

	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution
	builder   *build.Builder

	state host.Publisher[State]
	// listed holds the files that define the projects, as they were at the last listing.
	listed host.Publisher[map[string][]byte]
	// endCheck cancels the questions to the feeds that are under way, if any.
	endCheck host.Publisher[context.CancelFunc]

	// editing is true while the changes to the project files are our own.
	editing atomic.Bool

	// working is held while the projects are listed or changed.
	working sync.Mutex
	watches host.WatchSet
	// restoreFailed is the outcome of the last restore.
	restoreFailed bool
}

// New declares the commands.
func New(h *host.Host, docs *documents.Documents, current *solution.Solution, builder *build.Builder) *Packages {
	p := &Packages{host: h, documents: docs, solution: current, builder: builder}
	p.Topic = &p.state.Topic
	p.endCheck.Set(func() {})
	p.declareCommands()
	host.OnChange(h, current.Topic, func(*workspace.Solution) { p.noticeChange() })
	return p
}

func (p *Packages) revise(change func(*State)) {
	p.state.Update(func(state State) State {
		change(&state)
		return state
	})
}

func (p *Packages) doing(what string) { p.revise(func(s *State) { s.Doing = what }) }

// Projects lists the projects that can have packages.
func (p *Packages) Projects() []workspace.Project {
	return host.Without(p.solution.Get().Available(), workspace.Project.FileBased)
}

func (p *Packages) projectFiles() (files []string) {
	for _, project := range p.Projects() {
		files = append(files, project.File)
	}
	return files
}

func (p *Packages) definitions() map[string][]byte {
	return nuget.Contents(nuget.Definitions(p.projectFiles()))
}

// noticeChange withdraws Current once the projects differ from those that were listed.
func (p *Packages) noticeChange() {
	if p.Get().Current && !p.editing.Load() && !maps.EqualFunc(p.listed.Get(), p.definitions(), bytes.Equal) {
		p.revise(func(s *State) { s.Current = false })
	}
}

// client needs trust even to search, since the folder's nuget.config chooses where the words and credentials go.
func (p *Packages) client() (nuget.Client, error) {
	engine, err := p.builder.Engine()
	return nuget.Client{SDK: engine.SDK, Dir: cmp.Or(p.solution.Get().Dir, p.host.Root)}, err
}

// Search lists the feeds' packages that match some words. If a feed fails, the error comes with what the others have.
func (p *Packages) Search(ctx context.Context, words string) ([]nuget.Found, error) {
	client, err := p.client()
	if err != nil {
		return nil, err
	}
	return client.Search(ctx, words, p.Get().Prerelease)
}

// Versions lists a package's versions in the feeds, newest first.
func (p *Packages) Versions(ctx context.Context, id string) ([]nuget.Found, error) {
	client, err := p.client()
	if err != nil {
		return nil, err
	}
	return client.Versions(ctx, id, p.Get().Prerelease)
}

func (p *Packages) ask(ctx context.Context, client nuget.Client, question nuget.Question) ([]nuget.Package, error) {
	if whole := p.builder.WholeSolution(client.SDK); whole != "" && len(p.Projects()) > 0 {
		return client.List(ctx, []string{whole}, question)
	}
	return client.List(ctx, p.projectFiles(), question)
}

// work runs step alone, and then asks the feeds about the packages that step has listed.
func (p *Packages) work(ctx context.Context, step func(nuget.Client) error) error {
	client, err := p.client()
	if err != nil {
		return err
	}
	p.working.Lock()
	defer p.working.Unlock()
	p.endCheck.Get()()
	err = step(client)
	checking, cancel := context.WithCancel(p.host.Context())
	p.endCheck.Set(cancel)
	if ctx.Err() != nil || len(p.Get().Packages) == 0 {
		p.doing("")
		return err
	}
	p.doing("Asking the feeds for updates and vulnerabilities")
	p.host.Go(func(context.Context) error {
		p.check(checking, client)
		return nil
	})
	return err
}

// list restores the projects, and publishes their packages. It returns the error of the restore.
func (p *Packages) list(ctx context.Context, client nuget.Client) error {
	definitions := p.definitions()
	p.listed.Set(definitions)
	p.watches.Replace(slices.Collect(maps.Keys(definitions)), func(file string) func() {
		return p.host.Watcher.File(file, p.noticeChange)
	})
	p.revise(func(s *State) { s.Current, s.Doing = true, "Restoring" })
	restoreErr := p.builder.Restore(ctx)
	p.restoreFailed = restoreErr != nil
	p.doing("Listing the packages")
	installed, err := p.ask(ctx, client, nuget.Installed)
	if restoreErr != nil || err != nil {
		unlisted := host.Without(p.projectFiles(), func(file string) bool {
			return slices.ContainsFunc(installed, func(o nuget.Package) bool { return slices.Contains(o.Projects, file) })
		})
		installed = nuget.Merge(installed, nuget.Declared(unlisted))
	}
	p.revise(func(s *State) { s.Packages, s.Problem = installed, p.describe(cmp.Or(restoreErr, err)) })
	return restoreErr
}

func (p *Packages) describe(err error) string {
	if err == nil {
		return ""
	}
	return p.host.Relative(err.Error())
}

// check adds what the feeds know to the State, unless ctx has ended because the projects are being listed again.
func (p *Packages) check(ctx context.Context, client nuget.Client) {
	outdated := nuget.Outdated
	if p.Get().Prerelease {
		outdated = nuget.OutdatedPrerelease
	}
	for i, question := range []nuget.Question{outdated, nuget.Vulnerable} {
		found, err := p.ask(ctx, client, question)
		p.revise(func(s *State) {
			if ctx.Err() != nil {
				return
			}
			s.Packages, s.Problem = nuget.Merge(s.Packages, found), cmp.Or(s.Problem, p.describe(err))
			if i > 0 {
				s.Doing = ""
			}
		})
	}
}

func (p *Packages) refresh(ctx context.Context) error {
	return p.work(ctx, func(client nuget.Client) error {
		_ = p.list(ctx, client) // the builder has put it on the alert line
		return nil
	})
}
