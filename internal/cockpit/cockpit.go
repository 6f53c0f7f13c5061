// Package cockpit is the one headless model behind the windows, the command
// line and the agent: commands go in, immutable snapshots come out.
//
// Each feature is a small type with its own lock, in files named after it. Its
// methods are the commands, and may be called from any goroutine; those that
// take a context may block, and the UI thread calls them through Go. Its Topics
// are the snapshots. All features are created before any is started, so a
// start method may subscribe to any other. Every goroutine is started by Go,
// and Close waits for them all.
package cockpit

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
	"sync"

	"flightdeck/internal/store"
)

// Options say what to open, and for whom.
type Options struct {
	Path string // a folder, solution or project
	// Trusted lets the workspace's code run, for this run only.
	Trusted bool
	// GUI means that a person is at the windows. Only then are the last open
	// files restored and Roslyn loaded before something asks for it.
	GUI bool
}

// Cockpit is one open workspace.
type Cockpit struct {
	Options Options
	Root    string // the workspace's folder: absolute, with symlinks resolved

	Alerts     *Alerts
	Activity   *Activity
	Output     *Output
	Problems   *Problems
	Trust      *Trust
	Settings   *Settings
	Solution   *Solution
	Documents  *Documents
	Analysis   *Analysis
	Modes      *Modes
	Flow       *Flow
	EFB        *EFB
	Launch     *Launch
	Debug      *Debug
	Services   *Services
	Hypotheses *Hypotheses
	Agents     *Agents
	GUI        *GUI
	Hops       *Hops

	watcher *store.Watcher
	ctx     context.Context // ends when Close starts
	cancel  context.CancelFunc

	mu      sync.Mutex
	closed  bool
	closers []func()
	running sync.WaitGroup
}

// Open returns at once; slow work goes on in the background. It fails only if
// the path is not there: any other fault becomes an alert.
func Open(options Options) (*Cockpit, error) {
	root, err := Locate(options.Path)
	if err != nil {
		return nil, err
	}
	c := &Cockpit{Options: options, Root: root, watcher: store.NewWatcher()}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.Alerts, c.Activity, c.Output, c.Problems = &Alerts{c: c}, &Activity{}, newOutput(), &Problems{}
	c.watcher.OnStarved(func() {
		c.Alerts.Raise(Alert{Key: "watches", Level: LevelInfo, Text: "The system has no file watches left, so outside changes " +
			"show a few seconds late. On Linux, raise fs.inotify.max_user_watches and max_user_instances with sysctl."})
	})
	// In this order, so that a constructor may use the features before it.
	c.Trust = newTrust(c)
	c.Settings = newSettings(c)
	c.Solution = newSolution(c)
	c.Documents = newDocuments(c)
	c.Analysis = newAnalysis(c)
	c.Modes = newModes(c)
	c.Flow = newFlow(c)
	c.EFB = newEFB(c)
	c.Launch = newLaunch(c)
	c.GUI = newGUI(c)
	c.Debug = newDebug(c)
	c.Services = newServices(c)
	c.Agents = newAgents(c)
	c.Hypotheses = newHypotheses(c)
	c.Hops = newHops(c)
	for _, feature := range []interface{ start() }{
		c.Settings, c.Solution, c.Analysis, c.Modes, c.Flow, c.EFB, c.Launch, c.Debug, c.Services, c.GUI, c.Agents, c.Hypotheses,
		c.Hops,
		c.Documents, // last, so that the others hear of the files that it restores
	} {
		feature.start()
	}
	return c, nil
}

// Close ends every goroutine and child process of the cockpit, and waits for them.
func (c *Cockpit) Close() {
	c.mu.Lock()
	closers, again := c.closers, c.closed
	c.closed = true
	c.mu.Unlock()
	if again {
		return
	}
	c.cancel()
	c.watcher.Close()
	for _, closer := range slices.Backward(closers) {
		closer()
	}
	c.running.Wait()
}

// onClose adds a step to Close. Steps run newest first, after the cockpit's
// context has ended and before its goroutines are waited for.
func (c *Cockpit) onClose(closer func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closers = append(c.closers, closer)
}

// Go runs work in the background, with a context that ends at Close. An error
// other than a cancellation goes to the alert line.
func (c *Cockpit) Go(work func(ctx context.Context) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	c.running.Go(func() {
		if c.Options.GUI {
			defer c.survive()
		}
		if err := work(c.ctx); c.ctx.Err() == nil && !errors.Is(err, context.Canceled) {
			c.Alerts.Notify(err)
		}
	})
}

// survive keeps a bug in background work from closing the person's windows.
func (c *Cockpit) survive() {
	if fault := recover(); fault != nil {
		slog.Error("background work panicked", "panic", fault, "stack", string(debug.Stack()))
		c.Alerts.Report("panic", fmt.Errorf("a part of Flightdeck has failed (%v): save your work and restart it", fault))
	}
}

// Abs gives the absolute form of a path that may be relative to the workspace.
// Inside the cockpit every path is absolute.
func (c *Cockpit) Abs(path string) string {
	if path = filepath.FromSlash(path); !filepath.IsAbs(path) {
		return filepath.Join(c.Root, path)
	}
	if path = filepath.Clean(path); !store.Within(c.Root, path) {
		// The workspace may have been reached through a symlink.
		if resolved := store.Resolve(path); store.Within(c.Root, resolved) {
			return resolved
		}
	}
	return path
}

// Rel gives a path as output shows it.
func (c *Cockpit) Rel(path string) string { return store.Display(c.Root, path) }

func (c *Cockpit) rootIsGone() bool {
	_, err := os.Stat(c.Root)
	return errors.Is(err, fs.ErrNotExist)
}

// personalFile is the path of a file that belongs to this user and workspace.
func (c *Cockpit) personalFile(name string) string {
	return filepath.Join(store.PersonalDir(c.Root), name)
}
