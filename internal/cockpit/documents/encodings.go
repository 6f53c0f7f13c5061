package documents

import (
	"context"
	"maps"
	"path/filepath"
	"strings"
	"sync"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/store/charset"
	"flightdeck/internal/text"
)

const encodingsAlert = "encodings"

// EncodingArguments name a file, and the charset to read it in. The empty Charset means that it is detected.
type EncodingArguments struct {
	File    string
	Charset charset.Name
}

// charsetsByFile has the paths of files as its keys, in the form that host.Rel gives them.
type charsetsByFile = map[string]charset.Name

// encodingChoices remembers the files for which the person has chosen a charset.
type encodingChoices struct {
	record store.Record[charsetsByFile]

	mu     sync.Mutex
	chosen charsetsByFile
	// lastBinary is the last file that was refused as binary. It may be text in a charset that is not detected.
	lastBinary string
}

func (d *Documents) loadEncodingChoices() {
	choices := &d.encodings
	choices.record = store.Record[charsetsByFile]{Path: d.host.PersonalFile("encodings.json"), Version: 1}
	stored, err := choices.record.Load()
	d.host.Alerts.Report(encodingsAlert, err)
	choices.chosen = charsetsByFile{}
	maps.Copy(choices.chosen, stored)
}

func (d *Documents) declareEncodingCommands() {
	host.Declare(d.host.Commands, host.Command[EncodingArguments]{
		ID: "file.reopenWithEncoding", Title: "File: Reopen with Encoding", Access: host.Changes,
		Run: func(_ context.Context, _ host.Call, in EncodingArguments) (host.Result, error) {
			if err := d.ReopenAs(in.File, in.Charset); err != nil {
				return host.Result{}, err
			}
			return host.Result{}, d.Open(in.File, 0, 0)
		},
	})
}

// EncodingOptions lists the ways to reopen a file, as arguments of the command file.reopenWithEncoding.
func (d *Documents) EncodingOptions(file string) []host.Option {
	options := []host.Option{{Label: "Detect automatically", Arguments: EncodingArguments{File: file}}}
	document, _ := d.Lookup(file)
	for _, name := range charset.Names() {
		option := host.Option{Label: string(name), Arguments: EncodingArguments{file, name}}
		if name == document.Encoding.Charset {
			option.Detail = "in use"
		}
		options = append(options, option)
	}
	return options
}

// LastBinaryFile returns the last file that could not be opened because it looks binary, or "" if there is none.
func (d *Documents) LastBinaryFile() string {
	d.encodings.mu.Lock()
	defer d.encodings.mu.Unlock()
	return d.encodings.lastBinary
}

func (d *Documents) noteBinaryFile(file string) {
	d.encodings.mu.Lock()
	defer d.encodings.mu.Unlock()
	d.encodings.lastBinary = file
}

// ReopenAs reads a file again in a charset, and remembers that choice. The empty name returns to detection.
// The file need not be open. If it has unsaved changes, the code of the error is unsaved_changes.
func (d *Documents) ReopenAs(file string, name charset.Name) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	file = d.host.Abs(file)
	disk, err := text.ReadFileAs(file, name)
	if err != nil {
		return d.readFailure(file, err)
	}
	if f := d.files[file]; f == nil {
		d.add(file, disk, false)
	} else if err := d.reinterpret(f, disk); err != nil {
		return err
	}
	d.chooseCharset(file, name)
	return nil
}

// reinterpret replaces the text of an unchanged buffer with another reading of its file.
func (d *Documents) reinterpret(f *openFile, disk text.File) error {
	document, _ := d.Lookup(f.path)
	if disk.Encoding == document.Encoding {
		return nil
	}
	base := f.buffer.Current()
	reloaded := base.State == document.savedState && d.reload(f, base, disk)
	if !reloaded {
		return host.Fail("unsaved_changes", "%s has unsaved changes; save or revert them, and then choose the encoding again",
			d.host.Rel(f.path))
	}
	// Undo would bring back the old reading of the bytes, and a save would then write it in the new charset.
	f.buffer.ForgetHistory()
	return nil
}

// readDisk reads a file in the charset that the person has chosen for it, or else in the detected one.
func (d *Documents) readDisk(file string) (text.File, error) {
	return text.ReadFileAs(file, d.chosenCharset(file))
}

func (d *Documents) chosenCharset(file string) charset.Name {
	d.encodings.mu.Lock()
	defer d.encodings.mu.Unlock()
	return d.encodings.chosen[d.host.Rel(file)]
}

func (d *Documents) chooseCharset(file string, name charset.Name) {
	d.changeChoices(func(chosen charsetsByFile) {
		if name == "" {
			delete(chosen, d.host.Rel(file))
		} else {
			chosen[d.host.Rel(file)] = name
		}
	})
}

// moveChoices follows a file or a folder to its new path.
func (d *Documents) moveChoices(from, to string) {
	d.changeChoices(func(chosen charsetsByFile) {
		for key, name := range maps.Clone(chosen) {
			file := d.host.Abs(key)
			if !store.Within(from, file) {
				continue
			}
			delete(chosen, key)
			chosen[d.host.Rel(filepath.Join(to, strings.TrimPrefix(file, from)))] = name
		}
	})
}

// changeChoices changes the choices in memory and in the record. If the record cannot be written, the alert line
// says so, and the change lasts until Flightdeck quits.
func (d *Documents) changeChoices(change func(charsetsByFile)) {
	choices := &d.encodings
	choices.mu.Lock()
	before := maps.Clone(choices.chosen)
	change(choices.chosen)
	changed := !maps.Equal(before, choices.chosen)
	choices.mu.Unlock()
	if !changed {
		return
	}
	err := choices.record.Update(func(stored *charsetsByFile) {
		if *stored == nil {
			*stored = charsetsByFile{}
		}
		change(*stored)
	})
	d.host.Alerts.Report(encodingsAlert, err)
}

// SaveAsUTF8 converts a file from its encoding to UTF-8.
func (d *Documents) SaveAsUTF8(file string) error {
	return d.withFile(file, func(f *openFile) error {
		if err := d.compare(f); err != nil {
			return err
		}
		document, _ := d.Lookup(f.path)
		for converted := false; !converted; { // a keystroke may come first
			base := f.buffer.Current()
			plain := document.Encoding.Charset.WithoutPlaceholders(base.Text.String())
			converted = f.buffer.Apply(base, text.Transaction{Edits: text.Diff(base.Text, plain)}) != nil
		}
		d.revise(f, func(o *Document) { o.Encoding, o.savedState = text.Encoding{Charset: charset.UTF8}, neverSaved })
		return d.write(f)
	})
}
