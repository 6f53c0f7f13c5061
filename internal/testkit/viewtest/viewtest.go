// Package viewtest works real views over a real cockpit, with no display. A test
// adds the views that it is about, runs commands and presses keys as a user does,
// and checks what the screen shows or what the model holds.
//
// The test's goroutine is the UI thread, and the views get their updates while
// it acts or waits. Fyne has one app at a time, so these tests cannot be parallel.
package viewtest

import (
	"fmt"
	"sync"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/rig"
	"flightdeck/mfd"
	"flightdeck/pfd"
	"flightdeck/ui/shell"
)

// Cockpit opens an untrusted workspace as the windows do, with a config folder of its own, until the test ends.
// Nothing of .NET is started for it, so it is cheap.
func Cockpit(t *testing.T, dir string) *cockpit.Cockpit {
	t.Helper()
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	return Reopen(t, dir)
}

// TrustedCockpit is Cockpit for a workspace whose code may run. If it has a project, Roslyn loads it.
func TrustedCockpit(t *testing.T, dir string) *cockpit.Cockpit {
	t.Helper()
	c := Cockpit(t, dir)
	rig.Must(t, c.Trust.Grant())
	return c
}

// Reopen is Cockpit with the config folder of the test's earlier cockpit, as at the next start.
func Reopen(t *testing.T, dir string) *cockpit.Cockpit {
	t.Helper()
	c, err := cockpit.Open(cockpit.Options{Path: dir, GUI: true})
	rig.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

// Screen is the two windows, drawn in memory. The MFD starts as a tab of the PFD's window.
type Screen struct {
	*shell.Windows
	t     *testing.T
	queue *queue
	// looking is true while a condition is being checked.
	looking bool
}

// PFD shows a PFD with the given views, beside an empty MFD.
func PFD(t *testing.T, c *cockpit.Cockpit, addViews func(*pfd.Window)) *Screen {
	t.Helper()
	return Open(t, c, pfd.New(addViews), mfd.New(func(*mfd.Window) {}))
}

// MFD shows an MFD with the given views, in front of an empty PFD.
func MFD(t *testing.T, c *cockpit.Cockpit, addViews func(*mfd.Window)) *Screen {
	t.Helper()
	s := Open(t, c, pfd.New(func(*pfd.Window) {}), mfd.New(addViews))
	s.Run("window.switch")
	return s
}

// Open shows both windows until the test ends.
func Open(t *testing.T, c *cockpit.Cockpit, buildPFD, buildMFD shell.Builder) *Screen {
	t.Helper()
	app := test.NewApp()
	s := &Screen{t: t, queue: &queue{Driver: app.Driver()}}
	s.Windows = shell.Offscreen(queuedApp{app, s.queue}, c.Host, c.Preferences, buildPFD, buildMFD)
	t.Cleanup(func() {
		s.Close()
		c.Close() // its goroutines must not outlive this app
	})
	return s
}

// queuedApp is Fyne's test app with a real UI thread. The test app itself makes
// a call for that thread on whichever goroutine asks, so views would race.
type queuedApp struct {
	fyne.App
	queue *queue
}

func (a queuedApp) Driver() fyne.Driver { return a.queue }

// queue holds the calls for the UI thread until the test's goroutine makes them.
type queue struct {
	fyne.Driver
	mu    sync.Mutex
	calls []func()
}

func (q *queue) DoFromGoroutine(call func(), _ bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.calls = append(q.calls, call)
}

func (q *queue) drain() {
	q.mu.Lock()
	calls := q.calls
	q.calls = nil
	q.mu.Unlock()
	for _, call := range calls {
		call()
	}
}

// Await lets the views work until a condition holds, and otherwise fails with what the screen shows. The screen
// holds still for one check of the condition, even if the condition uses a method that waits, such as PositionOf.
func (s *Screen) Await(what string, holds func() bool) {
	s.t.Helper()
	if s.looking && holds() {
		return
	}
	defer func(before bool) { s.looking = before }(s.looking)
	rig.Await(s.t, what, func() (fmt.Stringer, bool) {
		s.queue.drain()
		s.looking = true
		return s, holds()
	})
}
