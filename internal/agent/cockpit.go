package agent

import (
	"context"
	"fmt"

	"flightdeck/internal/cockpit"
	"flightdeck/manager/roslyn"
)

// maxDiagnostics keeps a broken solution from filling a model's context.
const maxDiagnostics = 500

func (s *Server) addCockpitTools() {
	add(s, tool[none]{
		name: "get_cockpit_state", access: reads, run: s.getCockpitState,
		description: "What the person sees now: the open file and line, the mode and Roslyn profile, the active launch profile, " +
			"whether code analysis is ready, and the alerts, each with its fix. Call this first.",
	})
	add(s, tool[openArguments]{
		name: "open_file", access: changes, idempotent: true, run: s.openFile,
		description: "Opens a file in the person's editor and moves the cursor there. The flow map follows. Use it to show them something.",
	})
	add(s, tool[editArguments]{
		name: "apply_edit", access: changes, run: s.applyEdit,
		description: "Replaces a range of a file's buffer with text, verbatim, as one undoable keystroke. Leave out the end to insert. " +
			"The file stays unsaved until save_file or a launch. Give expected_text to fail with stale_edit if the person has changed the range.",
	})
	add(s, tool[fileArguments]{
		name: "save_file", access: changes, idempotent: true, run: s.saveFile,
		description: "Saves a file's buffer, keeping its encoding and line endings. Without a file, saves every changed buffer.",
	})
	add(s, tool[fileArguments]{
		name: "get_diagnostics", access: reads, run: s.getDiagnostics,
		description: "The compiler's errors and warnings for the current buffers, unsaved edits included, without building. " +
			"Without a file, for the whole solution. The first call waits for the solution to load.",
	})
}

type alertData struct {
	Level cockpit.Level `json:"level"`
	Text  string        `json:"text"`
}

func (s *Server) getCockpitState(context.Context, *call, none) (reply, error) {
	c := s.c
	_ = c.Analysis.Start() // agents poll this until analysis is ready; why it cannot start is among the alerts
	alerts, unsaved := []alertData{}, []string{}
	for _, alert := range c.Alerts.Get() {
		alerts = append(alerts, alertData{alert.Level, alert.Text})
	}
	for _, document := range c.Documents.Get() {
		if document.Dirty {
			unsaved = append(unsaved, c.Rel(document.File))
		}
	}
	modes, cursor, analysis := c.Modes.Get(), c.Documents.Cursor.Get(), c.Analysis.Status.Get().State
	return reply{message: fmt.Sprintf("The mode is %s, and analysis is %s.", modes.Mode, analysis), data: map[string]any{
		"mode": modes.Mode, "mode_reason": modes.Reason, "roslyn_profile": modes.Profile.ID, "launch_profile": c.Launch.Get().Active,
		"file": c.Rel(cursor.File), "line": cursor.Line, "column": cursor.Column, "unsaved": unsaved, "analysis": analysis,
		"pfd_revision": c.Flow.Get().Revision, "mfd_revision": c.EFB.Get().Revision, "alerts": alerts,
		"gui": c.Options.GUI, "workspace": c.Root, "trusted": c.Trust.Get(), "read_only": c.Agents.ReadOnly.Get(),
	}}, nil
}

type openArguments struct {
	File   string `json:"file" jsonschema:"relative to the workspace, or absolute"`
	Line   int    `json:"line,omitempty" jsonschema:"from 1; by default where the cursor last was in the file"`
	Column int    `json:"column,omitempty" jsonschema:"from 1, in UTF-16 units"`
}

func (s *Server) openFile(_ context.Context, _ *call, in openArguments) (reply, error) {
	file, err := s.c.Agents.Path(in.File)
	if err != nil {
		return reply{}, err
	}
	if in.Line < 0 || in.Column < 0 {
		return reply{}, cockpit.Fail("invalid_range", "lines and columns count from 1")
	}
	if err := s.c.Documents.Open(file, in.Line, in.Column); err != nil {
		return reply{}, err
	}
	return s.cursorReply("The cursor is at %s:%d.", "get_semantic_map", "get_diagnostics", "apply_edit"), nil
}

func (s *Server) cursorReply(format string, next ...string) reply {
	cursor := s.c.Documents.Cursor.Get()
	file := s.c.Rel(cursor.File)
	return reply{
		message: fmt.Sprintf(format, file, cursor.Line), next: next,
		data: map[string]any{"file": file, "line": cursor.Line, "column": cursor.Column},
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

func (s *Server) applyEdit(_ context.Context, _ *call, in editArguments) (reply, error) {
	file, err := s.c.Agents.Path(in.File)
	if err != nil {
		return reply{}, err
	}
	if in.EndLine == 0 {
		in.EndLine = in.Line
	}
	if in.EndColumn == 0 && in.EndLine == in.Line {
		in.EndColumn = in.Column
	}
	if err := s.c.Documents.ApplyEdit(cockpit.Edit{
		File: file, Line: in.Line, Column: in.Column, EndLine: in.EndLine, EndColumn: in.EndColumn, Text: in.Text, Expected: in.Expected,
	}); err != nil {
		return reply{}, err
	}
	return s.cursorReply("Edited %s at line %d. It is not saved yet.", "get_diagnostics", "save_file", "debug_launch"), nil
}

type fileArguments struct {
	File string `json:"file,omitempty" jsonschema:"relative to the workspace, or absolute"`
}

// optionalPath is Agents.Path for an argument that may be left out.
func (s *Server) optionalPath(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	return s.c.Agents.Path(path)
}

func (s *Server) saveFile(_ context.Context, _ *call, in fileArguments) (reply, error) {
	file, err := s.optionalPath(in.File)
	if err != nil {
		return reply{}, err
	}
	if file == "" {
		return reply{message: "Every buffer is saved."}, s.c.Documents.SaveAll()
	}
	return reply{message: s.c.Rel(file) + " is saved.", data: map[string]any{"file": s.c.Rel(file)}}, s.c.Documents.Save(file)
}

func (s *Server) getDiagnostics(ctx context.Context, _ *call, in fileArguments) (reply, error) {
	file, err := s.optionalPath(in.File)
	if err != nil {
		return reply{}, err
	}
	if file != "" {
		if _, err := s.c.Documents.Read(file); err != nil {
			return reply{}, err
		}
	}
	found, err := s.c.Analysis.Diagnostics(ctx, file)
	if err != nil {
		return reply{}, err
	}
	shown := append([]roslyn.Diagnostic{}, found[:min(len(found), maxDiagnostics)]...)
	message := fmt.Sprintf("Diagnostics: %d.", len(found))
	if len(shown) < len(found) {
		message += fmt.Sprintf(" Only the first %d are listed; name a file to see its own.", len(shown))
	}
	return reply{message: message, data: map[string]any{"diagnostics": shown, "total": len(found), "truncated": len(shown) < len(found)}}, nil
}
