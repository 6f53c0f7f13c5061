package documents

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store/charset"
)

func (d *Documents) declareCommands() {
	d.declareEncodingCommands()
	d.declareFileCommands()
	host.Declare(d.host.Commands, host.Command[openArguments]{
		Tool: "open_file", Access: host.Adjusts, Idempotent: true, Run: d.openFile,
		Description: "Opens a file in the person's editor and moves the cursor there. The flow map follows. " +
			"While they type, that waits until they pause.",
	})
	host.Declare(d.host.Commands, host.Command[editArguments]{
		Tool: "apply_edit", Access: host.Destroys, Run: d.editFile,
		Description: "Replaces a range of a file's buffer with text, verbatim, as one step of undo. " +
			"Leave out the end to insert. The file stays unsaved until save_file or a launch. " +
			"Give expected_text to fail with stale_edit if the person has changed the range.",
	})
	host.Declare(d.host.Commands, host.Command[saveArguments]{
		ID: "file.saveAll", Title: "File: Save All", Keys: []string{"Ctrl+K S", "Ctrl+Shift+S"},
		Tool: "save_file", Access: host.Destroys, Idempotent: true, Run: d.saveFile,
		Description: "Saves a file's buffer, keeping its encoding and line endings. Without a file, saves every changed buffer.",
	})
	host.Declare(d.host.Commands, host.Command[revertArguments]{
		Tool: "revert_file", Access: host.Destroys, Idempotent: true, Run: d.revertFile,
		Description: "Drops a buffer's unsaved changes and takes the file on disk, as after save_conflict.",
	})
}

type openArguments struct {
	File     string `json:"file" jsonschema:"relative to the workspace, or absolute"`
	Line     int    `json:"line,omitempty" jsonschema:"from 1; by default where the cursor last was in the file"`
	Column   int    `json:"column,omitempty" jsonschema:"from 1, in UTF-16 units"`
	Encoding string `json:"encoding,omitempty" jsonschema:"such as Shift_JIS, if the file is misread; it is remembered"`
}

func (d *Documents) openFile(_ context.Context, call host.Call, in openArguments) (host.Result, error) {
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	if in.Line < 0 || in.Column < 0 {
		return host.Result{}, host.Fail("invalid_range", "lines and columns count from 1")
	}
	if in.Encoding != "" {
		name, err := charset.Parse(in.Encoding)
		if err != nil {
			return host.Result{}, host.Fail(host.CodeInvalidArgument, "%w", err)
		}
		if err := d.ReopenAs(file, name); err != nil {
			return host.Result{}, err
		}
	}
	next := []string{"get_semantic_map", "get_diagnostics", "apply_edit"}
	if call.ByAgent && d.host.Keyboard.Typing() {
		if _, err := d.Read(file); err != nil {
			return host.Result{}, err
		}
		d.OpenAfterTyping(file, in.Line, in.Column, func() bool { return true })
		data := d.cursorData(Cursor{File: file, Line: max(in.Line, 1), Column: max(in.Column, 1)})
		data["deferred"] = true
		return host.Result{
			Message: "The person is typing, so the cursor has not moved. The file is shown once they pause.", Data: data, Next: next,
		}, nil
	}
	if err := d.Open(file, in.Line, in.Column); err != nil {
		return host.Result{}, err
	}
	cursor := d.Cursor.Get()
	return host.Result{
		Message: fmt.Sprintf("The cursor is at %s:%d.", d.host.Rel(cursor.File), cursor.Line), Data: d.cursorData(cursor), Next: next,
	}, nil
}

func (d *Documents) cursorData(cursor Cursor) host.Object {
	return host.Object{"file": d.host.Rel(cursor.File), "line": cursor.Line, "column": cursor.Column}
}

type editArguments struct {
	File      string  `json:"file" jsonschema:"relative to the workspace, or absolute"`
	Line      int     `json:"line" jsonschema:"where the range starts, from 1"`
	Column    int     `json:"column" jsonschema:"from 1, in UTF-16 units"`
	EndLine   int     `json:"end_line,omitempty" jsonschema:"where the range ends; by default line"`
	EndColumn int     `json:"end_column,omitempty" jsonschema:"the first column after the range; by default column"`
	Text      string  `json:"text" jsonschema:"the new text; empty to delete"`
	Expected  *string `json:"expected_text,omitempty" jsonschema:"what the range must hold now"`
}

func (d *Documents) editFile(_ context.Context, call host.Call, in editArguments) (host.Result, error) {
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	if in.EndLine == 0 {
		in.EndLine = in.Line
	}
	if in.EndColumn == 0 && in.EndLine == in.Line {
		in.EndColumn = in.Column
	}
	// Without windows the cursor is the agent's own, and the edit is its keystroke.
	first, after, err := d.applyEdit(Edit{
		File: file, Line: in.Line, Column: in.Column, EndLine: in.EndLine, EndColumn: in.EndColumn, Text: in.Text,
		Expected: in.Expected,
	}, !d.host.GUI)
	if err != nil {
		return host.Result{}, err
	}
	last := after.Line
	if after.Column == 1 && last > first {
		last--
	}
	place := d.noteAgentEdit(after.File, first, last)
	return host.Result{
		Message: fmt.Sprintf("Edited %s at line %d. It is not saved yet.", d.host.Rel(after.File), after.Line) + d.Protect(),
		Data:    d.cursorData(after), Edited: []host.Place{place}, Next: []string{"get_diagnostics", "save_file", "debug_launch"},
	}, nil
}

// Protect makes the unsaved buffers outlive this process before an agent is told of its edit. If that fails, it returns
// a warning to add to the result's message.
func (d *Documents) Protect() (warning string) {
	if err := d.Journal(); err != nil {
		return " Warning: " + err.Error()
	}
	return ""
}

type saveArguments struct {
	File      string `json:"file,omitempty" jsonschema:"by default every changed buffer"`
	Overwrite bool   `json:"overwrite,omitempty" jsonschema:"after save_conflict, replace the disk's version of file"`
}

func (d *Documents) saveFile(_ context.Context, call host.Call, in saveArguments) (host.Result, error) {
	if !call.ByAgent {
		return host.Result{}, d.SaveAll()
	}
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	var changed []string
	if file != "" {
		document, err := d.LoadAside(file)
		if err != nil {
			return host.Result{}, err
		}
		if document.Dirty || document.Gone {
			changed = []string{file}
		}
	}
	for _, document := range d.Get() {
		if file == "" && document.Dirty {
			changed = append(changed, document.File)
		}
	}
	save, saved := d.Save, []string{}
	if in.Overwrite {
		save = d.Overwrite
	}
	for _, one := range changed {
		_, failure := call.Path(one) // a buffer's file may have become a symlink
		if failure == nil {
			failure = save(one)
		}
		if failure == nil {
			saved = append(saved, d.host.Rel(one))
		}
		err = errors.Join(err, failure)
	}
	_ = d.Journal() // so that no later cockpit brings back what is saved
	message := "Saved " + strings.Join(saved, ", ") + "."
	if len(saved) == 0 {
		message = "There were no unsaved changes, so nothing was written."
	}
	return host.Result{
		Message: message, Data: host.Object{"file": d.host.Rel(file), "files": saved},
	}, errors.Join(err, d.reportDiscarded(file))
}

type revertArguments struct {
	File string `json:"file"`
}

func (d *Documents) revertFile(_ context.Context, call host.Call, in revertArguments) (host.Result, error) {
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	document, err := d.Read(file)
	if err != nil {
		return host.Result{}, err
	}
	message := d.host.Rel(file) + " is as it is on disk."
	if document.Gone {
		d.Close(file)
		message = d.host.Rel(file) + " has been deleted on disk, so its buffer is closed."
	}
	err = d.revert(file)
	d.discarded.Delete(file)
	_ = d.Journal() // so that no later cockpit brings back what is dropped
	return host.Result{Message: message, Data: host.Object{"file": d.host.Rel(file)}}, err
}
