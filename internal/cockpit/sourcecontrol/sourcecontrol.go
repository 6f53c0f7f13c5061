// Package sourcecontrol is the workspace's git repository: what has changed in it, and staging, discarding,
// committing, branching, pulling and pushing.
//
// One goroutine reads git's status, and only while a person is at the windows. Commands that change the repository
// run one at a time, each on its caller's goroutine.
package sourcecontrol

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/explorer"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/git"
	"flightdeck/internal/git/repository"
	"flightdeck/internal/store"
)

// A watch on every folder would not scale, so what other programs do to files is found by asking git again.
const (
	leastPause = 3 * time.Second
	// restPerWork keeps that asking within half a percent of a core, however large the repository is.
	restPerWork = 200
	// longestPause bounds the pause after a status that was slow only once, as on a cold disk.
	longestPause = 2 * time.Minute
)

// The types that the views need of the engine.
type (
	// Change is a changed file.
	Change = repository.Change
	// Kind is how a file has changed.
	Kind = repository.Kind
	// Branch is a branch that can be switched to.
	Branch = repository.Branch
	// Commit is a commit of one file.
	Commit = repository.Commit
	// Subject names two versions of a file.
	Subject = repository.Subject
	// Comparison is the difference between two versions of a file.
	Comparison = repository.Comparison
)

// The values that the views need of the engine.
const (
	Added      = repository.Added
	Deleted    = repository.Deleted
	Untracked  = repository.Untracked
	Conflicted = repository.Conflicted
	Merge      = repository.Merge
	Ours       = repository.Ours
	Theirs     = repository.Theirs
	// Inside marks a folder that holds a changed file.
	Inside Kind = '.'
)

// Short abbreviates a commit's hash.
func Short(hash string) string { return repository.Short(hash) }

// State is the repository at one moment.
type State struct {
	repository.Status
	// Known is false until git has been asked for the first time.
	Known bool
	// Top is the folder of the working tree, which may lie above the workspace. It is "" if there is no repository.
	Top string
	// Problem says why the repository cannot be read.
	Problem string
	// Marks has the kind of each changed file, and Inside for its folders, by absolute path.
	Marks map[string]Kind
}

// Abs gives the place on disk of a path of the repository.
func (s *State) Abs(path string) string { return repository.Repository{Top: s.Top}.Abs(path) }

// PathOf is the reverse of Abs. It reports false for a file that is not in the repository.
func (s *State) PathOf(file string) (path string, inside bool) {
	if s.Top == "" || file == "" || !store.Within(s.Top, file) {
		return "", false
	}
	return store.Display(s.Top, file), true
}

func (s *State) same(other *State) bool {
	return s.Known == other.Known && s.Top == other.Top && s.Problem == other.Problem && s.Head == other.Head &&
		slices.Equal(s.Conflicts, other.Conflicts) && slices.Equal(s.Staged, other.Staged) &&
		slices.Equal(s.Unstaged, other.Unstaged)
}

func (s *State) mark() {
	s.Marks = map[string]Kind{}
	for _, change := range slices.Concat(s.Unstaged, s.Staged, s.Conflicts) {
		file := s.Abs(change.Path)
		s.Marks[file] = change.Kind
		for dir := filepath.Dir(file); len(dir) > len(s.Top) && s.Marks[dir] == 0; dir = filepath.Dir(dir) {
			s.Marks[dir] = Inside
		}
	}
}

// SourceControl is the repository that holds the workspace.
type SourceControl struct {
	*host.Topic[*State]
	// Readings counts the times that git has been asked. A file may have changed again although the State has not.
	Readings *host.Topic[int]

	host      *host.Host
	documents *documents.Documents

	state    host.Publisher[*State]
	readings host.Counter
	found    host.Publisher[repository.Repository]
	// cancel ends the command that is changing the repository. It is nil while there is none.
	cancel host.Publisher[context.CancelFunc]
	wake   host.Wakeup

	// changing is taken before reading.
	changing, reading sync.Mutex
	watches           host.WatchSet // guarded by reading
}

// New starts to follow the repository, if a person is at the windows.
func New(h *host.Host, docs *documents.Documents, files *explorer.Explorer) *SourceControl {
	s := &SourceControl{host: h, documents: docs, wake: host.NewWakeup()}
	s.Topic, s.Readings = &s.state.Topic, &s.readings.Topic
	s.state.Set(&State{})
	s.declareCommands()
	if h.GUI {
		docs.Saved.SubscribeInline(func(string) { s.Refresh() })
		docs.Reloads.SubscribeInline(func(int) { s.Refresh() })
		files.SubscribeInline(func([]workspace.Node) { s.Refresh() })
		h.Trust.SubscribeInline(func(bool) { s.Refresh() })
		h.Go(s.follow)
	}
	return s
}

// Refresh has git asked again soon. It never blocks.
func (s *SourceControl) Refresh() { s.wake.Signal() }

func (s *SourceControl) follow(ctx context.Context) error {
	for {
		start := time.Now()
		s.read(ctx)
		took := time.Since(start)
		host.Sleep(ctx, min(took, leastPause)) // files that never stop changing get half a core at most
		if !s.wake.Wait(ctx, start.Add(min(max(took*restPerWork, leastPause), longestPause))) {
			return nil
		}
	}
}

// read asks git for the status, and publishes it if it is new.
func (s *SourceControl) read(ctx context.Context) {
	s.reading.Lock()
	defer s.reading.Unlock()
	now := &State{Known: true}
	r, err := s.open(ctx)
	if err == nil {
		now.Top = r.Top
		now.Status, err = r.Status(ctx)
	}
	if ctx.Err() != nil {
		return
	}
	watched := []string{r.GitDir, filepath.Join(r.GitDir, "logs")}
	if err != nil {
		watched = nil
		s.found.Set(repository.Repository{})
		if !errors.Is(err, errNoRepository) {
			now.Problem = err.Error()
		}
	}
	s.watches.Replace(watched, func(dir string) func() {
		s.Refresh() // the folder may have changed between reading it and watching it
		return s.host.Watcher.Dir(dir, func([]string) { s.Refresh() })
	})
	if before := s.Get(); !now.same(before) {
		now.mark()
		s.state.Set(now)
		if now.Commit != before.Commit {
			s.documents.HeadMoved()
		}
	}
	s.readings.Increment()
}

var errNoRepository = host.Fail("no_repository", "this folder is in no git repository; run Git: Initialize Repository")

// open returns the repository, with the trust that the workspace has now.
func (s *SourceControl) open(ctx context.Context) (r repository.Repository, err error) {
	entry := git.Dir(s.host.Root)
	if entry == "" {
		return r, errNoRepository
	}
	if r = s.found.Get(); r.Top != filepath.Dir(entry) {
		r, err = repository.Open(ctx, s.host.Root)
		s.found.Set(r)
	}
	r.Trusted = s.host.Trust.Get()
	return r, err
}

// change runs a command that changes the repository, and then brings the State and the open files up to date.
func (s *SourceControl) change(
	ctx context.Context, activity string, work func(context.Context, repository.Repository) error,
) error {
	const activityKey = "git"
	if err := s.host.Trust.Require(); err != nil {
		return err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	r, err := s.open(ctx)
	if err != nil {
		return err
	}
	s.host.Alerts.Clear(undoAlert)
	working, cancel := context.WithCancel(ctx)
	s.cancel.Set(cancel)
	s.host.Activity.Progress(activityKey, activity)
	s.host.Go(func(context.Context) error {
		s.offerCancel(working)
		return nil
	})
	err = work(working, r)
	cancel()
	s.cancel.Set(nil)
	s.host.Watcher.CatchUp(ctx)
	s.read(ctx)
	s.host.Activity.Progress(activityKey, "")
	if failure, ok := errors.AsType[*repository.Error](err); ok {
		s.host.Output.Append(host.CategoryRun, "git "+failure.Command+"\n"+failure.Output)
	}
	return err
}

// offerCancel offers to cancel a command that takes long, as a hook or a remote may, until the command's context ends.
func (s *SourceControl) offerCancel(working context.Context) {
	const key, patience = "git-waiting", 2 * time.Second
	host.Sleep(working, patience)
	if working.Err() != nil {
		return
	}
	s.host.Alerts.Raise(host.Alert{Key: key, Level: host.LevelCaution, Text: "Waiting for git…", Choices: []host.Choice{
		{Label: "Cancel", Run: func() error { return s.stop(working) }},
	}})
	<-working.Done()
	s.host.Alerts.Clear(key)
}

// save saves those of the files that have unsaved changes, so that git acts on what the person sees.
func (s *SourceControl) save(r repository.Repository, paths []string) error {
	for _, path := range paths {
		if document, open := s.documents.Lookup(r.Abs(path)); open && document.Dirty {
			if err := s.documents.Save(document.File); err != nil {
				return err
			}
		}
	}
	return nil
}
