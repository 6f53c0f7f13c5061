// Package journal keeps unsaved buffers on disk, so that they outlive a crash.
// A buffer's journal holds its text once and then each edit, so a keystroke
// costs a few bytes however large the file is.
package journal

import (
	"bufio"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/robustio"

	"flightdeck/internal/store"
	"flightdeck/internal/text"
)

const (
	version   = 1
	extension = ".journal"
	lockName  = "lock"
	// maxAppends is the number of edits after which a journal is written afresh, to keep its replay quick.
	maxAppends = 20_000
)

// Origin says which file a buffer belongs to, and what that file held on disk.
type Origin struct {
	File     string
	Digest   string
	Encoding text.Encoding
}

type header struct {
	Version int
	Origin  Origin
	Text    string
}

// Set holds the journals of one running cockpit, in a folder that it keeps locked. Only one goroutine may use a Set.
type Set struct {
	dir     string
	lock    *flock.Flock
	writers map[string]*writer
}

type writer struct {
	origin   Origin
	path     string
	file     *os.File
	encoder  *gob.Encoder
	revision *text.Revision // the last revision that was written, or nil after a failure
	appends  int
}

// Open makes a Set under dir.
func Open(dir string) (*Set, error) {
	s := &Set{dir: filepath.Join(dir, rand.Text()), writers: map[string]*writer{}}
	if err := store.MakeDir(s.dir); err != nil {
		return nil, err
	}
	s.lock = flock.New(filepath.Join(s.dir, lockName))
	return s, s.lock.Lock()
}

// Keep makes the journals match the buffers that have unsaved changes now.
func (s *Set) Keep(unsaved map[Origin]*text.Revision) error {
	var failures []error
	wanted := map[string]bool{}
	for origin, revision := range unsaved {
		wanted[origin.File] = true
		if s.writers[origin.File] == nil {
			s.writers[origin.File] = &writer{path: filepath.Join(s.dir, rand.Text()+extension)}
		}
		failures = append(failures, s.writers[origin.File].record(origin, revision))
	}
	for file, w := range s.writers {
		if !wanted[file] {
			w.close()
			_ = os.Remove(w.path)
			delete(s.writers, file)
		}
	}
	return errors.Join(failures...)
}

// Close unlocks the Set, and leaves its journals on disk for the next start.
func (s *Set) Close() {
	for _, w := range s.writers {
		w.close()
	}
	_ = s.lock.Unlock()
	if len(s.writers) == 0 {
		_ = store.RemoveAll(s.dir)
	}
}

func (w *writer) close() {
	if w.file != nil {
		_ = w.file.Close()
	}
	w.file, w.revision = nil, nil
}

func (w *writer) record(origin Origin, now *text.Revision) error {
	if w.revision != nil && w.origin == origin && w.appends < maxAppends {
		for revision, change := range w.revision.Later() {
			if err := w.encoder.Encode(change.Edits); err != nil {
				break
			}
			w.revision, w.appends = revision, w.appends+1
		}
		if w.revision.Version >= now.Version {
			return nil
		}
	}
	w.close()
	return w.start(origin, now)
}

// start writes a new journal, which replaces the old one only once it is complete.
func (w *writer) start(origin Origin, now *text.Revision) error {
	draft := w.path + ".new"
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	// The encoder writes through sink, so that its stream can continue after the file is renamed and opened again.
	sink := &struct{ *os.File }{file}
	w.encoder = gob.NewEncoder(sink)
	err = errors.Join(w.encoder.Encode(header{version, origin, now.Text.String()}), file.Sync(), file.Close())
	if err == nil {
		err = robustio.Rename(draft, w.path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return err
	}
	sink.File, err = os.OpenFile(w.path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		w.origin, w.file, w.revision, w.appends = origin, sink.File, now, 0
	}
	return err
}

// Adopt calls take with each unsaved buffer that an ended cockpit has left behind. It removes the buffer's journal once
// take reports that the text is safe elsewhere.
func (s *Set) Adopt(take func(Origin, text.Snapshot) bool) error {
	var failures []error
	for _, dir := range entries(filepath.Dir(s.dir)) {
		lock := flock.New(filepath.Join(dir, lockName))
		if dir == s.dir {
			continue
		}
		if locked, _ := lock.TryLock(); !locked {
			continue
		}
		left := false
		for _, path := range entries(dir) {
			if filepath.Ext(path) != extension {
				continue
			}
			origin, content, err := replay(path)
			failures = append(failures, err)
			if err != nil {
				left = true
				continue
			}
			taken := take(origin, content)
			if taken {
				err = os.Remove(path)
			}
			left = left || !taken || err != nil
		}
		_ = lock.Unlock()
		if !left {
			_ = store.RemoveAll(dir)
		}
	}
	return errors.Join(failures...)
}

func entries(dir string) (paths []string) {
	found, _ := os.ReadDir(dir)
	for _, entry := range found {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// replay reads a journal up to its last complete edit, because a crash may have cut the last edit short.
func replay(path string) (Origin, text.Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return Origin{}, text.Snapshot{}, err
	}
	defer func() { _ = file.Close() }()
	var head header
	decoder := gob.NewDecoder(bufio.NewReader(file))
	if err := decoder.Decode(&head); err != nil {
		return Origin{}, text.Snapshot{},
			&store.Problem{
				File: path, Message: fmt.Sprintf("unsaved work cannot be read back (%v); copy what you need from the "+
					"file, and delete it", err),
			}
	}
	if head.Version > version {
		return Origin{}, text.Snapshot{}, store.NewerVersion(path, 0, head.Version, version)
	}
	content := text.New(head.Text)
	for {
		var edits text.Edits
		if err := decoder.Decode(&edits); err != nil {
			return head.Origin, content, nil
		}
		content = content.Apply(edits)
	}
}
