package store

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"time"
)

// catchUpLimit keeps a callback that hangs, or an event that was lost, from holding up the caller for good.
const catchUpLimit = 3 * time.Second

// CatchUp returns once the callbacks have run for every change that was made before the call. It must not be called
// from a callback.
func (w *Watcher) CatchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
	defer cancel()
	w.awaitEvents(ctx)
	delivered := make(chan struct{})
	select {
	case w.hurry <- delivered:
	case <-w.quit:
		return
	case <-ctx.Done():
		return
	}
	select {
	case <-delivered:
	case <-ctx.Done():
	}
}

// awaitEvents waits for the system's events up to now. They arrive in order, so it makes a marker file and waits for
// that file's event.
func (w *Watcher) awaitEvents(ctx context.Context) {
	dir := filepath.Join(RuntimeDir(), "markers")
	if w.notify == nil || os.MkdirAll(dir, 0o700) != nil || w.notify.Add(dir) != nil {
		return
	}
	marker, seen := filepath.Join(dir, rand.Text()), make(chan struct{})
	w.markers.Store(marker, seen)
	defer w.markers.Delete(marker)
	if os.WriteFile(marker, nil, 0o600) != nil {
		return
	}
	defer func() { _ = os.Remove(marker) }()
	select {
	case <-seen:
	case <-w.quit:
	case <-ctx.Done():
	}
}

func (w *Watcher) noteMarker(path string) {
	seen, awaited := w.markers.LoadAndDelete(path)
	if awaited {
		close(seen.(chan struct{}))
	}
}
