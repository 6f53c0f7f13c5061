package store

import (
	"fmt"
	"path/filepath"
)

// EscapeError says that a symlink would take a write out of the workspace.
type EscapeError struct{ Path, Target string }

func (e *EscapeError) Error() string {
	return fmt.Sprintf("%s leads through a symlink to %s, outside the workspace, so nothing is written there: "+
		"replace the link with a real file or folder", e.Path, e.Target)
}

// ErrorCode returns the code that scripts and agents see.
func (e *EscapeError) ErrorCode() string { return "path_not_allowed" }

// Confine fails if a path under root leads out of root. A repository can hold any symlink, so whatever Flightdeck
// writes into a workspace under a name of its own choice is checked first.
func Confine(root, path string) error {
	if target := Resolve(path); Within(root, path) && !Within(Resolve(root), target) {
		return &EscapeError{path, target}
	}
	return nil
}

// confineShared checks a file of a SharedFolder, which must lie beside its solution.
func confineShared(path string) error {
	if folder := filepath.Dir(path); filepath.Base(folder) == SharedFolder {
		return Confine(filepath.Dir(folder), path)
	}
	return nil
}
