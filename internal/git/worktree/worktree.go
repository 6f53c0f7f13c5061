// Package worktree finds the other working trees of a git repository by reading git's files. It does not run git,
// because git would follow the configuration of an untrusted folder.
package worktree

import (
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/store"
)

// Others lists the working trees of the repository that holds dir, except the tree that dir is in. Each tree must link
// back to the repository, so that a forged entry cannot name an arbitrary folder.
func Others(dir string) []string {
	top := store.Resolve(dir)
	for gitDir(top) == "" {
		if top == filepath.Dir(top) {
			return nil
		}
		top = filepath.Dir(top)
	}
	own := gitDir(top)
	common := own
	if shared := readLink(filepath.Join(own, "commondir")); shared != "" {
		common = shared
		if filepath.Dir(own) != filepath.Join(common, "worktrees") || treeOf(own) != top {
			return nil
		}
	}
	var trees []string
	if common != own && filepath.Base(common) == ".git" {
		trees = append(trees, filepath.Dir(common))
	}
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range entries {
		record := filepath.Join(common, "worktrees", entry.Name())
		if tree := treeOf(record); tree != top && gitDir(tree) == record {
			trees = append(trees, tree)
		}
	}
	return trees
}

// gitDir returns the folder in which the working tree at top keeps its git files, or "" if top is not a working tree.
func gitDir(top string) string {
	path := filepath.Join(top, ".git")
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path
	}
	return readLink(path)
}

func treeOf(record string) string { return filepath.Dir(readLink(filepath.Join(record, "gitdir"))) }

// readLink reads one of git's files that hold a path.
func readLink(file string) string {
	content, err := store.Read(file)
	if err != nil {
		return ""
	}
	path := filepath.FromSlash(strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:")))
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return store.Resolve(path)
}
