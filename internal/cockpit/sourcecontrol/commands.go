package sourcecontrol

import (
	"context"
	"errors"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/git"
	"flightdeck/internal/git/repository"
)

// declare declares a command for the person, which is enabled while the State satisfies a condition.
func declare[In any](
	s *SourceControl, id, title string, enabled func(*State) bool, run func(context.Context, In) error, keys ...string,
) {
	host.Declare(s.host.Commands, host.Command[In]{
		ID: id, Title: title, Keys: keys, Access: host.Changes, Enabled: func() bool { return enabled(s.Get()) },
		Run: func(ctx context.Context, _ host.Call, in In) (host.Result, error) { return host.Result{}, run(ctx, in) },
	})
}

func (s *SourceControl) declareCommands() {
	host.EnabledDependsOn(s.host.Commands, s.Topic)
	host.EnabledDependsOn(s.host.Commands, &s.cancel.Topic)
	present := func(state *State) bool { return state.Top != "" }
	unstaged := func(state *State) bool { return len(state.Unstaged) > 0 }
	action := func(id, title string, enabled func(*State) bool, act func(context.Context) error) {
		declare(s, id, title, enabled, func(ctx context.Context, _ host.NoArguments) error { return act(ctx) })
	}
	declare(s, "git.commit", "Git: Commit", present, s.commit, "Ctrl+Enter")
	declare(s, "git.stage", "Git: Stage File", present, s.stage)
	declare(s, "git.unstage", "Git: Unstage File", present, s.unstage)
	declare(s, "git.discard", "Git: Discard the File's Changes…", unstaged, s.discard)
	declare(s, "git.stageHunks", "Git: Stage Selected Changes", present, s.moveHunks, "Ctrl+K Ctrl+Alt+S")
	declare(s, "git.unstageHunks", "Git: Unstage Selected Changes", present, s.moveHunks, "Ctrl+K Ctrl+N")
	declare(s, "git.discardHunks", "Git: Discard Selected Changes…", present, s.discardHunks, "Ctrl+K Ctrl+R")
	declare(s, "git.restore", "Git: Restore Discarded Changes…", present, s.restore)
	declare(s, "git.takeSide", "Git: Take One Side of a Conflicted File…",
		func(state *State) bool { return len(state.Conflicts) > 0 }, s.takeSide)
	action("git.abort", "Git: Abort the Merge or Rebase…", func(state *State) bool { return state.Operation != "" }, s.abort)
	declare(s, "git.switch", "Git: Switch Branch…", present, s.switchBranch)
	declare(s, "git.branch", "Git: Create Branch…", present, s.createBranch)
	action("git.pull", "Git: Pull", present, s.pull)
	action("git.push", "Git: Push", present, s.push)
	action("git.fetch", "Git: Fetch", present, s.fetch)
	action("git.init", "Git: Initialize Repository", func(state *State) bool { return state.Known && state.Top == "" }, s.initialize)
	host.DeclareImmediate(s.host.Commands, "git.refresh", "Git: Refresh", s.Refresh)
	action("git.cancel", "Git: Cancel the Running Command", func(*State) bool { return s.cancel.Get() != nil }, s.stop)
}

func (s *SourceControl) stop(context.Context) error {
	if cancel := s.cancel.Get(); cancel != nil {
		cancel()
	}
	return nil
}

func (s *SourceControl) initialize(ctx context.Context) error {
	if entry := git.Dir(s.host.Root); entry != "" {
		return errors.New("this folder is in a repository already: " + entry)
	}
	if err := repository.Init(ctx, s.host.Root); err != nil {
		return err
	}
	defer s.read(ctx)
	return s.ignoreBuildOutput()
}
