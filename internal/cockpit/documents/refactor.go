package documents

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

// refactoringsKept is how many of the latest refactorings can be undone in all their files at once.
const refactoringsKept = 32

// refactorings remembers which steps of different buffers belong together.
type refactorings struct {
	mu   sync.Mutex
	done [][]fileStep
}

type fileStep struct {
	buffer        *text.Buffer
	before, after int // the buffer's State before and after the step
}

// fileEdits are the edits of one buffer, computed for the revision base.
type fileEdits struct {
	buffer *text.Buffer
	base   *text.Revision
	edits  text.Edits
}

// Refactor applies the edits that ask returns to all their files or to none, and returns how many files changed.
// The files are opened, and not saved. An edit is applied only to the very text that Roslyn saw. If a file has any
// other text, the code of the error is stale_edit.
//
// Roslyn reads a closed file as the compiler does, which may differ from the editor's reading of the same bytes.
// Refactor then opens the file, which sends the editor's text to Roslyn, and calls ask again.
func (d *Documents) Refactor(ctx context.Context, ask func(context.Context) ([]roslyn.Edit, error)) (files int, err error) {
	versions := map[*text.Buffer]int{}
	for _, document := range d.Get() {
		versions[document.Buffer] = document.Version
	}
	// misread holds the lines that Roslyn wanted to change in each file that it had read differently.
	misread := map[string][]int{}
	for {
		edits, err := ask(ctx)
		if err != nil {
			return 0, err
		}
		byFile := map[string][]roslyn.Edit{}
		for _, edit := range edits {
			byFile[d.host.Abs(edit.File)] = append(byFile[d.host.Abs(edit.File)], edit)
		}
		askAgain, err := d.openEdited(byFile, versions, misread)
		if err != nil {
			return 0, err
		}
		if askAgain {
			continue
		}
		plan, err := d.planEdits(byFile, misread)
		if err != nil {
			return 0, err
		}
		return d.applyAll(plan), nil
	}
}

// openEdited opens the existing files that have edits, and adds them to versions. It adds to misread each file that
// was closed, and whose text is not the one that Roslyn saw. It reports whether there was such a file.
func (d *Documents) openEdited(
	byFile map[string][]roslyn.Edit, versions map[*text.Buffer]int, misread map[string][]int,
) (askAgain bool, err error) {
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		document, err := d.Load(file)
		if errors.Is(err, fs.ErrNotExist) && store.Within(d.host.Root, file) && madeFor(byFile[file], text.Snapshot{}) {
			continue // the edits create this file
		}
		if err != nil {
			return false, err
		}
		version, wasOpen := versions[document.Buffer]
		if wasOpen && version != document.Version || !wasOpen && document.Dirty {
			return false, d.editedMeanwhile(file)
		}
		versions[document.Buffer] = document.Version
		if !wasOpen && !madeFor(byFile[file], document.Text) {
			misread[file], askAgain = editedLines(byFile[file]), true
		}
	}
	return askAgain, nil
}

// planEdits converts the edits of every file, and fails unless each file has the text that its edits were made for.
func (d *Documents) planEdits(byFile map[string][]roslyn.Edit, misread map[string][]int) (plan []fileEdits, err error) {
	// A wrong reading can turn code into a part of a string, and Roslyn would then leave that code out.
	for _, file := range slices.Sorted(maps.Keys(misread)) {
		if !slices.Equal(misread[file], editedLines(byFile[file])) {
			return nil, host.Fail("stale_edit",
				"the editor and the compiler find different code in %s, so nothing was changed; "+
					"choose the file's encoding with File: Reopen with Encoding, and try again", d.host.Rel(file))
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		document, err := d.loadOrCreate(file)
		if err != nil {
			return nil, err
		}
		base := document.Buffer.Current()
		if !madeFor(byFile[file], base.Text) {
			return nil, d.editedMeanwhile(file)
		}
		plan = append(plan, fileEdits{document.Buffer, base, OffsetEdits(base.Text, byFile[file])})
	}
	return plan, nil
}

func (d *Documents) editedMeanwhile(file string) error {
	return host.Fail("stale_edit", "%s was edited meanwhile, so nothing was changed; try again", d.host.Rel(file))
}

// madeFor reports whether Roslyn saw exactly this text when it made the edits of one file.
func madeFor(edits []roslyn.Edit, content text.Snapshot) bool {
	fingerprint := roslyn.Fingerprint(content.String())
	return !slices.ContainsFunc(edits, func(edit roslyn.Edit) bool { return edit.Basis != fingerprint })
}

// RevisionSeen finds the revision for which Roslyn made the edits of one file. That is the revision asked, or a later
// one if typing went on before the request was sent. It returns nil if Roslyn saw some other text.
func RevisionSeen(asked *text.Revision, edits []roslyn.Edit) *text.Revision {
	if madeFor(edits, asked.Text) {
		return asked
	}
	for later := range asked.Later() {
		if madeFor(edits, later.Text) {
			return later
		}
	}
	return nil
}

func editedLines(edits []roslyn.Edit) (lines []int) {
	for _, edit := range edits {
		lines = append(lines, edit.Line)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// OffsetEdits converts Roslyn's edits of one file, and trims each to what it really changes.
func OffsetEdits(in text.Snapshot, edits []roslyn.Edit) text.Edits {
	var converted []text.Edit
	for _, edit := range slices.Backward(edits) {
		start := in.Offset(text.Position{Line: edit.Line, Column: edit.Column})
		end := max(in.Offset(text.Position{Line: edit.EndLine, Column: edit.EndColumn}), start)
		if trimmed := (text.Edit{Start: start, End: end, Text: edit.Text}).Trimmed(in); trimmed.Start < trimmed.End ||
			trimmed.Text != "" {
			converted = append(converted, trimmed)
		}
	}
	return text.Ordered(converted)
}

func (d *Documents) loadOrCreate(file string) (Document, error) {
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) && store.Within(d.host.Root, file) {
		if err := store.Confine(d.host.Root, file); err != nil {
			return Document{}, err
		}
		if err := store.Write(file, nil); err != nil {
			return Document{}, err
		}
	}
	return d.Load(file)
}

func (d *Documents) applyAll(plan []fileEdits) (files int) {
	var steps []fileStep
	for _, p := range plan {
		for len(p.edits) > 0 {
			now := p.buffer.Apply(p.base, text.Transaction{Edits: p.edits})
			if now != nil {
				steps = append(steps, fileStep{p.buffer, p.base.State, now.State})
				break
			}
			p.base, p.edits = p.base.Rebase(p.edits) // a keystroke came at the last moment
		}
	}
	r := &d.refactorings
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(steps) > 1 {
		r.done = append(r.done[max(len(r.done)-refactoringsKept, 0):], steps)
	}
	return len(steps)
}

// UndoMoved says that an undo or a redo has taken a buffer from one State to another. If that step was a part of a
// refactoring, the refactoring's other files follow, unless they have been edited since.
func (d *Documents) UndoMoved(buffer *text.Buffer, from, to int) {
	r := &d.refactorings
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, steps := range r.done {
		undone, redone := slices.Contains(steps, fileStep{buffer, to, from}),
			slices.Contains(steps, fileStep{buffer, from, to})
		for _, step := range steps {
			if state := step.buffer.Current().State; undone && state == step.after {
				step.buffer.Undo()
			} else if redone && state == step.before {
				step.buffer.Redo()
			}
		}
	}
}
