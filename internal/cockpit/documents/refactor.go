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

// refactoringsKept is how many of the latest refactorings are undone across files as one.
const refactoringsKept = 32

// refactorings remembers which steps of different buffers belong together.
type refactorings struct {
	mu   sync.Mutex
	done [][]fileStep
}

type fileStep struct {
	buffer        *text.Buffer
	before, after int // States
}

// fileEdits are edits of one buffer, worked out for base.
type fileEdits struct {
	buffer *text.Buffer
	base   *text.Revision
	edits  text.Edits
}

// Refactor applies the edits that ask gives to all their files or to none, and
// returns how many files changed. The files are opened, and not saved. If one
// was edited while ask ran, the code is stale_edit.
func (d *Documents) Refactor(ctx context.Context, ask func(context.Context) ([]roslyn.Edit, error)) (files int, err error) {
	asked := map[*text.Buffer]int{}
	for _, document := range d.Get() {
		asked[document.Buffer] = document.Version
	}
	edits, err := ask(ctx)
	if err != nil {
		return 0, err
	}
	byFile := map[string][]roslyn.Edit{}
	for _, edit := range edits {
		byFile[d.host.Abs(edit.File)] = append(byFile[d.host.Abs(edit.File)], edit)
	}
	var plan []fileEdits
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		document, err := d.loadOrCreate(file)
		if err != nil {
			return 0, err
		}
		base := document.Buffer.Current()
		if version, wasOpen := asked[document.Buffer]; wasOpen && version != base.Version || !wasOpen && document.Dirty {
			return 0, host.Fail("stale_edit", "%s was edited meanwhile, so nothing was changed; try again", d.host.Rel(file))
		}
		plan = append(plan, fileEdits{document.Buffer, base, OffsetEdits(base.Text, byFile[file])})
	}
	return d.applyAll(plan), nil
}

// OffsetEdits converts Roslyn's edits of one file, and trims each to what it really changes.
func OffsetEdits(in text.Snapshot, edits []roslyn.Edit) text.Edits {
	var converted []text.Edit
	for _, edit := range slices.Backward(edits) {
		start := in.Offset(text.Position{Line: edit.Line, Column: edit.Column})
		end := max(in.Offset(text.Position{Line: edit.EndLine, Column: edit.EndColumn}), start)
		if trimmed := (text.Edit{Start: start, End: end, Text: edit.Text}).Trimmed(in); trimmed.Start < trimmed.End || trimmed.Text != "" {
			converted = append(converted, trimmed)
		}
	}
	return text.Ordered(converted)
}

func (d *Documents) loadOrCreate(file string) (Document, error) {
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) && store.Within(d.host.Root, file) {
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
			if now := p.buffer.Apply(p.base, text.Transaction{Edits: p.edits}); now != nil {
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

// UndoMoved says that an undo or redo has led a buffer from one State to
// another. If that was part of a refactoring, its other files follow, unless
// they have been edited since.
func (d *Documents) UndoMoved(buffer *text.Buffer, from, to int) {
	r := &d.refactorings
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, steps := range r.done {
		undone, redone := slices.Contains(steps, fileStep{buffer, to, from}), slices.Contains(steps, fileStep{buffer, from, to})
		for _, step := range steps {
			if state := step.buffer.Current().State; undone && state == step.after {
				step.buffer.Undo()
			} else if redone && state == step.before {
				step.buffer.Redo()
			}
		}
	}
}
