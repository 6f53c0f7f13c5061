// Package workspaces helps the person to choose another workspace: it browses folders, and writes the demo.
package workspaces

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/assets"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
)

// Workspaces finds what the person can open in place of this workspace.
type Workspaces struct{ host *host.Host }

// New makes the feature. It reads nothing until it is asked.
func New(h *host.Host) *Workspaces { return &Workspaces{host: h} }

// IsDemo reports whether the open workspace is the demo.
func (w *Workspaces) IsDemo() bool { return store.Resolve(assets.DemoDir()) == w.host.Root }

// WriteDemo writes the demo workspace if it is not there yet, and returns its folder.
func (w *Workspaces) WriteDemo() (dir string, err error) {
	dir = assets.DemoDir()
	return dir, assets.WriteDemo(dir)
}

// Listing is what a folder offers to someone who is typing the path of a workspace.
type Listing struct {
	Folder string
	// Typed is the part of the path after the folder.
	Typed   string
	Entries []Entry
}

// Entry is a folder, a solution or a project.
type Entry struct {
	Path     string
	IsFolder bool
}

var openable = []string{".sln", ".slnx", ".slnf", ".csproj", ".fsproj"}

// Browse lists the folder of a path that is being typed, which may start with "~".
// Hidden folders are left out until a part of a name has been typed.
func (w *Workspaces) Browse(path string) (Listing, error) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~") {
		path = home + path[1:]
	}
	folder, typed := filepath.Split(path)
	listing := Listing{Folder: w.host.Abs(folder), Typed: typed}
	entries, err := os.ReadDir(listing.Folder)
	for _, entry := range entries {
		path := filepath.Join(listing.Folder, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() && (entry.Name()[0] != '.' || typed != "") {
			listing.Entries = append(listing.Entries, Entry{Path: path, IsFolder: true})
		} else if slices.Contains(openable, strings.ToLower(filepath.Ext(path))) {
			listing.Entries = append(listing.Entries, Entry{Path: path})
		}
	}
	return listing, err
}
