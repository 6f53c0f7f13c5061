package dotnet

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// revisionFiles lists the files that say which commit a folder is at, and which tags there are. The SDK writes the
// commit into each assembly, and packages such as MinVer make the version from the tags.
func revisionFiles(dir string) []string {
	var files []string
	for _, dir := range msbuild.Ancestors(dir) {
		marker := filepath.Join(dir, ".git")
		files = append(files, marker)
		if stampOf(marker).exists() {
			// In a worktree or a submodule, .git is a file that names the real folder.
			return append(files, repositoryFiles(msbuild.Join(dir, cmp.Or(pointee(marker, "gitdir: "), marker)))...)
		}
	}
	return files
}

func repositoryFiles(git string) []string {
	common := msbuild.Join(git, pointee(filepath.Join(git, "commondir"), ""))
	head := filepath.Join(git, "HEAD")
	files := []string{head, filepath.Join(git, "reftable", "tables.list")}
	for _, name := range []string{pointee(head, "ref: "), "packed-refs", "reftable/tables.list", "shallow", "config"} {
		files = append(files, filepath.Join(common, name))
	}
	_ = filepath.WalkDir(filepath.Join(common, "refs", "tags"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return nil
	})
	return files
}

// pointee gives the text after the prefix in one of git's one-line files.
func pointee(file, prefix string) string {
	content, _ := store.Read(file)
	return strings.TrimPrefix(strings.TrimSpace(string(content)), prefix)
}

// stampRevisions stamps the revision files of the repositories that hold these folders.
func stampRevisions(dirs []string) stamps {
	all := stamps{}
	for _, dir := range dirs {
		for _, file := range revisionFiles(dir) {
			if _, known := all[file]; !known {
				all[file] = stampOf(file)
			}
		}
	}
	return all
}
