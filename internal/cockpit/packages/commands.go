package packages

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/nuget"
)

// Reference names a package in some projects. Removing it needs no Version.
type Reference struct {
	ID, Version string
	Projects    []string
}

// Updates are the arguments of packages.update.
type Updates struct{ Updates []nuget.Update }

func declare[In any](p *Packages, id, title string, run func(context.Context, In) error) {
	host.Declare(p.host.Commands, host.Command[In]{
		ID: id, Title: title, Access: host.Changes,
		Run: func(ctx context.Context, _ host.Call, in In) (host.Result, error) { return host.Result{}, run(ctx, in) },
	})
}

func (p *Packages) declareCommands() {
	declare(p, "packages.add", "Packages: Add a Package…", p.add)
	declare(p, "packages.update", "Packages: Change a Package's Version…", p.update)
	declare(p, "packages.remove", "Packages: Remove a Package…", p.remove)
	host.DeclareAction(p.host.Commands, "packages.refresh", "Packages: Check for Updates and Vulnerabilities", p.refresh)
	host.DeclareImmediate(p.host.Commands, "packages.prerelease", "Packages: Toggle Prereleases", func() {
		p.revise(func(s *State) { s.Prerelease, s.Current = !s.Prerelease, false })
	})
}

// plan is a change to the projects.
type plan struct {
	doing, done string
	edit        func(*nuget.Change) error
	// verify, if set, checks the packages that the edited projects have.
	verify func(installed []nuget.Package) error
	// keptIfBroken lets the edit stand even if the projects then fail to restore.
	keptIfBroken bool
}

// carryOut edits the project files and restores them. If either fails, it takes the edits back.
func (p *Packages) carryOut(ctx context.Context, change plan) error {
	err := p.work(ctx, func(client nuget.Client) error {
		if err := p.saveDefinitions(); err != nil {
			return err
		}
		p.doing(change.doing)
		defer p.noticeChange()
		p.editing.Store(true)
		defer p.editing.Store(false)
		// A solution that is broken already could never be mended one package at a time otherwise.
		keptIfBroken := change.keptIfBroken || p.restoreFailed
		edits := client.Begin()
		err := p.withoutBuilds(ctx, func() error { return change.edit(edits) })
		if err == nil {
			err = p.list(ctx, client)
			if err != nil && keptIfBroken {
				return err
			}
		}
		if err == nil && change.verify != nil {
			err = change.verify(p.Get().Packages)
		}
		if err == nil {
			return nil
		}
		undoErr := edits.Undo()
		_ = p.list(ctx, client) // dotnet add has left its own restore behind, even if it edited nothing
		if undoErr != nil {
			return errors.Join(err, undoErr)
		}
		return fmt.Errorf("nothing was changed: %w", err)
	})
	if err == nil {
		p.host.Alerts.Inform(change.done)
	}
	return err
}

func (p *Packages) saveDefinitions() error {
	for _, file := range nuget.Definitions(p.projectFiles()) {
		if document, open := p.documents.Lookup(file); open && document.Dirty {
			if err := p.documents.Save(file); err != nil {
				return err
			}
		}
	}
	return nil
}

// withoutBuilds keeps builds and other restores from reading the project files half edited.
func (p *Packages) withoutBuilds(ctx context.Context, work func() error) error {
	engine, err := p.builder.Engine()
	if err != nil {
		return err
	}
	unlock, err := engine.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

func inEach(projects []string, edit func(project string) error) error {
	for _, project := range projects {
		if err := edit(project); err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(project), err)
		}
	}
	return nil
}

func (p *Packages) add(ctx context.Context, in Reference) error {
	return p.carryOut(ctx, plan{
		doing: "Adding " + in.ID, done: "Added " + in.ID + " " + in.Version,
		edit: func(change *nuget.Change) error {
			return inEach(in.Projects, func(project string) error { return change.Add(ctx, project, in.ID, in.Version) })
		},
	})
}

func (p *Packages) remove(ctx context.Context, in Reference) error {
	return p.carryOut(ctx, plan{
		doing: "Removing " + in.ID, done: "Removed " + in.ID, keptIfBroken: true,
		edit: func(change *nuget.Change) error {
			return inEach(in.Projects, func(project string) error { return change.Remove(ctx, project, in.ID) })
		},
	})
}

func (p *Packages) update(ctx context.Context, in Updates) error {
	if len(in.Updates) == 0 {
		return errors.New("no package is known to be outdated")
	}
	change := plan{
		doing: "Updating", done: fmt.Sprintf("Updated %d packages", len(in.Updates)),
		edit: func(change *nuget.Change) error { return change.SetVersions(in.Updates) },
	}
	if only := in.Updates[0]; len(in.Updates) == 1 {
		change.done = only.Package.ID + " is at " + only.Version + " now"
		change.verify = func(installed []nuget.Package) error { return requireVersion(installed, only) }
	}
	return p.carryOut(ctx, change)
}

// requireVersion fails if an edit has not had its effect, as when another file overrides the version.
func requireVersion(installed []nuget.Package, update nuget.Update) error {
	return inEach(update.Package.Projects, func(project string) error {
		if slices.ContainsFunc(installed, func(p nuget.Package) bool {
			return strings.EqualFold(p.ID, update.Package.ID) && nuget.Compare(p.Resolved, update.Version) == 0 &&
				slices.Contains(p.Projects, project)
		}) {
			return nil
		}
		return fmt.Errorf("a restore did not give it %s %s", update.Package.ID, update.Version)
	})
}
