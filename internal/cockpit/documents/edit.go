package documents

import (
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/text"
)

// Edit replaces a range of a file. The end is exclusive.
type Edit struct {
	File               string
	Line, Column       int
	EndLine, EndColumn int // both 0 to insert
	Text               string
	// Expected, if not nil, is what the range must hold now.
	Expected *string
}

// ApplyEdit makes an edit verbatim, as one undoable keystroke, and puts the cursor after the new text. It opens the
// file if necessary, and does not save it. The codes of its errors are stale_edit and invalid_range.
func (d *Documents) ApplyEdit(edit Edit) error {
	_, _, err := d.applyEdit(edit, true)
	return err
}

// applyEdit returns the first line of the new text, and the place after that text. Unless the edit is typed, it leaves
// the cursor and the editor alone.
func (d *Documents) applyEdit(edit Edit, typed bool) (firstLine int, after Cursor, err error) {
	document, err := d.load(edit.File, !typed)
	if err == nil {
		err = d.requireEditable(document.File)
	}
	if err != nil {
		return 0, after, err
	}
	for {
		base := document.Buffer.Current()
		change, err := d.locate(base.Text, edit)
		if err != nil {
			return 0, after, err
		}
		end := change.Start + len(change.Text)
		now := document.Buffer.Apply(base, text.Transaction{
			Edits: text.Edits{change}, Typed: typed,
			Before: []text.Selection{{Anchor: change.Start, Caret: change.End}}, After: []text.Selection{text.Caret(end)},
		})
		if now == nil {
			continue // a keystroke came first
		}
		at := now.Text.Position(end)
		after = Cursor{document.File, at.Line, at.Column, now.Version, true}
		if typed {
			d.cursor.Set(after)
			d.askToShow(after)
		}
		return now.Text.LineAt(change.Start), after, nil
	}
}

// locate converts an edit to offsets. A column past the end of its line means
// that end, and the line after the last means the end of the file.
func (d *Documents) locate(in text.Snapshot, edit Edit) (text.Edit, error) {
	from, to := text.Position{Line: edit.Line, Column: edit.Column}, text.Position{Line: edit.EndLine, Column: edit.EndColumn}
	if to == (text.Position{}) {
		to = from
	}
	name := d.host.Rel(d.host.Abs(edit.File))
	for _, p := range []text.Position{from, to} {
		if p.Line < 1 || p.Column < 1 || p.Line > in.Lines()+1 || p.Line > in.Lines() && p.Column > 1 {
			return text.Edit{}, host.Fail("invalid_range",
				"%s has no line %d, column %d: it has %d lines, and both count from 1", name, p.Line, p.Column, in.Lines())
		}
		if !in.Has(p) && in.Offset(p) < in.LineEnd(p.Line) {
			return text.Edit{}, host.Fail("invalid_range",
				"%s:%d: column %d is inside a character; columns count UTF-16 units", name, p.Line, p.Column)
		}
	}
	start, end := in.Offset(from), in.Offset(to)
	if end < start {
		return text.Edit{}, host.Fail("invalid_range", "%s:%d: the range ends before it starts", name, from.Line)
	}
	if found := in.Slice(start, end); edit.Expected != nil && found != *edit.Expected {
		return text.Edit{}, host.Fail("stale_edit",
			"%s:%d: the range holds %.200q, not the expected text; read the file again", name, from.Line, found)
	}
	return text.Edit{Start: start, End: end, Text: edit.Text}, nil
}
