// Package msbuild reads project files and their imports without running MSBuild. That is quick and runs none of the
// workspace's code. Most conditions cannot be decided this way, so the package gives every value that a property may
// have, and says which imports it could not follow. That is enough to list projects. What a build depends on is always
// asked of MSBuild.
package msbuild

import (
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/store"
)

// Reader remembers files and folders, so that what many projects share is read
// once. It is meant for one pass on one goroutine. The zero Reader is ready.
type Reader struct {
	// SolutionDir, if set, is the value of $(SolutionDir).
	SolutionDir string

	files    map[string]parsedFile
	listings map[string]map[string]string // maps a folder, and then a lower-case name, to the real name
}

type parsedFile struct {
	root *Element
	err  error
}

func (r *Reader) parse(file string) (*Element, error) {
	if known, ok := r.files[file]; ok {
		return known.root, known.err
	}
	var parsed parsedFile
	text, err := store.ReadText(file)
	parsed.err = err
	if err == nil {
		parsed.root, parsed.err = ParseXML(file, text, "Project")
	}
	if r.files == nil {
		r.files = map[string]parsedFile{}
	}
	r.files[file] = parsed
	return parsed.root, parsed.err
}

// Join gives the absolute form of a path that was written with either slash.
func Join(dir, written string) string {
	path := filepath.FromSlash(strings.ReplaceAll(written, `\`, "/"))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Find is Join for a path that may have been written on Windows: if only its
// letter case is wrong, it is corrected. found says whether the result exists.
func (r *Reader) Find(dir, written string) (path string, found bool) {
	path = Join(dir, written)
	if _, err := os.Stat(path); err == nil {
		return path, true
	}
	if filepath.Dir(path) == path {
		return path, false
	}
	parent, found := r.Find("", filepath.Dir(path))
	if !found {
		return path, false
	}
	name, found := r.listing(parent)[strings.ToLower(filepath.Base(path))]
	if !found {
		return path, false
	}
	_, err := os.Stat(filepath.Join(parent, name))
	return filepath.Join(parent, name), err == nil
}

func (r *Reader) listing(dir string) map[string]string {
	if names, ok := r.listings[dir]; ok {
		return names
	}
	names := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names[strings.ToLower(entry.Name())] = entry.Name()
	}
	if r.listings == nil {
		r.listings = map[string]map[string]string{}
	}
	r.listings[dir] = names
	return names
}

// Ancestors lists dir and the folders above it, nearest first.
func Ancestors(dir string) []string {
	dirs := []string{dir}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return dirs
}
