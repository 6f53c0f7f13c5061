// Package settings reads settings.toml: the user's, overlaid by the workspace's.
// Each feature decodes and validates its own tables.
package settings

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"flightdeck/internal/store"
)

const fileName = "settings.toml"

// Layer is one settings file that is valid TOML.
type Layer struct {
	File string
	Text []byte // UTF-8
	// Workspace marks the file that came with the repository. It must never
	// widen an agent's rights, nor name a program to run before it is trusted.
	Workspace bool
}

// Layers are settings files, each overlaying those before it.
type Layers []Layer

// UserFile is where the user's own settings are.
func UserFile() string { return filepath.Join(store.ConfigDir(), fileName) }

// WorkspaceFile is where the settings of the workspace at root are.
func WorkspaceFile(root string) string { return filepath.Join(root, store.SharedFolder, fileName) }

// Load reads both files. One that is missing is left out. One that is not valid
// TOML is named in the error, and its layer in previous stands in for it.
func Load(root string, previous Layers) (Layers, error) {
	var layers Layers
	var failures []error
	for _, layer := range []Layer{{File: UserFile()}, {File: WorkspaceFile(root), Workspace: true}} {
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

func (l *Layer) read() (err error) {
	if l.Text, err = store.ReadText(l.File); err != nil {
		return err
	}
	return l.Decode(&map[string]any{})
}

// Decode fills in the keys of the file that into, a struct with toml tags,
// declares. An error is a *store.Problem.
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

// LineOf is the first line, outside comments, that mentions a key or value;
// 0 if none does.
func (l Layer) LineOf(word string) int {
	for i, line := range strings.Split(string(l.Text), "\n") {
		if code, _, _ := strings.Cut(line, "#"); strings.Contains(code, word) {
			return i + 1
		}
	}
	return 0
}
