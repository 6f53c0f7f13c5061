package dotnet

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"flightdeck/internal/store"
)

const (
	// receiptVersion changes with the rules for what counts as an input.
	receiptVersion = 2
	// clockGrain is how far a file's times can lag behind the clock, since the kernel reads it only at each tick.
	clockGrain = 20 * time.Millisecond
	// saveTime is the longest that saving a file takes, from its last write to its rename.
	saveTime = 2 * time.Second
)

// bookkeepingFile matches MSBuild's caches and markers. They are derived from the other files, and any run of MSBuild can
// rewrite them.
var bookkeepingFile = regexp.MustCompile(`\.(cache|Up2Date|BuildWithSkipAnalyzers|CopyComplete|FileListAbsolute\.txt)$`)

// receipt is the state of every file that a project's last good build read and wrote.
type receipt struct {
	Toolchain string
	// Version is that of the SDK which built the project.
	Version    string
	Definition definition
	// Projects lists each project after those that it refers to.
	Projects []projectReceipt
	Revision stamps
	Ended    time.Time
	// SavedLate says that a file was saved after the build had read it. The outputs are then newer than the file.
	SavedLate bool

	Target      Target
	Diagnostics []Diagnostic
}

type projectReceipt struct {
	Facts projectFacts
	Files map[string]fileState
}

type fileState struct {
	Stamp stamp
	// Read says that a build step may depend on the file's content, other than by copying the file.
	Read    bool
	Written bool
	// Item says that the project's evaluation names the file.
	Item bool
	// Linked says that a .resx links to the file. MSBuild does not notice when a linked text file changes.
	Linked bool
}

func (b Builder) receiptFile(request Request) string {
	key := sha256.Sum256(fmt.Appendln(nil, receiptVersion, request.Project, request.Configuration, request.Framework))
	name := fmt.Sprintf("%s-%x", filepath.Base(request.Project), key[:8])
	return filepath.Join(store.WorkspaceCacheDir(b.Root), "builds", name)
}

// load returns the zero value for a file that is missing or damaged.
func load[T any](file string) T {
	var value, zero T
	data, err := os.ReadFile(file)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&value) != nil {
		return zero
	}
	return value
}

// save ignores failure, which only costs the next launch a run of MSBuild.
func save(file string, value any) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(value) == nil {
		_ = store.Write(file, data.Bytes())
	}
}

func (b Builder) toolchain() string {
	return fmt.Sprintln(b.SDK.Root, b.SDK.Installed(), b.SolutionDir)
}

// redefinition says why MSBuild may now evaluate the projects differently.
func (r *receipt) redefinition(b Builder) redefinition {
	switch {
	case len(r.Projects) == 0:
		return redefinition{reason: "it has not been built here yet"}
	case r.Toolchain != b.toolchain():
		return redefinition{reason: "the .NET SDK or the solution has changed"}
	}
	return r.Definition.compare()
}

// change says why the projects need a build although their definition is the same, or returns "".
func (r *receipt) change() string {
	if r.revisionChanged() {
		return "git's head or tags have changed"
	}
	doubt := ""
	for _, project := range r.Projects {
		if changed := project.changedFiles(); len(changed) > 0 {
			return filepath.Base(r.firstInput(changed)) + " has changed"
		}
		doubt = cmp.Or(doubt, project.doubt())
	}
	return doubt
}

// firstInput chooses the file that best explains a build: one of the user's, if there is one.
func (r *receipt) firstInput(files []string) string {
	for _, file := range files {
		if !r.Definition.madeByBuild(file) {
			return file
		}
	}
	return files[0]
}

func (r *receipt) revisionChanged() bool {
	return r.Revision.difference(stampRevisions(r.projectDirs())) != ""
}

func (r *receipt) projectDirs() []string {
	var dirs []string
	for _, project := range r.Projects {
		dirs = append(dirs, filepath.Dir(project.Facts.File))
	}
	return dirs
}

func (p projectReceipt) changedFiles() []string {
	var changed []string
	for path, file := range p.Files {
		if stampOf(path) != file.Stamp {
			changed = append(changed, path)
		}
	}
	return changed
}

// doubt says why the project may depend on more than its recorded files, or returns "".
func (p projectReceipt) doubt() string {
	switch name := filepath.Base(p.Facts.File); {
	case p.Facts.Doubt != "":
		return "in " + name + ", " + p.Facts.Doubt
	case p.Facts.Unlisted != "":
		return "in " + name + ", the target " + p.Facts.Unlisted + " ran at the last build"
	}
	return ""
}

// hidesChange reports whether there is a change that MSBuild would miss, because MSBuild compares only modification
// times. It misses an input that was put back with an old time, one that was saved while the compiler ran, one that a
// .resx links to, and an import that is gone.
func (r *receipt) hidesChange() bool {
	hidden := func(path string, old stamp) bool {
		now := stampOf(path)
		// MSBuild does notice a file that was added or removed.
		if now == old || old == unsettled || old == folderStamp || !old.exists() || !now.exists() {
			return false
		}
		older := now.Modified < r.Ended.Add(-clockGrain).UnixNano()
		backdated := now.Changed-now.Modified > int64(saveTime)
		return (older || backdated) && !within(path, r.Definition.Generated)
	}
	for path, old := range r.Definition.Files {
		gone := old.exists() && !stampOf(path).exists() && !r.Definition.madeByBuild(path)
		if gone || hidden(path, old) {
			return true
		}
	}
	for _, project := range r.Projects {
		for path, file := range project.Files {
			if (!file.Written && hidden(path, file.Stamp)) || (file.Linked && stampOf(path) != file.Stamp) {
				return true
			}
		}
	}
	return r.SavedLate
}

// stampProject records the state of a project's files after a build that began at started. If this build may have named
// only some of the files, known holds those that an earlier build of the same definition used.
func (r *receipt) stampProject(recorded recordedProject, known map[string]fileState, started time.Time) projectReceipt {
	files, uses, idle := map[string]fileState{}, map[string]fileUse{}, map[string]bool{}
	for path, file := range known {
		files[path] = file
	}
	for _, item := range r.Definition.Items {
		switch {
		case item.Project != recorded.File:
		case item.Idle:
			idle[item.Path] = true
		default:
			files[item.Path] = fileState{Read: true, Item: true, Written: files[item.Path].Written}
		}
	}
	for _, use := range recorded.Uses {
		if bookkeepingFile.MatchString(use.Path) && within(use.Path, r.Definition.Generated) {
			continue
		}
		file := files[use.Path]
		file.Read, file.Written = file.Read || use.LastRead != 0, file.Written || use.Written
		file.Linked = file.Linked || use.Linked
		if file.Read || file.Written || !idle[use.Path] || !r.Definition.ignores(use.Path) {
			files[use.Path], uses[use.Path] = file, use
		}
	}
	for path, file := range files {
		file.Stamp = stampOf(path)
		use := uses[path]
		changed, removed := file.Stamp.changedSince(started), use.Existed && !file.Stamp.exists()
		if (changed || removed) && !file.Written && !r.Definition.madeByBuild(path) {
			afterReading := use.LastRead != 0 && file.Stamp.changedSince(time.UnixMilli(use.LastRead).Add(-clockGrain))
			r.SavedLate = r.SavedLate || afterReading
			file.Stamp = unsettled
		}
		files[path] = file
	}
	return projectReceipt{recorded.projectFacts, files}
}
