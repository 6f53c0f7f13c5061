package store

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// settle is how long the Watcher waits to gather the burst of events that one save causes.
	settle = 40 * time.Millisecond
	// pollEvery applies only to paths that the system refused to watch.
	pollEvery = time.Second
)

// Watcher reports changes to files and folders, including those that do not exist yet or that a rename replaces. If the
// system has no watches left, the Watcher polls instead. Callbacks run one at a time, on the Watcher's goroutine.
type Watcher struct {
	notify *fsnotify.Watcher // nil if the system refused to create a watcher
	settle time.Duration
	quit   chan struct{}
	done   chan struct{}
	// hurry asks for the callbacks now. The channel that it carries is closed once they have run.
	hurry chan chan struct{}
	// markers maps each file that CatchUp has made to a channel that the file's event closes.
	markers sync.Map

	// tree, if set, serves every folder under treeRoot, and sends its paths to fromTree.
	tree     *treeWatch
	fromTree chan string

	mu       sync.Mutex
	treeRoot string
	watches  map[*watch]struct{}
	folders  map[string]int // how many watches use each folder
	starved  func()
}

type watch struct {
	path    string
	isDir   bool
	changed func(paths []string)

	real    string // path, after symlinks
	folder  string // the nearest existing folder, where events arrive; "" when polling
	stamps  map[string]stamp
	pending map[string]struct{}
}

type stamp struct{ size, modified int64 }

// NewWatcher starts a Watcher, which Close ends.
func NewWatcher() *Watcher { return NewQuickWatcher(settle) }

// NewTreeWatcher is NewWatcher for many paths under one folder, which stay free to be renamed on Windows too.
func NewTreeWatcher(root string) *Watcher {
	w := NewWatcher()
	changed := func(path string) {
		select {
		case w.fromTree <- path:
		case <-w.quit:
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tree = watchTree(root, changed, func() {
		w.mu.Lock()
		w.treeRoot = ""
		w.mu.Unlock()
		changed("")
	})
	if w.tree != nil {
		w.treeRoot = root
	}
	return w
}

// NewQuickWatcher is NewWatcher for a caller that would rather hear of one save twice than wait the usual time.
func NewQuickWatcher(settle time.Duration) *Watcher {
	w := &Watcher{
		settle: settle,
		quit:   make(chan struct{}), done: make(chan struct{}), hurry: make(chan chan struct{}), fromTree: make(chan string),
		watches: map[*watch]struct{}{}, folders: map[string]int{}, starved: func() {},
	}
	w.notify, _ = fsnotify.NewWatcher()
	go w.run()
	return w
}

// OnStarved sets a callback that is called once, when the system has no watches left. The callback must not call the
// Watcher.
func (w *Watcher) OnStarved(callback func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.starved = sync.OnceFunc(callback)
}

// File calls changed after the file is written, created, replaced or removed.
func (w *Watcher) File(path string, changed func()) (cancel func()) {
	return w.add(&watch{path: path, changed: func([]string) { changed() }})
}

// Dir calls changed with the entries directly in dir that have changed. It passes dir itself if dir was created or
// removed, or if events were lost.
func (w *Watcher) Dir(dir string, changed func(paths []string)) (cancel func()) {
	return w.add(&watch{path: dir, isDir: true, changed: changed})
}

// Close stops the Watcher and waits for a running callback.
func (w *Watcher) Close() {
	close(w.quit)
	<-w.done
	if w.tree != nil {
		w.tree.close()
	}
	if w.notify != nil {
		_ = w.notify.Close()
	}
}

func (w *Watcher) add(x *watch) func() {
	w.mu.Lock()
	defer w.mu.Unlock()
	x.pending = map[string]struct{}{}
	w.watches[x] = struct{}{}
	w.anchor(x)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.watches, x)
		w.leave(x.folder)
		x.folder = ""
	}
}

// anchor attaches a watch to the nearest folder that exists now.
func (w *Watcher) anchor(x *watch) {
	previous := x.folder
	defer w.leave(previous)
	x.real, x.folder = Resolve(x.path), ""
	folder := x.nearestFolder()
	var err error = syscall.ENOSPC
	if w.treeRoot != "" && Within(w.treeRoot, folder) {
		err = nil
	} else if w.notify != nil {
		err = w.notify.Add(folder)
	}
	if err != nil {
		if errors.Is(err, syscall.ENOSPC) {
			w.starved()
		}
		x.stamps = x.scan()
		return
	}
	x.folder = folder
	w.folders[folder]++
	if x.nearestFolder() != folder { // a nearer folder appeared before the system's watch was in place
		w.anchor(x)
	}
}

func (w *Watcher) leave(folder string) {
	if folder == "" {
		return
	}
	w.folders[folder]--
	if w.folders[folder] == 0 {
		delete(w.folders, folder)
		if w.notify != nil {
			_ = w.notify.Remove(folder)
		}
	}
}

func (x *watch) nearestFolder() string {
	folder := x.real
	if !x.isDir {
		folder = filepath.Dir(folder)
	}
	for {
		if isFolder(folder) || filepath.Dir(folder) == folder {
			return folder
		}
		folder = filepath.Dir(folder)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (x *watch) scan() map[string]stamp {
	paths := []string{x.path}
	if x.isDir {
		entries, _ := os.ReadDir(x.path)
		paths = nil
		for _, entry := range entries {
			paths = append(paths, filepath.Join(x.path, entry.Name()))
		}
	}
	stamps := map[string]stamp{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamps[path] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return stamps
}

func (w *Watcher) run() {
	defer close(w.done)
	var events <-chan fsnotify.Event
	var failures <-chan error
	if w.notify != nil {
		events, failures = w.notify.Events, w.notify.Errors
	}
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	var settled <-chan time.Time
	for {
		select {
		case <-w.quit:
			return
		case <-settled:
			settled = nil
			w.deliver()
			continue
		case delivered := <-w.hurry:
			w.each((*watch).poll)
			w.deliver()
			close(delivered)
			continue
		case event := <-events:
			w.note(event.Name)
		case path := <-w.fromTree:
			w.note(path)
		case <-failures:
			w.note("")
		case <-poll.C:
			w.each((*watch).poll)
		}
		if settled == nil {
			settled = time.After(w.settle)
		}
	}
}

// note takes a changed path, or "" if a queue has overflowed, so that anything may have changed.
func (w *Watcher) note(path string) {
	w.noteMarker(path)
	folder := filepath.Dir(path) // once, because a tree's watch reports each file of a build to thousands of watches
	w.each(func(x *watch) { x.note(cmp.Or(path, x.real), folder) })
}

func (w *Watcher) each(visit func(*watch)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for x := range w.watches {
		visit(x)
	}
}

func (x *watch) note(name, folder string) {
	rest, above := strings.CutPrefix(x.real, name)
	switch {
	case above && (rest == "" || os.IsPathSeparator(rest[0])):
		x.pending[x.path] = struct{}{}
	case x.isDir && x.folder == x.real && folder == x.real:
		x.pending[filepath.Join(x.path, filepath.Base(name))] = struct{}{}
	}
}

func (x *watch) poll() {
	if x.folder != "" {
		return
	}
	now := x.scan()
	for _, stamps := range []map[string]stamp{now, x.stamps} {
		for path := range stamps {
			if now[path] != x.stamps[path] {
				x.pending[path] = struct{}{}
			}
		}
	}
	x.stamps = now
}

func (w *Watcher) deliver() {
	var calls []func()
	w.each(func(x *watch) {
		if len(x.pending) == 0 {
			return
		}
		if _, itself := x.pending[x.path]; itself {
			w.anchor(x)
		}
		paths := slices.Sorted(maps.Keys(x.pending))
		clear(x.pending)
		calls = append(calls, func() { x.changed(paths) })
	})
	for _, call := range calls {
		call()
	}
}
