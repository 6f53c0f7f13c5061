package launchjson

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"flightdeck/internal/store"
)

// nestedDepth is deep enough to find organisation/repository/services/name.
const nestedDepth = 5

// IsWorkspace reports whether a path names a .code-workspace file.
func IsWorkspace(path string) bool { return strings.EqualFold(filepath.Ext(path), ".code-workspace") }

// Read gives the projects of a folder or a .code-workspace.
func Read(path string) []*Project {
	if !IsWorkspace(path) {
		return []*Project{ReadFolder(path)}
	}
	name := filepath.Base(path)
	own := &Project{
		Name: strings.TrimSuffix(name, filepath.Ext(name)), Folder: filepath.Dir(path), File: path, Sources: []string{path},
	}
	root, _ := own.open(path)
	own.take(root.Get("launch"))
	settings := AsConfig(plain(root.Get("settings")))
	own.settings, own.folders, own.shared = []Config{settings, userSettings()}, map[string]string{}, taskFile{
		path, root.Get("tasks"),
	}
	var projects []*Project
	for _, item := range own.objects(root.Get("folders")) {
		if item.Get("path").Text == "" { // a remote folder has a "uri"
			continue
		}
		p := ReadFolder(store.Resolve(Path(filepath.Dir(path), item.Get("path").Text)))
		if _, err := os.Stat(p.Folder); err != nil {
			own.complain(item.Line, "the folder %s does not exist", p.Folder)
			continue
		}
		p.Name, p.folders, p.shared = cmp.Or(item.Get("name").Text, p.Name), own.folders, own.shared
		p.settings = slices.Insert(p.settings, 1, settings)
		own.folders[p.Name], projects = p.Folder, append(projects, p)
	}
	if len(projects) > 0 {
		own.Folder = projects[0].Folder
	}
	return append(projects, own)
}

// Path resolves a path as it is written in a file, with either slash. One that
// starts with a variable that has no value yet stays as it is.
func Path(base, written string) string {
	if written == "" || strings.HasPrefix(written, "${") {
		return written
	}
	if runtime.GOOS != "windows" {
		written = strings.ReplaceAll(written, `\`, "/")
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(written, "~/") {
		return filepath.Join(home, written[2:])
	} else if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(base, written)
}

// Foreign reports whether a folder of this name holds what tools fetch or make.
func Foreign(name string) bool {
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{
			"node_modules", "vendor", "venv", "site-packages", "__pycache__", "bin", "obj", "target", "dist", "build", "out",
		}, name)
}

// Nested lists the folders below root that have a launch.json, and the .code-workspace files.
func Nested(ctx context.Context, root string) (found []string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
		case !entry.IsDir():
			if IsWorkspace(path) {
				found = append(found, path)
			}
		case Foreign(entry.Name()) || strings.Count(path[len(root):], string(filepath.Separator)) > nestedDepth:
			return fs.SkipDir
		default:
			if _, err := os.Stat(FileIn(path)); err == nil {
				found = append(found, path)
			}
		}
		return ctx.Err()
	})
	return found
}
