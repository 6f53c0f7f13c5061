package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockTimeout is far longer than any write, so reaching it means a frozen holder.
	lockTimeout = 30 * time.Second
	lockRetry   = 2 * time.Millisecond
	// updateTries bounds how often Update starts over for a writer that takes no lock.
	updateTries = 10

	draftPattern = ".flightdeck-*.tmp"
	// draftLifetime is far longer than a draft in use goes unwritten.
	draftLifetime = 5 * time.Minute
)

// Write replaces a file atomically, creating its folder if need be. It writes
// through symlinks, keeps permissions, and refuses a read-only file. On any
// failure the old content stays.
func Write(path string, data []byte) error {
	return replace(path, data, func() bool { return true })
}

var errOvertaken = errors.New("it keeps changing while being saved; try again")

func replace(path string, data []byte, stillValid func() bool) error {
	const newFileMode, writable = 0o644, 0o222
	path = Resolve(path)
	mode := fs.FileMode(newFileMode)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); mode&writable == 0 {
			return &fs.PathError{Op: "write", Path: path, Err: fmt.Errorf("the file is read-only: %w", fs.ErrPermission)}
		}
	}
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	sweep(filepath.Dir(path))
	temp, err := os.CreateTemp(filepath.Dir(path), draftPattern)
	if err != nil {
		return blame(path, err)
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(data)
	for _, failure := range []error{err, temp.Sync(), temp.Close(), os.Chmod(temp.Name(), mode)} {
		if failure != nil {
			return blame(path, failure)
		}
	}
	if !stillValid() {
		return &fs.PathError{Op: "write", Path: path, Err: errOvertaken}
	}
	return os.Rename(temp.Name(), path)
}

// sweep removes the drafts that a Flightdeck left when it was killed while writing.
func sweep(dir string) {
	drafts, _ := fs.Glob(os.DirFS(dir), draftPattern)
	for _, name := range drafts {
		draft := filepath.Join(dir, name)
		if info, err := os.Stat(draft); err == nil && time.Since(info.ModTime()) > draftLifetime {
			_ = os.Remove(draft)
		}
	}
}

// blame names the user's file in an error about its temporary copy.
func blame(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}

// MakeDir creates a folder and its parents. Flightdeck's own folders are
// private to the user, since they hold unsaved work and program values.
func MakeDir(dir string) error {
	for _, own := range []string{ConfigDir(), CacheDir(), RuntimeDir()} {
		if Within(Resolve(own), Resolve(dir)) {
			return os.MkdirAll(dir, 0o700)
		}
	}
	return os.MkdirAll(dir, 0o755)
}

// Update changes a file under a lock. change gets the bytes as they are on
// disk now, nil if there is no file, and may be called again if an editor saves
// meanwhile. If it fails or returns the same bytes, nothing is written.
func Update(path string, change func(old []byte) ([]byte, error)) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	unlock, err := Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	for range updateTries {
		if err = updateOnce(path, change); !errors.Is(err, errOvertaken) {
			break
		}
	}
	return err
}

func updateOnce(path string, change func(old []byte) ([]byte, error)) error {
	old, err := Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := change(bytes.Clone(old))
	if err != nil || bytes.Equal(data, old) {
		return err
	}
	return replace(path, data, func() bool {
		now, _ := Read(path)
		return bytes.Equal(now, old)
	})
}

// Lock excludes other goroutines and processes that lock the same path. The
// lock file lies in the cache, to keep the workspace clean.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	dir := filepath.Join(CacheDir(), "locks")
	if err := MakeDir(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, Key(path)))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("wait for another Flightdeck to finish with %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
