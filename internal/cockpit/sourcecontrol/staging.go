package sourcecontrol

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/git/repository"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
	"flightdeck/internal/text/conflict"
)

// Files are the arguments of a command on whole files.
type Files struct{ Changes []Change }

// Hunks are the arguments of a command on some hunks of a comparison, in their order.
type Hunks struct {
	Comparison *Comparison
	Hunks      []text.Hunk
}

// CommitArguments describe a commit.
type CommitArguments struct {
	Message string
	// StageFirst lists changes to stage before the commit.
	StageFirst []Change
}

func (s *SourceControl) stage(ctx context.Context, in Files) error {
	return s.change(ctx, "", func(ctx context.Context, r repository.Repository) error {
		return s.saveAndStage(ctx, r, in.Changes)
	})
}

// requireListed saves the files, and fails unless git lists each as changed. A command on the editor's file has only a
// path, and must leave alone a file that git ignores, or that belongs to a submodule.
func (s *SourceControl) requireListed(ctx context.Context, r repository.Repository, changes []Change) error {
	if err := s.save(r, repository.Paths(changes)); err != nil {
		return err
	}
	for _, change := range changes {
		if change.Kind != 0 {
			continue
		}
		s.read(ctx)
		if s.Get().Marks[r.Abs(change.Path)] == 0 {
			return fmt.Errorf("git lists no change to %s; it may be ignored, or belong to a submodule", change.Path)
		}
	}
	return nil
}

func (s *SourceControl) saveAndStage(ctx context.Context, r repository.Repository, changes []Change) error {
	if err := s.requireListed(ctx, r, changes); err != nil {
		return err
	}
	for _, change := range changes {
		if s.Get().Marks[r.Abs(change.Path)] != Conflicted {
			continue
		}
		document, _ := s.documents.Read(r.Abs(change.Path)) // a file that is binary or deleted has no markers
		if left := conflict.Find(document.Text); len(left) > 0 {
			return &store.Problem{File: document.File, Line: left[0].Start, Message: "resolve this conflict before staging the file"}
		}
	}
	return r.Stage(ctx, repository.Paths(changes))
}

func (s *SourceControl) unstage(ctx context.Context, in Files) error {
	return s.change(ctx, "", func(ctx context.Context, r repository.Repository) error {
		return r.Unstage(ctx, repository.Paths(in.Changes))
	})
}

// requireCurrent fails if a file is no longer as the person saw it.
func (s *SourceControl) requireCurrent(ctx context.Context, seen *Comparison) error {
	now, err := s.Compare(ctx, seen.Subject)
	if err == nil && !now.Same(seen) {
		return host.Fail("stale_edit", "%s has changed meanwhile, so nothing was done; look at it again", seen.Path)
	}
	return err
}

// wholeFile stands for a comparison whose hunks cannot be taken apart.
func (in Hunks) wholeFile() Files {
	return Files{[]Change{{Path: in.Comparison.Path, From: in.Comparison.From}}}
}

// moveHunks stages hunks that are unstaged, and unstages those that are staged.
func (s *SourceControl) moveHunks(ctx context.Context, in Hunks) error {
	switch {
	case in.Comparison.Whole && in.Comparison.Staged:
		return s.unstage(ctx, in.wholeFile())
	case in.Comparison.Whole:
		return s.stage(ctx, in.wholeFile())
	}
	return s.change(ctx, "", func(ctx context.Context, r repository.Repository) error {
		if err := s.requireCurrent(ctx, in.Comparison); err != nil {
			return err
		}
		return r.MoveHunks(ctx, in.Comparison, in.Hunks)
	})
}

// commit commits what is staged. During a rebase or the like, it lets that operation go on instead.
func (s *SourceControl) commit(ctx context.Context, in CommitArguments) error {
	err := s.change(ctx, "Committing", func(ctx context.Context, r repository.Repository) error {
		s.read(ctx)
		switch state := s.Get(); {
		case len(state.Conflicts) > 0:
			return fmt.Errorf("resolve the conflict in %s and stage the file first", state.Conflicts[0].Path)
		case state.Operation != "" && state.Operation != Merge:
			return r.Continue(ctx, state.Operation)
		case strings.TrimSpace(in.Message) == "":
			return errors.New("write a commit message first")
		}
		if err := s.saveAndStage(ctx, r, in.StageFirst); err != nil {
			return err
		}
		return r.Commit(ctx, in.Message)
	})
	if err == nil {
		s.host.Alerts.Inform("Committed " + Short(s.Get().Commit))
	}
	return err
}
