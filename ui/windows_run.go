package ui

import (
	"context"
	"time"
)

// closeGrace is how long a signal waits for the UI thread to close the views.
const closeGrace = time.Second

// Run runs the windows until the user quits or ctx ends. It then calls exit,
// which must end the process, with the workspace to open next if there is one.
//
// It never returns, because Fyne's own shutdown can deadlock with its last event.
func (w *Windows) Run(ctx context.Context, exit func(next string)) {
	go func() {
		next := ""
		select {
		case <-w.closed:
			next = w.next
		case <-ctx.Done():
			w.pfd.deck.later(w.quit)
			select {
			case <-w.closed:
			case <-time.After(closeGrace): // Fyne catches signals too, and may have stopped first
			}
		}
		w.silent.Store(true)
		exit(next)
	}()
	w.app.Run()
	w.closeViews()
	select {}
}

func (w *Windows) quit() {
	if w.pfd.deck.closed {
		return
	}
	w.placement = w.current()
	w.remember()
	w.mfd.deck.Window.Hide()
	w.pfd.deck.Window.Hide()
	w.closeViews()
}

func (w *Windows) closeViews() {
	if !w.pfd.deck.closed {
		w.silent.Store(true)
		w.mfd.deck.Close()
		w.pfd.deck.Close()
		w.finder.Close()
		close(w.closed)
	}
}
