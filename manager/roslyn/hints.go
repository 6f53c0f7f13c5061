package roslyn

import "context"

// Hint is what an analyzer says below the level of a warning.
type Hint struct {
	Span
	ID      string `json:"id"`
	Message string `json:"message"`
	// Kind is suggestion, or unused for code that can be removed.
	Kind string `json:"kind"`
}

// FileHints are the hints of one file.
type FileHints struct {
	Hints []Hint `json:"hints"`
	// SetAside has a sentence for each analyzer that is no longer run, because it threw or was slow.
	SetAside []string `json:"set_aside"`
}

// Inlay is a word to show before a position: the name of a parameter, or the type of a var.
type Inlay struct {
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Text   string `json:"text"`
}

// CaretMarks is what the editor marks for a caret.
type CaretMarks struct {
	// Uses are the places in the caret's file that name the same symbol.
	Uses     []Span `json:"uses"`
	HasFixes bool   `json:"has_fixes"`
}

// Hints runs all analyzers on an open file. Their warnings and errors then count among the file's diagnostics.
func (c *Client) Hints(ctx context.Context, file string) (FileHints, error) {
	return ask[FileHints](ctx, c, "hints", fields{"file": file})
}

// Inlays gives the inlay hints of some lines; both lines are included.
func (c *Client) Inlays(ctx context.Context, file string, line, endLine int) ([]Inlay, error) {
	return ask[[]Inlay](ctx, c, "inlays", fields{"file": file, "line": line, "end_line": endLine})
}

// CaretMarks finds what to mark for a caret.
func (c *Client) CaretMarks(ctx context.Context, at Position) (CaretMarks, error) {
	return ask[CaretMarks](ctx, c, "caret_marks", at)
}
