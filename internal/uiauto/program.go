package uiauto

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	pollEvery = 25 * time.Millisecond
	// firstWindowWait lets an agent ask for the window straight after starting the program.
	firstWindowWait = 8 * time.Second
	// effectWait is how long a window manager or a program may take to do what it was asked.
	effectWait = 2 * time.Second
	// settleWait is how long a handler may run before its input counts as delivered anyway.
	settleWait = 5 * time.Second
)

// Program is the user interface of one process. Any number of goroutines may
// read it at once, but only one may send it input.
type Program struct {
	desktop Desktop
	seen    atomic.Bool // whether the program has ever had a window
	inputs  atomic.Int64
	unshown sync.Map // the names of the roots whose window never appeared

	// counted is the last view of a RowList whose rows have been counted.
	counted atomic.Pointer[rowView]

	lastClick   image.Point
	lastClickAt time.Time
}

// New makes a Program, which takes ownership of desktop.
func New(desktop Desktop) *Program { return &Program{desktop: desktop} }

// Close disconnects from the process.
func (p *Program) Close() { p.desktop.Close() }

// Inputs counts the inputs that have been sent to the program.
func (p *Program) Inputs() int64 { return p.inputs.Load() }

// HasWindows reports whether any window is left.
func (p *Program) HasWindows() bool {
	windows, _ := p.desktop.Windows()
	return len(windows) > 0
}

// Settle waits for the program to handle its input, and reports whether it has.
func (p *Program) Settle(ctx context.Context) (handled bool, err error) {
	limited, cancel := context.WithTimeout(ctx, settleWait)
	defer cancel()
	err = p.desktop.Settle(limited)
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return false, nil
	}
	return err == nil, err
}

func (p *Program) settle(ctx context.Context) error {
	_, err := p.Settle(ctx)
	return err
}

// windows returns at least one window, or fails.
func (p *Program) windows(ctx context.Context) (windows []Window, err error) {
	wait := firstWindowWait
	if p.seen.Load() {
		wait = 0
	}
	found, err := Poll(ctx, wait, func() (bool, error) {
		windows, err = p.desktop.Windows()
		return len(windows) > 0, err
	})
	if err == nil && !found {
		return nil, Fail(CodeNoWindow,
			"the program has no window: if it is still starting, wait for one with ui_wait_for; else read its output")
	}
	p.seen.CompareAndSwap(false, found)
	return windows, err
}

// front is the window that a person would say the program is showing.
func front(windows []Window) Window {
	for _, suits := range []func(Window) bool{
		func(w Window) bool { return !w.popup() && !w.Hidden },
		func(w Window) bool { return !w.popup() },
	} {
		if i := slices.IndexFunc(windows, suits); i >= 0 {
			return windows[i]
		}
	}
	return windows[0]
}

func windowByID(windows []Window, id WindowID) (Window, bool) {
	if i := slices.IndexFunc(windows, func(w Window) bool { return w.ID == id }); i >= 0 {
		return windows[i], true
	}
	return Window{}, false
}

// Poll calls holds until it reports true or fails, or until the time is up. It calls holds at least once.
func Poll(ctx context.Context, patience time.Duration, holds func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(patience)
	for delay := time.Millisecond; ; delay = min(2*delay, pollEvery) {
		asked := time.Now()
		if ok, err := holds(); ok || err != nil || !time.Now().Before(deadline) {
			return ok, err
		}
		// A slow check is repeated less often, which leaves the program time for its own work.
		if err := Sleep(ctx, min(max(delay, time.Since(asked)), time.Until(deadline))); err != nil {
			return false, err
		}
	}
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}
