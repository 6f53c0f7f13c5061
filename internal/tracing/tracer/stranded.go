package tracer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

// An earlier release ran web programs from folders in the cache, tracers/copies/KEY/BUILD, where KEY stands for the
// program's folder. Each held woven copies with their symbols, a list of them, and a link to everything else in the
// program's folder. Any other file there was written by the program, and belongs beside the program.
const (
	oldCopies, oldManifest = "copies", "Flightdeck.deps.json"
	recoveredSuffix        = ".recovered-"
)

// Restored gives the new paths of the files and folders that have been moved out of the cache.
type Restored []string

// String tells the person what has happened.
func (r Restored) String() string {
	const listed = 3
	text := "Files that programs had written into Flightdeck's cache are back beside those programs: " +
		strings.Join(r[:min(len(r), listed)], ", ")
	if len(r) > listed {
		text += fmt.Sprintf(" and %d more", len(r)-listed)
	}
	if slices.ContainsFunc(r, func(path string) bool { return strings.Contains(filepath.Base(path), recoveredSuffix) }) {
		text += `. Where a name was taken, "` + recoveredSuffix + `" and a number were added to it`
	}
	return text
}

// RestoreStranded moves what programs wrote into the cache under an earlier release back beside those programs.
// It overwrites nothing. Where several builds left a file of one name, the newest gets the name.
// A program's folder is found from the symbolic links to it.
func RestoreStranded(ctx context.Context) (restored Restored, err error) {
	programs, _ := os.ReadDir(cacheDir(oldCopies))
	for _, program := range programs {
		r := restorer{from: cacheDir(oldCopies, program.Name())}
		err = errors.Join(err, r.restoreProgram(ctx))
		restored = append(restored, r.restored...)
	}
	return restored, err
}

// RestoreStrandedOf is RestoreStranded for the program that a configuration starts. It also works where Windows
// allowed no symbolic links.
func RestoreStrandedOf(ctx context.Context, c launchjson.Config) (Restored, error) {
	if c.Kind() != launchjson.DotNet || !exists(cacheDir(oldCopies)) {
		return nil, nil
	}
	folder := filepath.Dir(store.Resolve(programOf(c)))
	r := restorer{from: cacheDir(oldCopies, store.Key(folder)), to: folder}
	if !exists(r.from) {
		return nil, nil
	}
	err := r.restoreProgram(ctx)
	return r.restored, err
}

// restorer empties the cache's folder for one program into that program's folder.
type restorer struct {
	from, to string
	restored Restored
}

func (r *restorer) restoreProgram(ctx context.Context) error {
	unlock, err := store.Lock(ctx, r.from)
	if err != nil {
		return err
	}
	defer unlock()
	builds, _ := os.ReadDir(r.from)
	var dirs []string
	for _, build := range builds {
		dirs = append(dirs, filepath.Join(r.from, build.Name()))
		r.findProgramFolder(dirs[len(dirs)-1])
	}
	if r.to == "" || !exists(r.to) { // the files stay in the cache until the program is built again
		return nil
	}
	written, changed := map[string][]string{}, map[string]time.Time{}
	for _, dir := range dirs {
		written[dir] = r.writtenByProgram(dir)
		changed[dir] = lastChange(dir, written[dir])
	}
	slices.SortFunc(dirs, func(a, b string) int { return changed[b].Compare(changed[a]) })
	for _, dir := range dirs {
		err = errors.Join(err, r.moveAll(dir, r.to, written[dir]))
	}
	return err
}

func (r *restorer) findProgramFolder(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if r.to != "" {
			return
		}
		target, err := os.Readlink(filepath.Join(dir, entry.Name()))
		if err == nil && store.Key(filepath.Dir(target)) == filepath.Base(r.from) {
			r.to = filepath.Dir(target)
		}
	}
}

// writtenByProgram gives the names in a build's folder that Flightdeck did not put there.
func (r *restorer) writtenByProgram(dir string) (names []string) {
	var manifest struct {
		Targets map[string]map[string]struct{ RuntimeTargets map[string]struct{} }
	}
	text, _ := os.ReadFile(filepath.Join(dir, oldManifest))
	_ = json.Unmarshal(text, &manifest) // without the list, the copies are kept as if they were the program's
	ours := map[string]bool{oldManifest: true}
	for _, libraries := range manifest.Targets {
		for _, library := range libraries {
			for asset := range library.RuntimeTargets {
				ours[path.Base(asset)], ours[strings.TrimSuffix(path.Base(asset), ".dll")+".pdb"] = true, true
			}
		}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		file, original := filepath.Join(dir, entry.Name()), filepath.Join(r.to, entry.Name())
		target, _ := os.Readlink(file)
		if !ours[entry.Name()] && target != original && !sameFile(file, original) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func lastChange(dir string, names []string) (last time.Time) {
	for _, name := range names {
		_ = filepath.WalkDir(filepath.Join(dir, name), func(file string, _ fs.DirEntry, _ error) error {
			if info, err := os.Lstat(file); err == nil && !info.IsDir() && info.ModTime().After(last) {
				last = info.ModTime()
			}
			return nil
		})
	}
	return last
}

// moveAll moves the named entries, which must be sorted. When a database has to be renamed, its journal (such as
// shop.db-wal) is renamed with it, because the journal would damage any other shop.db.
func (r *restorer) moveAll(from, to string, names []string) (err error) {
	renamed := map[string]string{}
	for _, name := range names {
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		if dash := strings.LastIndex(name, "-"); dash > 0 && renamed[name[:dash]] != "" {
			target = renamed[name[:dash]] + name[dash:]
		}
		if isFolder(source) && isFolder(store.Resolve(target)) {
			err = errors.Join(err, r.merge(source, target))
			continue
		}
		free := target
		for n := 1; exists(free); n++ {
			free = fmt.Sprint(target, recoveredSuffix, n)
		}
		if free != target {
			renamed[name] = free
		}
		if failure := move(source, free); failure != nil {
			err = errors.Join(err, fmt.Errorf("move %s, which a program wrote, back to %s: %w", source, to, failure))
			continue
		}
		r.restored = append(r.restored, free)
	}
	return err
}

func (r *restorer) merge(from, to string) error {
	entries, err := os.ReadDir(from)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if err := errors.Join(err, r.moveAll(from, to, names)); err != nil {
		return err
	}
	return os.Remove(from)
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// move renames a file or folder, or copies it if the cache is on another file system.
func move(source, target string) error {
	if os.Rename(source, target) == nil {
		return nil
	}
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	switch {
	case info.IsDir():
		err = moveFolder(source, target, info.Mode().Perm())
	case info.Mode().IsRegular():
		err = copyFile(source, target, info)
	case info.Mode()&fs.ModeSymlink != 0:
		link, _ := os.Readlink(source)
		err = os.Symlink(link, target)
	default: // a socket or a pipe holds no data
	}
	if err != nil {
		return err
	}
	return os.Remove(source)
}

func moveFolder(source, target string, mode fs.FileMode) error {
	entries, err := os.ReadDir(source)
	if err := errors.Join(err, os.Mkdir(target, mode)); err != nil {
		return err
	}
	for _, entry := range entries {
		err = errors.Join(err, move(filepath.Join(source, entry.Name()), filepath.Join(target, entry.Name())))
	}
	return err
}

func copyFile(source, target string, info fs.FileInfo) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err := errors.Join(err, out.Sync(), out.Close()); err != nil {
		return errors.Join(err, os.Remove(target))
	}
	return os.Chtimes(target, time.Time{}, info.ModTime())
}
