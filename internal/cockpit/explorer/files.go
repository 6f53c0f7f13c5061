package explorer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/store/trash"
	"flightdeck/internal/text"
	"flightdeck/internal/text/editorconfig"
)

// CreateFile makes a file, with any folders that its name leads through, and opens it. A C# file gets its namespace and
// its type, and any other is empty.
func (e *Explorer) CreateFile(dir, name string) error {
	path, err := e.place(dir, name, "")
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	content := e.newText(path)
	_, err = file.WriteString(content.String())
	err = errors.Join(err, file.Close())
	e.changed(path)
	caret := text.Position{Line: 1, Column: 1}
	for line := 1; line < content.Lines(); line++ {
		if end := content.LineEnd(line); content.IndentEnd(line) == end { // the last blank line is inside the type
			caret = content.Position(end)
		}
	}
	return errors.Join(err, e.documents.Open(path, caret.Line, caret.Column))
}

func (e *Explorer) newText(path string) text.Snapshot {
	style, _ := editorconfig.For(path, text.Snapshot{}) // opening the file reports a fault of .editorconfig
	step := strings.Repeat(" ", style.Indent)
	if style.Tabs {
		step = "\t"
	}
	return text.New(strings.NewReplacer("\t", step, "\n", style.EOL).Replace(e.solution.Get().NewSource(path)))
}

// CreateFolder makes a folder.
func (e *Explorer) CreateFolder(dir, name string) error {
	path, err := e.place(dir, name, "")
	if err != nil {
		return err
	}
	defer e.changed(path)
	return store.MakeDir(path)
}

// Rename gives a file or folder a new name, which may lead to another folder.
// Open buffers follow it, with their unsaved changes. Nothing is overwritten.
func (e *Explorer) Rename(from, name string) error {
	if err := e.movable(from); err != nil || name == filepath.Base(from) {
		return err
	}
	to, err := e.place(filepath.Dir(from), name, from)
	if err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	e.documents.Moved(from, to)
	e.changed(to)
	return nil
}

// Delete removes a file, or a folder with all that is in it, for good.
func (e *Explorer) Delete(path string) error { return e.remove(path, store.RemoveAll) }

// Trash moves a file or a folder to the system's trash.
func (e *Explorer) Trash(path string) error {
	return e.remove(path, func(path string) error {
		if err := trash.Move(path); err != nil {
			return host.Fail("no_trash", "%w. File: Delete for Good removes it without the trash", err)
		}
		return nil
	})
}

func (e *Explorer) remove(path string, by func(path string) error) error {
	if err := e.movable(path); err != nil {
		return err
	}
	if err := by(path); err != nil {
		return err
	}
	e.documents.Deleted(path)
	e.changed("")
	return nil
}

// place checks a name that the person typed, creates any folders in it, and gives its path. self, if set, is the file or
// folder that is being renamed.
func (e *Explorer) place(dir, name, self string) (string, error) {
	name = strings.TrimSpace(name)
	path := msbuild.Join(dir, name)
	switch {
	case name == "" || path == dir:
		return "", host.Fail("invalid_name", "type a name")
	case strings.ContainsAny(name, "<>:\"|?*\x00"):
		return "", host.Fail("invalid_name", `%q cannot be a name: Windows allows none of < > : " | ? *`, name)
	case !store.Within(dir, path) && !store.Within(e.host.Root, path):
		return "", host.Fail("invalid_name", "%s lies outside the workspace", path)
	case self != "" && self != path && store.Within(self, path):
		return "", host.Fail("invalid_name", "%s cannot be moved into itself", e.host.Rel(self))
	}
	if err := store.Confine(e.host.Root, filepath.Dir(path)); err != nil {
		return "", err
	}
	taken, err := os.Lstat(path)
	// On a file system that ignores letter case, a name that differs only in case finds the file that is being renamed.
	if original, _ := os.Lstat(self); err == nil && (!strings.EqualFold(self, path) || !os.SameFile(taken, original)) {
		return "", host.Fail("already_exists", "%s already exists; choose another name", e.host.Rel(path))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return path, store.MakeDir(filepath.Dir(path))
}

// movable refuses to move or delete a path that the open solution would then lose track of.
func (e *Explorer) movable(path string) error {
	solution := e.solution.Get()
	holdsProject := slices.ContainsFunc(solution.Available(), func(p workspace.Project) bool { return store.Within(path, p.File) })
	if store.Within(path, e.host.Root) || (solution.File != "" && (store.Within(path, solution.File) || holdsProject)) {
		return host.Fail("in_solution", "%s is part of the solution's structure; change that with `dotnet sln`",
			filepath.Base(path))
	}
	return nil
}

func (e *Explorer) changed(path string) {
	e.solution.Reload()
	e.Reveal(path)
}
