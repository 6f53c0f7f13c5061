// Package discarded keeps copies of files whose changes are about to be discarded, and brings them back.
//
// Each copy is a folder that is named for its time. Its folder "files" holds the files as they were, and its folder
// "absent" an empty file for each that did not exist. So a person can also take a file out by hand.
package discarded

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"flightdeck/internal/store"
)

const (
	// lifetime is how long a copy is kept.
	lifetime   = 30 * 24 * time.Hour
	nameLayout = "2006-01-02T15.04.05.000000000Z"

	filesFolder, absentFolder = "files", "absent"
)

// Bin is the folder Dir, which holds copies of files under Top. Paths are relative to Top, with forward slashes.
type Bin struct{ Dir, Top string }

// Copy is some files at one moment.
type Copy struct {
	Time  time.Time
	Paths []string
}

// Describe names the copy's file, or counts its files.
func (c Copy) Describe() string {
	if len(c.Paths) == 1 {
		return c.Paths[0]
	}
	return fmt.Sprintf("%d files", len(c.Paths))
}

func (b Bin) place(c Copy, folder, path string) string {
	return filepath.Join(b.Dir, c.Time.UTC().Format(nameLayout), folder, filepath.FromSlash(path))
}

func (b Bin) original(path string) string { return filepath.Join(b.Top, filepath.FromSlash(path)) }

// look reports whether a file exists. It fails if replacing the file would destroy more than the file.
func (b Bin) look(path string) (exists bool, err error) {
	file := b.original(path)
	for dir := filepath.Dir(file); len(dir) > len(b.Top); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return false, fmt.Errorf("%s is no longer a folder; move it away first", store.Display(b.Top, dir))
		}
	}
	info, err := os.Lstat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err == nil && !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink:
		return false, fmt.Errorf("%s is a folder or a repository of its own, which Flightdeck does not discard", path)
	}
	return true, err
}

// CanKeep reports whether Keep takes a path.
func (b Bin) CanKeep(path string) bool {
	_, err := b.look(path)
	return err == nil
}

// Keep copies files as they are on disk. If it fails, it keeps none.
func (b Bin) Keep(paths []string) (Copy, error) {
	return b.add(slices.Compact(slices.Sorted(slices.Values(paths))), func(c Copy, path string) error {
		exists, err := b.look(path)
		if err != nil {
			return err
		}
		if !exists {
			return store.Write(b.place(c, absentFolder, path), nil)
		}
		return copyFile(b.original(path), b.place(c, filesFolder, path))
	})
}

// KeepUnsaved is Keep for one file whose content is not on disk.
func (b Bin) KeepUnsaved(path string, content []byte) (Copy, error) {
	return b.add([]string{path}, func(c Copy, path string) error {
		kept := b.place(c, filesFolder, path)
		if err := copyFile(store.Resolve(b.original(path)), kept); err != nil { // for its permissions
			return err
		}
		return store.Write(kept, content)
	})
}

func (b Bin) add(paths []string, keep func(Copy, string) error) (Copy, error) {
	if err := store.MakeDir(b.Dir); err != nil {
		return Copy{}, err
	}
	c := Copy{Time: time.Now(), Paths: paths}
	for _, old := range b.times() {
		if c.Time.Sub(old) > lifetime {
			_ = store.RemoveAll(b.place(Copy{Time: old}, "", "")) // the next copy tries again
		}
	}
	for _, path := range paths {
		if err := keep(c, path); err != nil {
			_ = store.RemoveAll(b.place(c, "", ""))
			return Copy{}, fmt.Errorf("nothing was discarded: %w", err)
		}
	}
	return c, nil
}

// times lists the copies, oldest first.
func (b Bin) times() (times []time.Time) {
	entries, _ := os.ReadDir(b.Dir) // there is no folder before the first copy
	for _, entry := range entries {
		if at, err := time.Parse(nameLayout, entry.Name()); err == nil {
			times = append(times, at)
		}
	}
	return times
}

// List lists the copies, newest first.
func (b Bin) List() (copies []Copy, err error) {
	for _, at := range slices.Backward(b.times()) {
		c := Copy{Time: at}
		for _, folder := range []string{absentFolder, filesFolder} {
			root := b.place(c, folder, "")
			err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					c.Paths = append(c.Paths, store.Display(root, file))
				}
				return err
			})
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		copies = append(copies, c)
	}
	return copies, nil
}

// Restore makes the files what they were in a copy.
func (b Bin) Restore(c Copy) error {
	for _, path := range c.Paths {
		exists, err := b.look(path)
		if err != nil {
			return err
		}
		if _, missing := os.Lstat(b.place(c, absentFolder, path)); missing != nil {
			err = copyFile(b.place(c, filesFolder, path), b.original(path))
		} else if exists {
			err = os.Remove(b.original(path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyFile copies a file with its permissions, or a symlink as a symlink. It replaces to in one step.
func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), os.ModePerm); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(to), fmt.Sprintf(".flightdeck-%d", time.Now().UnixNano()))
	if info.Mode().Type() == fs.ModeSymlink {
		err = copyLink(from, draft)
	} else {
		err = copyContent(from, draft, info.Mode().Perm())
	}
	if err == nil {
		err = robustio.Rename(draft, to)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

func copyLink(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	return os.Symlink(target, to)
}

func copyContent(from, to string, permissions fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
