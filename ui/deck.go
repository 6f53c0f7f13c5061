// Package ui is what both windows use: the theme, named commands and their
// keys, small widgets, and the windows themselves.
//
// Everything here runs on the UI thread, which never waits. Snapshots arrive
// through Watch, and slow commands leave through Do or Load.
package ui

import (
	"context"
	"sync/atomic"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit"
)

// Deck is what a view is built with: the cockpit, the commands, and the window
// that shows it. The MFD's view is built anew when it is docked or torn off;
// whatever it registered through its Deck ends with it.
type Deck struct {
	Cockpit  *cockpit.Cockpit
	Commands *Commands
	Window   fyne.Window
	// FocusHome, if set, gives the keyboard to the view when it comes to the front and no part has it.
	FocusHome func()

	windows *Windows // nil when there are no real windows
	tips    *fyne.Container
	cancels []func()
	closed  bool
}

// NewDeck makes a Deck for a view in window.
func NewDeck(c *cockpit.Cockpit, commands *Commands, window fyne.Window) *Deck {
	return &Deck{Cockpit: c, Commands: commands, Window: window, tips: &fyne.Container{}}
}

// OnClose adds a step to Close.
func (d *Deck) OnClose(step func()) { d.cancels = append(d.cancels, step) }

// Close ends the view's subscriptions and withdraws its commands.
func (d *Deck) Close() {
	d.closed = true
	for _, cancel := range d.cancels {
		cancel()
	}
	d.cancels = nil
}

// Add registers commands for as long as the view lives.
func (d *Deck) Add(commands ...Command) {
	for _, command := range commands {
		d.OnClose(d.Commands.add(command))
	}
}

// Do makes a handler that runs work in the background. Its error goes to the alert line.
func (d *Deck) Do(work func(ctx context.Context) error) func() {
	return func() { d.Cockpit.Go(work) }
}

// Focus gives an object the keyboard, if it is in the window.
func (d *Deck) Focus(object fyne.Focusable) { d.Window.Canvas().Focus(object) }

func (d *Deck) keepKeyboard() {
	if d.FocusHome != nil && d.Window.Canvas().Focused() == nil {
		d.FocusHome()
	}
}

// Watch calls draw with a topic's value now, and on the UI thread after
// changes. A burst of changes gives one call, with the latest value.
func Watch[T any](d *Deck, topic *cockpit.Topic[T], draw func(T)) {
	var queued atomic.Bool
	d.OnClose(topic.Subscribe(func(T) {
		if !queued.Swap(true) {
			d.later(func() {
				queued.Store(false)
				draw(topic.Get())
			})
		}
	}))
	draw(topic.Get())
}

// Hear calls act on the UI thread for each occurrence of an event.
func Hear[T any](d *Deck, event *cockpit.Event[T], act func(T)) {
	d.OnClose(event.Subscribe(func(value T) { d.later(func() { act(value) }) }))
}

func (d *Deck) later(call func()) {
	if d.windows != nil && d.windows.silent.Load() {
		return
	}
	send := fyne.Do
	if d.windows != nil {
		send = d.windows.backlog.add
	}
	send(func() {
		if !d.closed {
			call()
		}
	})
}

// Request is the one outstanding background load of a view. The zero value is ready.
type Request struct{ cancel context.CancelFunc }

// Cancel drops the outstanding load, so that its answer is never shown.
func (r *Request) Cancel() {
	if r.cancel != nil {
		r.cancel()
	}
}

// Load cancels the request's last load, runs fetch in the background, and
// passes its result to show on the UI thread, unless a newer load has started.
func Load[T any](d *Deck, r *Request, fetch func(ctx context.Context) (T, error), show func(T, error)) {
	r.Cancel()
	ctx, cancel := context.WithCancel(context.Background())
	r.cancel = cancel
	d.Cockpit.Go(func(life context.Context) error {
		defer context.AfterFunc(life, cancel)()
		value, err := fetch(ctx)
		d.later(func() {
			if ctx.Err() == nil {
				show(value, err)
			}
		})
		return nil
	})
}
