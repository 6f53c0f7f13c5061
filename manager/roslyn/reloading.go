package roslyn

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// EditRequest asks for the deltas that bring a running program up to date with its source.
type EditRequest struct {
	// Program names the running program in every request about it.
	Program string `json:"program"`
	// Assemblies are copies of those that the program runs. The server changes them.
	Assemblies []string `json:"assemblies"`
	// Originals are the source files that have changed or gone since the program started, as they were then.
	Originals []OriginalFile `json:"originals,omitempty"`
	// Written are files that the server may not have noticed yet. They spare the caller a Fresh context.
	Written      []string  `json:"written,omitempty"`
	Started      time.Time `json:"started"`
	Capabilities []string  `json:"capabilities"`
	// Statements are those that are running, as the debug adapter describes them.
	Statements []json.RawMessage `json:"statements,omitempty"`
	// Edited says that the program has taken an edit before.
	Edited bool `json:"edited"`
	// Trial asks only what is wrong with the edits, including the unsaved ones.
	Trial bool `json:"trial"`
}

// OriginalFile is a file as a program was built from it.
type OriginalFile struct {
	File    string `json:"file"`
	Content []byte `json:"content"`
}

// ModuleUpdate is the delta of one module. Moves and Statements are for the debug adapter.
type ModuleUpdate struct {
	Module       string          `json:"module"`
	OriginalSize int32           `json:"original_size"`
	Metadata     []byte          `json:"metadata"`
	Code         []byte          `json:"code"`
	PDB          []byte          `json:"pdb"`
	Types        []int32         `json:"types"`
	Moves        json.RawMessage `json:"moves,omitempty"`
	Statements   json.RawMessage `json:"statements,omitempty"`
}

// Obstacle says why an edit cannot be applied, or what it will not change. File is absolute, or empty.
type Obstacle struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
	ID        string `json:"id"`
	Message   string `json:"message"`
}

// IsBuildError reports whether a build would fail for the same reason, so that a restart is no help.
func (o Obstacle) IsBuildError() bool { return o.ID != "" && !o.IsRudeEdit() }

// IsRudeEdit reports whether the compiler knows that the runtime cannot take the edit.
func (o Obstacle) IsRudeEdit() bool { return strings.HasPrefix(o.ID, "ENC") }

// EditedFile is a source file with the text that an edit gives it.
type EditedFile struct {
	File string `json:"file"`
	Text string `json:"text"`
}

// CompiledEdit answers an EditRequest. If anything is blocked, there are no updates.
type CompiledEdit struct {
	Updates []ModuleUpdate `json:"updates"`
	Blocked []Obstacle     `json:"blocked"`
	// Warnings are about changes that are applied, but show only after a restart.
	Warnings []Obstacle   `json:"warnings"`
	Files    []EditedFile `json:"files"`
	Members  []string     `json:"members"`
}

// PrepareEdits does ahead of time what would slow a program's first edit.
func (c *Client) PrepareEdits(ctx context.Context, request EditRequest) error {
	_, err := ask[struct{}](ctx, c, "prepare_edits", request)
	return err
}

// CompileEdit compiles what has changed since the program's last committed edit.
func (c *Client) CompileEdit(ctx context.Context, request EditRequest) (CompiledEdit, error) {
	return ask[CompiledEdit](ctx, c, "compile_edit", request)
}

// CommitEdit notes that the program has taken the edit that was compiled last.
func (c *Client) CommitEdit(ctx context.Context, program string) error {
	_, err := askAsIs[struct{}](ctx, c, "commit_edit", fields{"program": program})
	return err
}

// EndEdits has the server forget a program.
func (c *Client) EndEdits(ctx context.Context, program string) error {
	_, err := askAsIs[struct{}](ctx, c, "end_edits", fields{"program": program})
	return err
}
