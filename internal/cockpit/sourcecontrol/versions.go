package sourcecontrol

import (
	"context"
	"fmt"
	"path/filepath"

	"flightdeck/internal/git"
	"flightdeck/internal/git/repository"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
)

// openFor is open for a question about one file. It refuses a file of a submodule, which would look new.
func (s *SourceControl) openFor(ctx context.Context, path string) (repository.Repository, error) {
	r, err := s.open(ctx)
	if err != nil {
		return r, err
	}
	if top := filepath.Dir(git.Dir(filepath.Dir(r.Abs(path)))); top != r.Top && store.Within(r.Top, top) {
		return r, fmt.Errorf("this file belongs to the repository in %s; open that folder to work with it", top)
	}
	return r, nil
}

// Compare compares two versions of a file. The working version includes unsaved changes.
func (s *SourceControl) Compare(ctx context.Context, subject Subject) (*Comparison, error) {
	r, err := s.openFor(ctx, subject.Path)
	if err != nil {
		return nil, err
	}
	reading := repository.Reading{Charset: s.documents.ChosenCharset(r.Abs(subject.Path))}
	if document, open := s.documents.Lookup(r.Abs(subject.Path)); open && document.Dirty && subject.Unstaged() {
		data, err := document.Encoding.Encode(document.Text)
		if err != nil {
			return nil, err
		}
		reading.Unsaved = append([]byte{}, data...)
	}
	return r.Compare(ctx, subject, reading)
}

// History lists the commits of a file, newest first.
func (s *SourceControl) History(ctx context.Context, path string) ([]Commit, error) {
	r, err := s.openFor(ctx, path)
	if err != nil || s.Get().Commit == "" {
		return nil, err
	}
	for _, change := range s.Get().Staged {
		if change.Path == path && change.From != "" {
			path = change.From
			break
		}
	}
	return r.History(ctx, path)
}

// Blame finds the commit that last changed a line of a file as the editor has it. The Hash is empty if there is none.
func (s *SourceControl) Blame(ctx context.Context, file string, line int) (Commit, error) {
	state := s.Get()
	path, inside := state.PathOf(store.Resolve(file))
	if !inside || state.Commit == "" || state.Marks[state.Abs(path)] == Untracked {
		return Commit{}, nil
	}
	r, err := s.openFor(ctx, path)
	if err != nil {
		return Commit{}, err
	}
	document, err := s.documents.Read(file)
	if err != nil || document.Text.LineStart(line) == document.Text.Len() {
		return Commit{}, err
	}
	content, err := document.Encoding.Encode(document.Text)
	if err != nil {
		return Commit{}, err
	}
	before, err := document.Encoding.Encode(text.New(document.Text.Slice(0, document.Text.LineStart(line))))
	if err != nil {
		return Commit{}, err
	}
	return r.Blame(ctx, path, content, len(before))
}

// Branches lists the branches that can be switched to.
func (s *SourceControl) Branches(ctx context.Context) ([]Branch, error) {
	r, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	return r.Branches(ctx)
}
