package sourcecontrol

import (
	"context"
	"fmt"
	"strings"

	"flightdeck/internal/git/repository"
)

// NewBranch names a branch to create.
type NewBranch struct{ Name string }

func (s *SourceControl) switchBranch(ctx context.Context, branch Branch) error {
	return s.change(ctx, "Switching to "+branch.Name, func(ctx context.Context, r repository.Repository) error {
		if err := s.documents.SaveAll(); err != nil { // git protects only the changes that are on disk
			return err
		}
		defer s.closeDeleted()()
		return r.Switch(ctx, branch)
	})
}

// closeDeleted returns a function that closes the open files that have disappeared since this call.
func (s *SourceControl) closeDeleted() func() {
	before := s.documents.Get()
	return func() {
		for _, document := range before {
			if !document.Gone && !s.documents.Exists(document.File) {
				s.documents.Deleted(document.File)
			}
		}
	}
}

func (s *SourceControl) createBranch(ctx context.Context, in NewBranch) error {
	return s.change(ctx, "", func(ctx context.Context, r repository.Repository) error {
		return r.CreateBranch(ctx, strings.Join(strings.Fields(in.Name), "-"))
	})
}

// reach runs a command that talks to a remote.
func (s *SourceControl) reach(
	ctx context.Context, activity string, work func(context.Context, repository.Repository, repository.Head) error,
) error {
	return s.change(ctx, activity, func(ctx context.Context, r repository.Repository) error {
		s.read(ctx)
		return work(ctx, r, s.Get().Head)
	})
}

func (s *SourceControl) pull(ctx context.Context) error {
	var before repository.Head
	err := s.reach(ctx, "Pulling", func(ctx context.Context, r repository.Repository, head repository.Head) error {
		before = head
		if err := s.documents.SaveAll(); err != nil {
			return err
		}
		defer s.closeDeleted()()
		return r.Pull(ctx, head)
	})
	switch state := s.Get(); {
	case len(state.Conflicts) > 0 && before.Operation == "" && before.Upstream != "":
		return fmt.Errorf("the pull has left a conflict in %s; the Git panel lists every such file", state.Conflicts[0].Path)
	case err == nil && state.Commit == before.Commit:
		s.host.Alerts.Inform("There is nothing new in " + state.Upstream)
	case err == nil:
		s.host.Alerts.Inform("Pulled from " + state.Upstream)
	}
	return err
}

func (s *SourceControl) push(ctx context.Context) error {
	err := s.reach(ctx, "Pushing", func(ctx context.Context, r repository.Repository, head repository.Head) error {
		return r.Push(ctx, head)
	})
	if err == nil {
		s.host.Alerts.Inform("Pushed " + s.Get().Branch)
	}
	return err
}

func (s *SourceControl) fetch(ctx context.Context) error {
	return s.reach(ctx, "Fetching", func(ctx context.Context, r repository.Repository, _ repository.Head) error {
		return r.Fetch(ctx)
	})
}
