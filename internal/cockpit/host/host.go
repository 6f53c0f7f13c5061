// Package host is what every feature of the cockpit stands on: the workspace's
// folder, topics, goroutines, commands, trust, settings, error codes, and the
// places where a feature reports (alerts, activity, output and problems).
//
// # Goroutines
//
// A feature starts every goroutine through Go, and Close waits for them all. A
// feature's methods may be called from any goroutine. Methods that take a context
// may block, so the UI thread calls them through Go.
//
// # Lock order
//
// A feature guards its state with its own locks. While it holds one, it may call
// only features in the rows below it (see docs/architecture.md), so locks are
// always taken from the top row downwards. The lock inside a Topic or an Event is
// the innermost of all: Get may be called under any lock.
//
// News travels upwards through topics and events. A feature follows them on a
// goroutine of its own, with Follow, OnChange or OnEvent, and may then take its
// time, read the disk and call any feature that it knows.
//
// SubscribeInline is the exception, for bookkeeping that must keep step with the
// publisher, such as moving a breakpoint with each edit. The subscriber runs on the
// publisher's goroutine, perhaps under the publisher's lock, which is against the
// order above. So it works in memory only, and any lock that it takes must be one
// that its feature never holds while it calls a command of the publisher.
package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"flightdeck/internal/store"
)

// Host is the ground of one open workspace.
type Host struct {
	// Root is the workspace's folder: absolute, with symlinks resolved.
	Root string
	// GUI means that a person is at Flightdeck's windows.
	GUI bool

	Alerts   *Alerts
	Activity *Activity
	Output   *Output
	Problems *Problems
	Trust    *Trust
	Settings *Settings
	Commands *Commands
	Families *Families
	Keyboard *Keyboard
	Secrets  *Secrets
	Watcher  *store.Watcher

	ctx     context.Context
	cancel  context.CancelFunc
	started chan struct{}

	mu      sync.Mutex
	closed  bool
	closers []func()
	// catchUps are the steps of CatchUp.
	catchUps []func(context.Context)
	running  sync.WaitGroup
}

// New makes the host of the workspace at root. With trusted, the workspace's code may run until Close.
func New(root string, trusted, gui bool) *Host {
	h := &Host{
		Root: root, GUI: gui, Watcher: store.NewTreeWatcher(root), started: make(chan struct{}),
		Activity: newActivity(), Output: NewOutput(), Problems: newProblems(), Commands: NewCommands(),
		Families: newFamilies(), Keyboard: &Keyboard{},
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.Alerts = newAlerts(h)
	h.Watcher.OnStarved(func() {
		h.Alerts.Raise(Alert{Key: "watches", Level: LevelInfo, Text: "The system has no file watches left, so outside changes " +
			"show a few seconds late. On Linux, raise fs.inotify.max_user_watches and max_user_instances with sysctl."})
	})
	h.Trust = newTrust(h, trusted)
	h.Settings = newSettings(h)
	h.Secrets = newSecrets(h.Commands)
	DeclareAction(h.Commands, "file.trust", "File: Trust This Folder", func(context.Context) error { return h.Trust.Grant() })
	DeclareImmediate(h.Commands, "output.clear", "View: Clear Output", h.Output.Clear)
	return h
}

// Start releases the goroutines that the features' constructors have asked for. They wait until
// every feature is there, so that a late feature misses nothing that an early one publishes.
func (h *Host) Start() { close(h.started) }

// Close ends every goroutine and child process of the cockpit, and waits for them.
func (h *Host) Close() {
	h.mu.Lock()
	closers, again := h.closers, h.closed
	h.closed = true
	h.mu.Unlock()
	if again {
		return
	}
	h.cancel()
	h.Watcher.Close()
	for _, closer := range slices.Backward(closers) {
		closer()
	}
	h.running.Wait()
}

// OnClose adds a step to Close. Steps run newest first, after the host's
// context has ended and before its goroutines are waited for.
func (h *Host) OnClose(closer func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closers = append(h.closers, closer)
}

// CatchUp brings the cockpit up to date with the disk, for a caller that may have changed files a moment ago.
func (h *Host) CatchUp(ctx context.Context) {
	h.Watcher.CatchUp(ctx)
	h.mu.Lock()
	steps := h.catchUps
	h.mu.Unlock()
	for _, step := range steps {
		step(ctx)
	}
}

// OnCatchUp adds a step to CatchUp, for a feature that learns of changes on a goroutine of its own. The steps run in
// order, after the callbacks of the Watcher.
func (h *Host) OnCatchUp(step func(context.Context)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.catchUps = append(h.catchUps, step)
}

// Context ends when Close starts.
func (h *Host) Context() context.Context { return h.ctx }

// Go runs work in the background, with a context that ends at Close. An error other than a
// cancellation goes to the alert line. Once Close has started, Go runs nothing and reports false.
func (h *Host) Go(work func(ctx context.Context) error) (accepted bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return false
	}
	h.running.Go(func() {
		if h.GUI {
			defer h.reportPanic()
		}
		select {
		case <-h.started:
		case <-h.ctx.Done():
		}
		err := work(h.ctx)
		if h.ctx.Err() == nil && !errors.Is(err, context.Canceled) {
			h.Alerts.Notify(err)
		}
	})
	return true
}

// reportPanic keeps a bug in background work from closing the person's windows.
func (h *Host) reportPanic() {
	if fault := recover(); fault != nil {
		slog.Error("background work panicked", "panic", fault, "stack", string(debug.Stack()))
		h.Alerts.Report("panic", fmt.Errorf("a part of Flightdeck has failed (%v): save your work and restart it", fault))
	}
}

// Abs gives the absolute form of a path that may be relative to the workspace.
// Inside the cockpit every path is absolute.
func (h *Host) Abs(path string) string {
	path = filepath.Clean(filepath.FromSlash(path))
	if !filepath.IsAbs(path) {
		path = filepath.Join(h.Root, path)
	} else if !store.Within(h.Root, path) {
		// The workspace may have been reached through a symlink.
		if resolved := store.Resolve(path); store.Within(h.Root, resolved) {
			return resolved
		}
	}
	return store.Spelled(h.Root, path)
}

// Rel gives a path as output shows it.
func (h *Host) Rel(path string) string { return store.Display(h.Root, path) }

// Relative rewrites the workspace's paths in a message as output shows them.
func (h *Host) Relative(message string) string {
	return strings.ReplaceAll(message, h.Root+string(filepath.Separator), "")
}

// RootIsGone reports whether the workspace's folder has been deleted or moved.
func (h *Host) RootIsGone() bool {
	_, err := os.Stat(h.Root)
	return errors.Is(err, fs.ErrNotExist)
}

// PersonalFile is the path of a file that belongs to this user and workspace.
func (h *Host) PersonalFile(name string) string {
	return filepath.Join(store.PersonalDir(h.Root), name)
}
