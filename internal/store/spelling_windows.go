package store

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// Spelled gives a path under root as the disk spells it, so that one file has one path. Windows opens a file by its name
// in any letter case, and by its 8.3 name. Names that are not on the disk stay as they are.
func Spelled(root, path string) string {
	below, err := filepath.Rel(root, path)
	if err != nil || !Within(root, path) {
		return path
	}
	for name := range strings.SplitSeq(below, string(filepath.Separator)) {
		root = filepath.Join(root, nameOnDisk(root, name))
	}
	return root
}

func nameOnDisk(folder, name string) string {
	const wildcards = `*?<>"`
	path, err := windows.UTF16PtrFromString(filepath.Join(folder, name))
	if err != nil || name == "." || strings.ContainsAny(name, wildcards) {
		return name
	}
	var found windows.Win32finddata
	search, err := windows.FindFirstFile(path, &found)
	if err != nil {
		return name
	}
	_ = windows.FindClose(search)
	return windows.UTF16ToString(found.FileName[:])
}
