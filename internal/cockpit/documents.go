package cockpit

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"flightdeck/internal/git"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
	"flightdeck/internal/text/editorconfig"
)

// Document is an open file at one moment.
type Document struct {
	File string
	Text text.Snapshot
	// Version grows with each change, and is never used twice, even for a file
	// that is opened again. It is 0 for a file that is not open.
	Version  int
	Dirty    bool // it differs from what was last read or saved
	Encoding text.Encoding
	Style    editorconfig.Style
	// Generated marks the listing of a framework or package type, which is not for editing.
	Generated bool
	// Buffer is for editors, which change the text through it.
	Buffer *text.Buffer

	state, savedState int
	digest            string // of the bytes last read or written
}

// Change is an edit of an open file, whoever made it.
type Change struct {
	text.Change
	File string
	// Typed marks a keystroke or an ApplyEdit, as against a reload or a refactoring.
	Typed bool
}

// Rename says that an open file has a new path.
type Rename struct{ From, To string }

// Documents holds the open files and the cursor. Its Topic lists the files in
// the order in which they were opened. Files may be named relative to the
// workspace. Subscribers may call Get, Lookup and Read, but no command.
type Documents struct {
	Topic[[]Document]
	// Cursor is set after the Changed event of the edit that moved it.
	Cursor Topic[Cursor]
	// Selection gives the editor's selected text. It is nil without an editor.
	Selection Topic[func() string]
	// Shown is the last place that the editor was asked to show and focus.
	Shown   Topic[Showing]
	Changed Event[Change]
	Saved   Event[string]
	// Closed names a file whose text is the one on disk again.
	Closed  Event[string]
	Renamed Event[Rename]
	// Restored is the last run's layout, once its files and unsaved work are back.
	Restored Topic[*Layout]
	// Commits counts the moves of git's HEAD.
	Commits Topic[int]

	c *Cockpit

	// mu orders all reading and writing of files. Typing never takes it.
	mu    sync.Mutex
	files map[string]*openFile

	trail        trail
	refactorings refactorings
	layout       Topic[*Layout]
}

// openFile is what Documents knows of a file on disk. Documents.mu guards it.
type openFile struct {
	path    string
	buffer  *text.Buffer
	saved   text.Snapshot
	unwatch func()
	// refused keeps the alert of a failed save, which no look at the unchanged file settles.
	refused bool
}

func newDocuments(c *Cockpit) *Documents { return &Documents{c: c, files: map[string]*openFile{}} }

func (d *Documents) start() {
	d.c.watcher.File(filepath.Join(d.c.Root, editorconfig.FileName), d.restyle)
	if !d.c.Options.GUI {
		return
	}
	d.c.Go(d.keepSession)
	if dir := git.Dir(d.c.Root); dir != "" {
		d.c.watcher.File(filepath.Join(dir, "logs", "HEAD"), func() { d.Commits.Update(func(n int) int { return n + 1 }) })
	}
}

// Lookup returns a file if it is open.
func (d *Documents) Lookup(file string) (Document, bool) {
	file, documents := d.c.Abs(file), d.Get()
	if i := slices.IndexFunc(documents, func(o Document) bool { return o.File == file }); i >= 0 {
		return documents[i], true
	}
	return Document{}, false
}

// Read returns a file's buffer if it is open, or else what is on disk.
func (d *Documents) Read(file string) (Document, error) {
	if document, open := d.Lookup(file); open {
		return document, nil
	}
	file = d.c.Abs(file)
	disk, err := text.ReadFile(file)
	return Document{File: file, Text: text.New(disk.Text), Encoding: disk.Encoding}, d.refusal(file, err)
}

// Load opens a file without showing it.
func (d *Documents) Load(file string) (Document, error) {
	if document, open := d.Lookup(file); open {
		return document, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	file = d.c.Abs(file)
	if d.files[file] == nil {
		disk, err := text.ReadFile(file)
		if err != nil {
			return Document{}, d.refusal(file, err)
		}
		d.add(file, disk)
	}
	document, _ := d.Lookup(file)
	return document, nil
}

// refusal words an error of text.ReadFile.
func (d *Documents) refusal(file string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, text.ErrBinary):
		return Fail("binary_file", "%s %w", d.c.Rel(file), err)
	case errors.Is(err, text.ErrTooLarge):
		return Fail("file_too_large", "%s %w", d.c.Rel(file), err)
	case errors.Is(err, fs.ErrNotExist):
		return Fail("not_found", "%s: %w", d.c.Rel(file), fs.ErrNotExist)
	}
	return Fail("unreadable_file", "%w", store.AsProblem(d.c.Rel(file), err))
}

func (d *Documents) add(file string, disk text.File) *openFile {
	f := &openFile{path: file, saved: text.New(disk.Text)}
	f.buffer = text.NewBuffer(f.saved, func(now *text.Revision, change text.Change, typed bool) {
		name := d.revise(f, func(o *Document) { o.Text, o.Version, o.state = now.Text, now.Version, now.State })
		if name != "" {
			d.Changed.Emit(Change{change, name, typed})
		}
	})
	now, style := f.buffer.Current(), d.styleOf(f)
	d.files[file] = f
	d.watch(f)
	d.Update(func(old []Document) []Document {
		return append(slices.Clip(old), Document{
			File: file, Text: now.Text, Version: now.Version, Encoding: disk.Encoding, Buffer: f.buffer,
			Style: style, Generated: store.Within(store.WorkspaceCacheDir(d.c.Root), file),
			state: now.State, savedState: now.State, digest: disk.Digest,
		})
	})
	return f
}

// revise publishes a change to f's Document, and returns its path, or "" if it is closed.
func (d *Documents) revise(f *openFile, change func(*Document)) (file string) {
	d.Update(func(old []Document) []Document {
		documents := slices.Clone(old)
		for i := range documents {
			if o := &documents[i]; o.Buffer == f.buffer {
				change(o)
				o.Dirty, file = o.state != o.savedState, o.File
			}
		}
		return documents
	})
	return file
}

// Close closes a file, and drops its unsaved changes.
func (d *Documents) Close(file string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if f := d.files[d.c.Abs(file)]; f != nil {
		d.remove(f)
	}
}

// CloseSaved closes a file unless it has unsaved changes.
func (d *Documents) CloseSaved(file string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if document, open := d.Lookup(file); open && !document.Dirty {
		d.remove(d.files[document.File])
	}
}

func (d *Documents) remove(f *openFile) {
	f.unwatch()
	delete(d.files, f.path)
	d.c.Alerts.Clear(diskAlert(f.path))
	d.Update(func(old []Document) []Document {
		return without(old, func(o Document) bool { return o.Buffer == f.buffer })
	})
	if d.Cursor.Get().File == f.path {
		d.Cursor.Set(Cursor{})
	}
	d.Closed.Emit(f.path)
}

func (d *Documents) styleOf(f *openFile) editorconfig.Style {
	style, err := editorconfig.For(f.path, f.buffer.Current().Text)
	if err != nil {
		d.c.Alerts.Raise(alertFor(editorconfig.FileName, LevelCaution, err))
	}
	return style
}

func (d *Documents) restyle() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.restyleLocked()
}

func (d *Documents) restyleLocked() {
	d.c.Alerts.Clear(editorconfig.FileName)
	for _, f := range d.files {
		style := d.styleOf(f)
		d.revise(f, func(o *Document) { o.Style = style })
	}
}
