package store

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWatcherPollsWhenTheSystemRefuses(t *testing.T) {
	watcher := &Watcher{quit: make(chan struct{}), done: make(chan struct{}), watches: map[*watch]struct{}{},
		starved: func() {}}
	go watcher.run()
	defer watcher.Close()
	path, changed := filepath.Join(t.TempDir(), "f"), make(chan struct{}, 8)
	watcher.File(path, func() { changed <- struct{}{} })
	if err := os.WriteFile(path, []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	<-changed // the test's own time-out reports a failure
}
