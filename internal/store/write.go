package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/gofrs/flock"
)

const (
	// lockTimeout is far longer than any write takes, so reaching it means that the holder of the lock is frozen.
	lockTimeout = 30 * time.Second
	lockRetry   = 2 * time.Millisecond
	// updateTries limits how often Update starts over because another program, which takes no lock, has written the
	// file.
	updateTries = 10

	draftPattern = ".flightdeck-*.tmp"
	// draftLifetime is the age at which a temporary copy counts as abandoned. A copy that is in use is written far more
	// often.
	draftLifetime = 5 * time.Minute
)

// Write replaces a file atomically, and creates its folder if necessary. It keeps the file's permissions, and refuses
// a read-only file. It writes through symlinks, but never out of the workspace for a file of the SharedFolder.
// After any failure, the file still has its old content.
func Write(path string, data []byte) error {
	return replace(path, data, func() bool { return true })
}

var errOvertaken = errors.New("it keeps changing while being saved; try again")

func replace(path string, data []byte, stillValid func() bool) error {
	const newFileMode, writable = 0o644, 0o222
	if err := confineShared(path); err != nil {
		return err
	}
	path = Resolve(path)
	mode := fs.FileMode(newFileMode)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if mode&writable == 0 {
			return &fs.PathError{Op: "write", Path: path, Err: fmt.Errorf("the file is read-only: %w", fs.ErrPermission)}
		}
	}
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	removeOldDrafts(filepath.Dir(path))
	temp, err := os.CreateTemp(filepath.Dir(path), draftPattern)
	if err != nil {
		return withUserPath(path, err)
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(data)
	for _, failure := range []error{err, temp.Sync(), temp.Close(), setMode(temp.Name(), mode)} {
		if failure != nil {
			return withUserPath(path, failure)
		}
	}
	if !stillValid() {
		return &fs.PathError{Op: "write", Path: path, Err: errOvertaken}
	}
	return robustio.Rename(temp.Name(), path) // on Windows it tries again while a scanner or an indexer holds the file
}

// setMode does nothing on Windows, where a mode says only whether a file is read-only. Setting it there would also store
// the hidden attribute, which Wine and Samba report for a draft's name, and ASP.NET Core ignores a hidden appsettings.json.
func setMode(file string, mode fs.FileMode) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	return os.Chmod(file, mode)
}

// removeOldDrafts removes the temporary copies that a Flightdeck left behind when it was killed while writing.
func removeOldDrafts(dir string) {
	drafts, _ := fs.Glob(os.DirFS(dir), draftPattern)
	for _, name := range drafts {
		draft := filepath.Join(dir, name)
		if info, err := os.Stat(draft); err == nil && time.Since(info.ModTime()) > draftLifetime {
			_ = os.Remove(draft)
		}
	}
}

// withUserPath rewrites an error about a temporary copy, so that the error names the user's file.
func withUserPath(path string, err error) error {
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

// Update changes a file under a lock. The function change gets the bytes that are on disk now, or nil if there is no
// file. It may be called again if an editor saves the file meanwhile. If change fails or returns the same bytes,
// nothing is written.
func Update(path string, change func(old []byte) ([]byte, error)) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	unlock, err := Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	for range updateTries {
		err = updateOnce(path, change)
		if !errors.Is(err, errOvertaken) {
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
