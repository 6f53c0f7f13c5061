package sourcecontrol

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/git/discarded"
	"flightdeck/internal/git/repository"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
)

// undoAlert offers to undo a discard until the next command. It is a caution, so that no standing caution hides it.
const undoAlert = "git-discarded"

// Discarded is a copy of some files from just before their changes were discarded.
type Discarded = discarded.Copy

// SideArguments choose Ours or Theirs for a conflicted file.
type SideArguments struct{ Path, Side string }

func (s *SourceControl) bin(r repository.Repository) discarded.Bin {
	return discarded.Bin{Dir: s.host.PersonalFile("discarded"), Top: r.Top}
}

// Discarded lists the copies that can be restored, newest first.
func (s *SourceControl) Discarded(ctx context.Context) ([]Discarded, error) {
	r, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	return s.bin(r).List()
}

// replace is the one way in which work is discarded. It copies the files, with their unsaved changes, before work
// replaces them on disk.
func (s *SourceControl) replace(r repository.Repository, paths []string, verb string, work func() error) error {
	if err := s.save(r, paths); err != nil {
		return err
	}
	kept, err := s.bin(r).Keep(paths)
	if err != nil {
		return err
	}
	defer s.closeDeleted()()
	if err := work(); err != nil {
		return err
	}
	s.offerUndo(verb, kept)
	return nil
}

func (s *SourceControl) offerUndo(verb string, kept Discarded) {
	undo := func() error { return s.restore(s.host.Context(), kept) }
	s.host.Alerts.Flash(host.Alert{
		Key: undoAlert, Level: host.LevelCaution, Text: verb + " " + kept.Describe(),
		Choices: []host.Choice{{Label: "Undo", Run: undo}},
	})
}

func (s *SourceControl) discard(ctx context.Context, in Files) error {
	return s.change(ctx, "", func(ctx context.Context, r repository.Repository) error {
		if err := s.requireListed(ctx, r, in.Changes); err != nil {
			return err
		}
		paths := repository.Paths(in.Changes)
		return s.replace(r, paths, "Discarded the changes to", func() error { return r.Discard(ctx, paths) })
	})
}

func (s *SourceControl) discardHunks(ctx context.Context, in Hunks) error {
	const verb = "Discarded a change to"
	if in.Comparison.Whole {
		return s.discard(ctx, in.wholeFile())
	}
	return s.change(ctx, "", func(ctx context.Context, r repository.Repository) error {
		path, file := in.Comparison.Path, r.Abs(in.Comparison.Path)
		document, open := s.documents.Lookup(file)
		var base *text.Revision
		if open {
			base = document.Buffer.Current()
		}
		if err := s.requireCurrent(ctx, in.Comparison); err != nil {
			return err
		}
		data, err := in.Comparison.Reverted(in.Hunks)
		if err != nil {
			return err
		}
		if !document.Dirty {
			return s.replace(r, []string{path}, verb, func() error { return store.Write(file, data) })
		}
		// The other unsaved changes stay unsaved.
		reverted, _, err := text.DecodeAs(data, document.Encoding.Charset)
		if err != nil {
			return err
		}
		kept, err := s.bin(r).KeepUnsaved(path, in.Comparison.Working())
		if err != nil {
			return err
		}
		if document.Buffer.Apply(base, text.Transaction{Edits: text.Diff(base.Text, reverted)}) == nil {
			return host.Fail("stale_edit", "%s was edited meanwhile, so nothing was discarded", path)
		}
		s.offerUndo(verb, kept)
		return nil
	})
}

// restore brings a copy back. What it replaces is copied in turn.
func (s *SourceControl) restore(ctx context.Context, kept Discarded) error {
	return s.change(ctx, "", func(_ context.Context, r repository.Repository) error {
		return s.replace(r, kept.Paths, "Restored", func() error { return s.bin(r).Restore(kept) })
	})
}

func (s *SourceControl) takeSide(ctx context.Context, in SideArguments) error {
	return s.change(ctx, "", func(ctx context.Context, r repository.Repository) error {
		return s.replace(r, []string{in.Path}, "Took one side of", func() error { return r.TakeSide(ctx, in.Path, in.Side) })
	})
}

func (s *SourceControl) abort(ctx context.Context) error {
	return s.change(ctx, "", func(ctx context.Context, r repository.Repository) error {
		if err := s.documents.SaveAll(); err != nil {
			return err
		}
		s.read(ctx)
		state := s.Get()
		if state.Operation == "" {
			return errors.New("no merge or rebase is under way")
		}
		changes := slices.DeleteFunc(slices.Concat(state.Conflicts, state.Staged, state.Unstaged), func(change Change) bool {
			return change.Kind == Untracked
		})
		paths := slices.DeleteFunc(repository.Paths(changes), func(path string) bool { return !s.bin(r).CanKeep(path) })
		return s.replace(r, paths, fmt.Sprintf("Aborted the %s, which had changed", state.Operation), func() error {
			return r.Abort(ctx, state.Operation)
		})
	})
}
