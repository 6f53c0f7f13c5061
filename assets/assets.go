// Package assets holds the icon and the demo workspace.
package assets

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/store"
)

// Icon is the application's icon as a PNG, drawn from icon.svg.
//
//go:embed icon.png
var Icon []byte

//go:embed demo demo/.vscode
var files embed.FS

const (
	demoSolution = "Shop.sln"
	// embeddedSuffix hides a go.mod, whose folder would not be embedded.
	embeddedSuffix = ".embedded"
)

// DemoDir is where the demo goes when no folder is named.
func DemoDir() string { return filepath.Join(store.DataDir(), "demo", "Shop") }

// WriteDemo writes the demo workspace into dir, which must be new, empty, or
// hold the demo already. Files that are there are left as they are.
func WriteDemo(dir string) error {
	entries, _ := os.ReadDir(dir)
	if _, err := os.Stat(filepath.Join(dir, demoSolution)); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s holds other files: name a new or empty folder for the demo", dir)
	}
	demo, err := fs.Sub(files, "demo")
	if err != nil {
		return err
	}
	return fs.WalkDir(demo, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			if entry.Name() == "bin" || entry.Name() == "obj" { // left by a build in the source tree
				return fs.SkipDir
			}
			return nil
		}
		target := filepath.Join(dir, filepath.FromSlash(strings.TrimSuffix(name, embeddedSuffix)))
		if _, err := os.Stat(target); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		content, err := fs.ReadFile(demo, name)
		if err != nil {
			return err
		}
		return store.Write(target, content)
	})
}
