// Package documents holds the open files and the cursor. It saves the files, follows changes
// to them on disk, and brings unsaved work back after a crash.
package documents

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"flightdeck/internal/cockpit/host"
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
	Dirty    bool // the text differs from what was last read or saved
	Encoding text.Encoding
	Style    editorconfig.Style
	// Generated marks a file that is not for editing: one of a package, a library's source, or the listing of a type.
	Generated bool
	// Aside marks a file that comes to the front only when it is Shown, and never by itself.
	Aside bool
	// Gone says that the file has been deleted on disk. Conflicted says that both it and the buffer have changed.
	Gone, Conflicted bool
	// Buffer is for editors, which change the text through it.
	Buffer *text.Buffer

	state, savedState int
	digest            string // of the bytes last read or written
	byAgent           bool   // an agent has made some of the unsaved changes
}

// Change is an edit of an open file, whoever made it.
type Change struct {
	text.Change
	File string
	// Typed marks a keystroke or an ApplyEdit, as opposed to a reload or a refactoring.
	Typed bool
}

// Rename says that an open file has a new path.
type Rename struct{ From, To string }

// Documents holds the open files and the cursor. Its Topic lists the files in
// the order in which they were opened. Files may be named relative to the
// workspace. Inline subscribers may call Get and Lookup, but no command.
type Documents struct {
	*host.Topic[[]Document]
	// Cursor is set after the Changed event of the edit that moved it.
	Cursor *host.Topic[Cursor]
	// Shown is the last place that the editor was asked to show and focus.
	Shown   *host.Topic[Showing]
	Changed *host.Event[Change]
	// Saved names a file that has been written. It is emitted with no lock held, before the save returns.
	Saved *host.Event[string]
	// Closed names a file that has been closed, so that its text is the one on disk again.
	Closed  *host.Event[string]
	Renamed *host.Event[Rename]
	// Restored is the layout of the last run. It is set once that run's files and unsaved work have been restored.
	Restored *host.Topic[*Layout]
	// Commits counts the moves of git's HEAD.
	Commits *host.Topic[int]
	// Reloads counts the times that a buffer has followed its file on disk.
	Reloads *host.Topic[int]
	// AgentEdits lists the latest edits of agents in the open files, oldest first.
	AgentEdits *host.Topic[[]AgentEdit]

	host *host.Host

	list       host.Publisher[[]Document]
	cursor     host.Publisher[Cursor]
	selection  host.Publisher[func() string]
	shown      host.Publisher[Showing]
	changed    host.Emitter[Change]
	saved      host.Emitter[string]
	closed     host.Emitter[string]
	renamed    host.Emitter[Rename]
	restored   host.Publisher[*Layout]
	commits    host.Counter
	layout     host.Publisher[*Layout]
	reloads    host.Counter
	agentEdits host.Publisher[[]AgentEdit]
	// deferred is the place that is to be shown once the person stops typing, or nil.
	deferred host.Publisher[*deferredPlace]

	// mu orders all reading and writing of files. Typing never takes it.
	mu    sync.Mutex
	files map[string]*openFile
	// written lists the files that were saved under mu, until Saved has named them.
	written []string

	trail        trail
	pending      host.Publisher[int] // how many edits ExpectEdit has announced
	refactorings refactorings
	encodings    encodingChoices
	journals     journals
	// discarded holds the files whose edits by an agent the person has dropped, until that agent tries to save them.
	discarded sync.Map
}

// openFile is what Documents knows of a file on disk. Documents.mu guards it.
type openFile struct {
	path    string
	buffer  *text.Buffer
	saved   text.Snapshot
	unwatch func()
	// refused keeps the alert of a failed save up, even when the file on disk is found unchanged.
	refused bool
}

// New starts with no open file. With a person at the windows, it then restores the last run's files.
func New(h *host.Host) *Documents {
	d := &Documents{host: h, files: map[string]*openFile{}}
	d.Topic, d.Cursor, d.Shown = &d.list.Topic, &d.cursor.Topic, &d.shown.Topic
	d.Restored, d.Commits = &d.restored.Topic, &d.commits.Topic
	d.Changed, d.Saved, d.Closed, d.Renamed = &d.changed.Event, &d.saved.Event, &d.closed.Event, &d.renamed.Event
	d.Reloads, d.AgentEdits = &d.reloads.Topic, &d.agentEdits.Topic
	d.loadEncodingChoices()
	d.followAgentEdits()
	d.declareCommands()
	h.Watcher.File(filepath.Join(h.Root, editorconfig.FileName), d.restyle)
	if h.GUI {
		h.Go(d.keepSession)
		h.Go(d.showDeferred)
		h.OnCatchUp(func(ctx context.Context) {
			_, _ = d.Restored.Wait(ctx, func(layout *Layout) bool { return layout != nil })
		})
	}
	return d
}

// Lookup returns a file if it is open.
func (d *Documents) Lookup(file string) (Document, bool) {
	file, documents := d.host.Abs(file), d.Get()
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
	file = d.host.Abs(file)
	disk, err := d.readDisk(file)
	return Document{File: file, Text: text.New(disk.Text), Encoding: disk.Encoding}, d.readFailure(file, err)
}

// Load opens a file without showing it.
func (d *Documents) Load(file string) (Document, error) { return d.load(file, false) }

// LoadAside is Load for a file that must not come to the front by itself, such as one that an agent is about to edit.
func (d *Documents) LoadAside(file string) (Document, error) { return d.load(file, true) }

func (d *Documents) load(file string, aside bool) (Document, error) {
	if document, open := d.Lookup(file); open {
		return document, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	file = d.host.Abs(file)
	if d.files[file] == nil {
		disk, err := d.readDisk(file)
		if err != nil {
			return Document{}, d.readFailure(file, err)
		}
		d.add(file, disk, aside)
	}
	document, _ := d.Lookup(file)
	return document, nil
}

// readFailure turns an error of text.ReadFile into an error with a code, for the person or an agent.
func (d *Documents) readFailure(file string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, text.ErrBinary):
		d.noteBinaryFile(file)
		return host.Fail("binary_file", "%s %w. If it is text, name its encoding with File: Open with Encoding",
			d.host.Rel(file), err)
	case errors.Is(err, text.ErrTooLarge):
		return host.Fail("file_too_large", "%s %w", d.host.Rel(file), err)
	case errors.Is(err, fs.ErrNotExist):
		return host.Fail("not_found", "%s: %w", d.host.Rel(file), fs.ErrNotExist)
	}
	return host.Fail("unreadable_file", "%w", store.AsProblem(d.host.Rel(file), err))
}

func (d *Documents) add(file string, disk text.File, aside bool) *openFile {
	f := &openFile{path: file, saved: text.New(disk.Text)}
	f.buffer = text.NewBuffer(f.saved, func(now *text.Revision, change text.Change, typed bool) {
		name := d.revise(f, func(o *Document) { o.Text, o.Version, o.state = now.Text, now.Version, now.State })
		if name != "" {
			d.changed.Emit(Change{change, name, typed})
		}
	})
	now, style := f.buffer.Current(), d.styleOf(f)
	d.files[file] = f
	d.watch(f)
	d.list.Update(func(old []Document) []Document {
		return append(slices.Clip(old), Document{
			File: file, Text: now.Text, Version: now.Version, Encoding: disk.Encoding, Buffer: f.buffer,
			Style: style, Generated: d.requireEditable(file) != nil, Aside: aside,
			state: now.State, savedState: now.State, digest: disk.Digest,
		})
	})
	return f
}

// revise publishes a change to the Document of f. It returns the file's path, or "" if the file is closed.
func (d *Documents) revise(f *openFile, change func(*Document)) (file string) {
	d.list.Update(func(old []Document) []Document {
		documents := slices.Clone(old)
		for i := range documents {
			if o := &documents[i]; o.Buffer == f.buffer {
				change(o)
				o.Dirty, file = o.state != o.savedState, o.File
				o.byAgent = o.byAgent && o.Dirty
			}
		}
		return documents
	})
	return file
}

// Close closes a file, and drops its unsaved changes.
func (d *Documents) Close(file string) {
	d.noteDiscarded(file)
	d.mu.Lock()
	defer d.mu.Unlock()
	if f := d.files[d.host.Abs(file)]; f != nil {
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
	d.host.Alerts.Clear(diskAlert(f.path))
	d.list.Update(func(old []Document) []Document {
		return host.Without(old, func(o Document) bool { return o.Buffer == f.buffer })
	})
	if d.Cursor.Get().File == f.path {
		d.cursor.Set(Cursor{})
	}
	d.closed.Emit(f.path)
}

func (d *Documents) styleOf(f *openFile) editorconfig.Style {
	style, err := editorconfig.For(f.path, f.buffer.Current().Text)
	if err != nil {
		d.host.Alerts.Raise(host.AlertFor(editorconfig.FileName, host.LevelCaution, err))
	}
	return style
}

func (d *Documents) restyle() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.restyleLocked()
}

func (d *Documents) restyleLocked() {
	d.host.Alerts.Clear(editorconfig.FileName)
	for _, f := range d.files {
		style := d.styleOf(f)
		d.revise(f, func(o *Document) { o.Style = style })
	}
}
