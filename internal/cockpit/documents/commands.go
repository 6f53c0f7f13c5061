package documents

import (
	"context"
	"fmt"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store/charset"
)

func (d *Documents) declareCommands() {
	d.declareEncodingCommands()
	d.declareFileCommands()
	host.Declare(d.host.Commands, host.Command[openArguments]{
		Tool: "open_file", Access: host.Adjusts, Idempotent: true, Run: d.openFile,
		Description: "Opens a file in the person's editor and moves the cursor there. The flow map follows. " +
			"Use it to show them something.",
	})
	host.Declare(d.host.Commands, host.Command[editArguments]{
		Tool: "apply_edit", Access: host.Destroys, Run: d.applyEdit,
		Description: "Replaces a range of a file's buffer with text, verbatim, as one undoable keystroke. " +
			"Leave out the end to insert. The file stays unsaved until save_file or a launch. " +
			"Give expected_text to fail with stale_edit if the person has changed the range.",
	})
	host.Declare(d.host.Commands, host.Command[fileArguments]{
		ID: "file.saveAll", Title: "File: Save All", Keys: []string{"Ctrl+K S", "Ctrl+Shift+S"},
		Tool: "save_file", Access: host.Destroys, Idempotent: true, Run: d.saveFile,
		Description: "Saves a file's buffer, keeping its encoding and line endings. Without a file, saves every changed buffer.",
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
	if err := d.Open(file, in.Line, in.Column); err != nil {
		return host.Result{}, err
	}
	return d.cursorReply("The cursor is at %s:%d.", "get_semantic_map", "get_diagnostics", "apply_edit"), nil
}

func (d *Documents) cursorReply(format string, next ...string) host.Result {
	cursor := d.Cursor.Get()
	file := d.host.Rel(cursor.File)
	return host.Result{
		Message: fmt.Sprintf(format, file, cursor.Line), Next: next,
		Data: host.Object{"file": file, "line": cursor.Line, "column": cursor.Column},
	}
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

func (d *Documents) applyEdit(_ context.Context, call host.Call, in editArguments) (host.Result, error) {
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
	if err := d.ApplyEdit(Edit{
		File: file, Line: in.Line, Column: in.Column, EndLine: in.EndLine, EndColumn: in.EndColumn, Text: in.Text,
		Expected: in.Expected,
	}); err != nil {
		return host.Result{}, err
	}
	return d.cursorReply("Edited %s at line %d. It is not saved yet.", "get_diagnostics", "save_file", "debug_launch"), nil
}

type fileArguments struct {
	File string `json:"file,omitempty" jsonschema:"relative to the workspace, or absolute"`
}

func (d *Documents) saveFile(_ context.Context, call host.Call, in fileArguments) (host.Result, error) {
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	if file == "" {
		return host.Result{Message: "Every buffer is saved."}, d.SaveAll()
	}
	return host.Result{Message: d.host.Rel(file) + " is saved.", Data: host.Object{"file": d.host.Rel(file)}}, d.Save(file)
}
