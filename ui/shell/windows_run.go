package shell

import (
	"context"
	"time"
)

// closeGrace is how long a signal waits for the UI thread to close the views.
const closeGrace = time.Second

// Run runs the windows until the person quits or ctx ends. It then calls exit,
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
			w.pfd.Post(w.quit)
			select {
			case <-w.closed:
			case <-time.After(closeGrace): // Fyne catches signals too, and may have stopped first
			}
		}
		w.stopped.Store(true)
		exit(next)
	}()
	w.app.Run()
	w.Close()
	select {}
}

func (w *Windows) quit() {
	if w.pfd.Closed() {
		return
	}
	w.placement = w.current()
	w.remember()
	w.mfd.FyneWindow().Hide()
	w.pfd.FyneWindow().Hide()
	w.Close()
}

// Close ends the views of both windows.
func (w *Windows) Close() {
	if !w.pfd.Closed() {
		w.stopped.Store(true)
		w.mfd.Close()
		w.pfd.Close()
		if w.finder != nil {
			w.finder.Close()
		}
		close(w.closed)
	}
}
