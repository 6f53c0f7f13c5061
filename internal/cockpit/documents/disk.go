package documents

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
	"flightdeck/internal/text/editorconfig"
)

// neverSaved is a State that no text has. It marks a buffer that differs from its file however much is undone.
const neverSaved = -1

// CodeConflict is the code of a save that would overwrite another program's changes.
const CodeConflict = "save_conflict"

func diskAlert(file string) string { return "document:" + file }

// Save writes a file's unsaved changes. After any failure, both the buffer and the old file stay as they were, and the
// alert line says why. The code of the error is save_conflict if the file has changed on disk too, and otherwise
// save_failed.
func (d *Documents) Save(file string) error {
	d.awaitEdits()
	if _, err := d.Load(file); err != nil {
		return err
	}
	return d.withFile(file, d.save)
}

// SaveAll saves every changed file that it can.
func (d *Documents) SaveAll() error {
	d.awaitEdits()
	var failures []error
	for _, document := range d.Get() {
		if document.Dirty {
			failures = append(failures, d.withFile(document.File, d.save))
		}
	}
	return errors.Join(failures...)
}

// Revert replaces a buffer with the file on disk. It can be undone.
func (d *Documents) Revert(file string) error {
	d.noteDiscarded(file)
	return d.revert(file)
}

func (d *Documents) revert(file string) error {
	return d.withFile(file, func(f *openFile) error {
		disk, err := d.readDisk(f.path)
		for err == nil && !d.reload(f, f.buffer.Current(), disk) {
			disk, err = d.readDisk(f.path)
		}
		return d.readFailure(f.path, err)
	})
}

// Overwrite saves a buffer even though its file has changed on disk.
func (d *Documents) Overwrite(file string) error { return d.withFile(file, d.write) }

// withFile runs work on an open file while it holds the lock. It then announces the files that work has saved.
func (d *Documents) withFile(file string, work func(*openFile) error) error {
	var written []string
	defer func() {
		for _, path := range written {
			d.saved.Emit(path)
		}
	}()
	d.mu.Lock()
	defer d.mu.Unlock()
	f := d.files[d.host.Abs(file)]
	if f == nil {
		return nil
	}
	err := work(f)
	written, d.written = d.written, nil
	return err
}

func (d *Documents) save(f *openFile) error {
	document, _ := d.Lookup(f.path)
	if _, err := os.Stat(f.path); err == nil && !document.Dirty {
		return nil
	}
	if err := d.compare(f); err != nil {
		return err
	}
	return d.write(f)
}

func (d *Documents) write(f *openFile) error {
	if err := d.requireEditable(f.path); err != nil {
		return err
	}
	document, _ := d.Lookup(f.path)
	base := f.buffer.Current()
	tidied := f.buffer.Apply(base, text.Transaction{Edits: document.Style.Tidy(f.saved, base.Text)})
	if tidied == nil {
		return d.write(f) // a keystroke came first
	}
	now := f.buffer.Seal()
	data, err := document.Encoding.Encode(now.Text)
	if err == nil {
		err = store.Write(f.path, data)
	}
	f.refused = err != nil
	if f.refused {
		return d.saveFailed(f, err)
	}
	f.saved = now.Text
	digest := text.Digest(data)
	d.revise(f, func(o *Document) { o.savedState, o.digest, o.Gone, o.Conflicted = now.State, digest, false, false })
	if chosen := d.chosenCharset(f.path); chosen != "" && chosen != document.Encoding.Charset { // it has been converted
		d.chooseCharset(f.path, "")
	}
	if filepath.Base(f.path) == editorconfig.FileName {
		d.restyleLocked()
	}
	d.host.Alerts.Clear(diskAlert(f.path))
	d.written = append(d.written, f.path)
	return nil
}

func (d *Documents) saveFailed(f *openFile, cause error) error {
	file := f.path
	alert := host.Alert{Key: diskAlert(file), Level: host.LevelFailure, File: file}
	choice := host.Choice{Label: "Try again", Run: func() error { return d.Save(file) }}
	if lacking, ok := errors.AsType[*text.UnencodableError](cause); ok {
		alert.Line, cause = lacking.Line, fmt.Errorf("line %d: %w", lacking.Line, cause)
		choice = host.Choice{Label: "Save as UTF-8", Run: func() error { return d.SaveAsUTF8(file) }}
	}
	err := host.Fail("save_failed", "%s is not saved: %s. Your changes are still in the editor", d.host.Rel(file),
		store.AsProblem(file, cause).Message)
	alert.Text, alert.Choices = err.Error(), []host.Choice{choice}
	d.host.Alerts.Raise(alert)
	return err
}

// SaveCopy writes a buffer to a new file, which helps when the buffer's own file cannot be written.
func (d *Documents) SaveCopy(file, to string) error {
	document, err := d.Read(file)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(d.host.Abs(to)); err == nil {
		return host.Fail("save_failed", "%s exists already; choose another name", to)
	}
	data, err := document.Encoding.Encode(document.Text)
	if err != nil {
		return err
	}
	if err := store.Write(d.host.Abs(to), data); err != nil {
		return err
	}
	d.chooseCharset(d.host.Abs(to), d.chosenCharset(document.File))
	return nil
}

func (d *Documents) watch(f *openFile) {
	file := f.path
	// A conflict is on the alert line already.
	f.unwatch = d.host.Watcher.File(file, func() { _ = d.withFile(file, d.compare) })
}

// compare checks whether another program has changed the file. If so, it reloads a buffer that has no unsaved changes.
// For any other buffer, it asks the person which text to keep, and returns the conflict.
func (d *Documents) compare(f *openFile) error {
	disk, err := d.readDisk(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		d.setDiskState(f, true, false)
		d.host.Alerts.Raise(host.Alert{Key: diskAlert(f.path), Level: host.LevelCaution, File: f.path,
			Text: d.host.Rel(f.path) + " was deleted on disk", Choices: d.deletedChoices(f.path)})
		return nil
	}
	document, _ := d.Lookup(f.path)
	if err == nil && disk.Digest == document.digest {
		d.setDiskState(f, false, false)
		if !f.refused || !document.Dirty {
			d.host.Alerts.Clear(diskAlert(f.path))
		}
		return nil
	}
	base := f.buffer.Current()
	if err == nil && (base.State == document.savedState || base.Text.String() == disk.Text) {
		reloaded := d.reload(f, base, disk)
		if reloaded {
			return nil
		}
	}
	d.setDiskState(f, false, true)
	file := f.path
	conflict := host.Fail(CodeConflict,
		"%s has changed on disk, and differs from the editor's text; choose which to keep", d.host.Rel(file))
	d.host.Alerts.Raise(host.Alert{Key: diskAlert(file), Level: host.LevelCaution, Text: conflict.Error(), File: file,
		Choices: []host.Choice{
			{Label: "Keep mine", Run: func() error { return d.Overwrite(file) }},
			{Label: "Take the disk's", Run: func() error { return d.Revert(file) }},
		}})
	return conflict
}

func (d *Documents) setDiskState(f *openFile, gone, conflicted bool) {
	if document, _ := d.Lookup(f.path); document.Gone != gone || document.Conflicted != conflicted {
		d.revise(f, func(o *Document) { o.Gone, o.Conflicted = gone, conflicted })
	}
}

func (d *Documents) deletedChoices(file string) []host.Choice {
	return []host.Choice{
		{Label: "Save it again", Run: func() error { return d.Overwrite(file) }},
		{Label: "Close it", Run: func() error { d.Close(file); return nil }},
	}
}

// reload replaces the buffer's text with the file's. It reports false if a keystroke has changed the buffer since base.
func (d *Documents) reload(f *openFile, base *text.Revision, disk text.File) bool {
	now := f.buffer.Apply(base, text.Transaction{Edits: text.Diff(base.Text, disk.Text)})
	if now == nil {
		return false
	}
	f.buffer.Seal()
	f.saved = now.Text
	d.revise(f, func(o *Document) { o.Encoding, o.savedState, o.digest = disk.Encoding, now.State, disk.Digest })
	d.setDiskState(f, false, false)
	d.reloads.Increment()
	d.host.Alerts.Clear(diskAlert(f.path))
	return true
}

// Moved follows a file or folder that Flightdeck has just renamed on disk.
// Buffers keep their unsaved changes and their undo.
func (d *Documents) Moved(from, to string) {
	from, to = d.host.Abs(from), d.host.Abs(to)
	d.moveChoices(from, to)
	d.under(from, func(f *openFile) {
		old, path := f.path, filepath.Join(to, strings.TrimPrefix(f.path, from))
		if replaced := d.files[path]; replaced != nil && replaced != f {
			d.remove(replaced)
		}
		f.unwatch()
		delete(d.files, old)
		d.host.Alerts.Clear(diskAlert(old))
		f.path, d.files[path] = path, f
		d.watch(f)
		d.revise(f, func(o *Document) { o.File = path })
		d.trail.rename(old, path)
		d.renamed.Emit(Rename{old, path})
		d.closed.Emit(old)
		if cursor := d.Cursor.Get(); cursor.File == old {
			cursor.File = path
			d.cursor.Set(cursor)
		}
	})
}

// Deleted closes the open files at or under a path that Flightdeck has just deleted. A buffer with unsaved changes
// stays open.
func (d *Documents) Deleted(path string) {
	d.under(d.host.Abs(path), func(f *openFile) {
		if document, _ := d.Lookup(f.path); !document.Dirty {
			d.remove(f)
		}
	})
}

func (d *Documents) under(path string, visit func(*openFile)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, f := range slices.Collect(maps.Values(d.files)) {
		if store.Within(path, f.path) {
			visit(f)
		}
	}
}
