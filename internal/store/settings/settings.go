// Package settings reads the user's settings.toml, and the workspace's, which overrides it. Each feature decodes and
// validates its own tables.
package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

const fileName = "settings.toml"

// Layer is one settings file that is valid TOML.
type Layer struct {
	File string
	Text []byte // UTF-8
	// Workspace marks the file that came with the repository. That file must never widen an agent's rights, and a
	// program that it names must not run before the workspace is trusted.
	Workspace bool
}

// Layers are settings files, each of which overrides those before it.
type Layers []Layer

// UserFile is where the user's own settings are.
func UserFile() string { return filepath.Join(store.ConfigDir(), fileName) }

// WorkspaceFile is where the settings of the workspace at root are.
func WorkspaceFile(root string) string { return filepath.Join(root, store.SharedFolder, fileName) }

// SetForUser writes one value, given as TOML, to the user's settings. The rest of the file stays as it is.
func SetForUser(key []string, value string) error {
	file := UserFile()
	if err := Ensure(file); err != nil {
		return err
	}
	return store.Update(file, func(old []byte) ([]byte, error) {
		parsed, err := keyed.ParseTOML(file, string(old))
		if err != nil {
			return nil, err
		}
		err = parsed.Set(key, value)
		return []byte(parsed.Text()), err
	})
}

// Ensure creates a settings file that shows every setting, unless it exists.
func Ensure(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return store.Write(path, []byte(template()))
}

// Load reads both files. A missing file is left out. A file that is not valid TOML is named in the error, and its layer
// from previous is used instead.
func Load(root string, previous Layers) (Layers, error) {
	var layers Layers
	var failures []error
	for _, layer := range unread(root) {
		switch err := layer.read(); {
		case err == nil:
			layers = append(layers, layer)
		case !errors.Is(err, fs.ErrNotExist):
			failures = append(failures, store.AsProblem(layer.File, err))
			layers = append(layers, previous.where(func(l Layer) bool { return l.File == layer.File })...)
		}
	}
	return layers, errors.Join(failures...)
}

func unread(root string) Layers {
	return Layers{{File: UserFile()}, {File: WorkspaceFile(root), Workspace: true}}
}

// Faulty gives the files that Load leaves out for an error. The Text of one that cannot even be read is nil.
func Faulty(root string) (faulty Layers) {
	for _, layer := range unread(root) {
		err := layer.read()
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			faulty = append(faulty, layer)
		}
	}
	return faulty
}

func (l *Layer) read() (err error) {
	l.Text, err = store.ReadText(l.File)
	if err != nil {
		return err
	}
	return l.Decode(&map[string]any{})
}

// Decode fills into, which is a struct with toml tags, from the file. An error is a *store.Problem.
func (l Layer) Decode(into any) error {
	if err := toml.Unmarshal(l.Text, into); err != nil {
		return store.TOMLProblem(l.File, err)
	}
	return nil
}

// User leaves out the workspace's layer.
func (ls Layers) User() Layers { return ls.where(func(l Layer) bool { return !l.Workspace }) }

func (ls Layers) where(keep func(Layer) bool) (kept Layers) {
	for _, layer := range ls {
		if keep(layer) {
			kept = append(kept, layer)
		}
	}
	return kept
}

// LineOf gives the line of a key, or else of the nearest table around it, or 0.
// The path is dotted, and numbers an array's tables from 0.
func (l Layer) LineOf(path string) int {
	_, line := find(l.tree(), path)
	return line
}

func (l Layer) tree() keyed.Value {
	parsed, err := keyed.ParseTOML(l.File, string(l.Text))
	if err != nil {
		return keyed.Value{}
	}
	return parsed.Root
}

// find returns the value at a path, and the line of the last part of the path that exists.
func find(at keyed.Value, path string) (found keyed.Value, line int) {
	for i, item := range at.Items {
		name := item.Key // a key may itself contain dots
		if at.Kind == keyed.Array {
			name = strconv.Itoa(i)
		}
		if strings.EqualFold(path, name) {
			return item, item.Line
		}
		if rest, inside := strings.CutPrefix(strings.ToLower(path), strings.ToLower(name)+"."); inside {
			found, line = find(item, rest)
			line = cmp.Or(line, item.Line)
			if !found.Absent() {
				break
			}
		}
	}
	return found, line
}
