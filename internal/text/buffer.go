package text

import (
	"iter"
	"slices"
	"sync"
	"sync/atomic"
)

// undoDepth limits the memory that a buffer uses when it is edited for days.
const undoDepth = 10_000

// versions numbers revisions across all buffers, so that a file that is closed
// and opened again never repeats a version.
var versions atomic.Int64

// Revision is a buffer's text at one moment. It links forward to the next, so whoever holds one can catch up at leisure,
// and the revisions that nobody holds are freed.
type Revision struct {
	Text    Snapshot
	Version int
	// State identifies the text. Undo and redo return to a revision's State, although they make a new Version.
	State int

	edits Edits // the edits that led here from the revision before
	next  atomic.Pointer[Revision]
}

// Later yields each newer revision, and the change that led to it.
func (r *Revision) Later() iter.Seq2[*Revision, Change] {
	return func(yield func(*Revision, Change) bool) {
		for at, next := r, r.next.Load(); next != nil; at, next = next, next.next.Load() {
			if !yield(next, Change{at.Text, next.Text, next.edits}) {
				return
			}
		}
	}
}

// Transaction is one undoable action.
type Transaction struct {
	Edits Edits
	// Before and After are the selections that undo and redo bring back.
	Before, After []Selection
	// Group, if set, lets one undo take back this action together with the previous one. That happens if the previous
	// action had the same Group, and left the selections where this one starts.
	Group string
	// Typed marks a keystroke, as opposed to a reload or a refactoring.
	Typed bool
}

// step is an entry of the undo or redo stack.
type step struct {
	edits         []Edits // applied last to first
	before, after []Selection
	group         string
	state         int // the State that the step leads to
}

// Buffer is a text with undo. It is safe for concurrent use.
type Buffer struct {
	current atomic.Pointer[Revision]
	changed func(now *Revision, change Change, typed bool)

	mu         sync.Mutex
	undo, redo []step
}

// NewBuffer makes a Buffer. If changed is not nil, it is called with each change, in order. It must not call any method
// of the Buffer except Current.
func NewBuffer(text Snapshot, changed func(now *Revision, change Change, typed bool)) *Buffer {
	b := &Buffer{changed: changed}
	version := int(versions.Add(1))
	b.current.Store(&Revision{Text: text, Version: version, State: version})
	return b
}

// Current is the newest revision.
func (b *Buffer) Current() *Revision { return b.current.Load() }

// Apply makes edits that were computed for base, and returns the new revision. If base is no longer the current
// revision, Apply does nothing and returns nil.
func (b *Buffer) Apply(base *Revision, t Transaction) *Revision {
	b.mu.Lock()
	defer b.mu.Unlock()
	if base != b.Current() {
		return nil
	}
	if len(t.Edits) == 0 {
		return base
	}
	if n := len(b.undo); n == 0 || t.Group == "" || b.undo[n-1].group != t.Group ||
		!slices.Equal(b.undo[n-1].after, t.Before) {
		b.undo = append(b.undo[max(n-undoDepth+1, 0):], step{before: t.Before, group: t.Group, state: base.State})
	}
	last := &b.undo[len(b.undo)-1]
	last.edits, last.after, b.redo = append(last.edits, t.Edits.inverse(base.Text)), t.After, nil
	return b.advance(t.Edits, 0, t.Typed)
}

// Seal ends the current undo group, so that undo can return to exactly this text.
func (b *Buffer) Seal() *Revision {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := len(b.undo); n > 0 {
		b.undo[n-1].group = ""
	}
	return b.Current()
}

// ForgetHistory drops every action that could be undone or redone.
func (b *Buffer) ForgetHistory() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.undo, b.redo = nil, nil
}

// Undo takes back the last action. It returns the new revision, and the selections from before the action. The revision
// is nil if there was nothing to undo.
func (b *Buffer) Undo() (*Revision, []Selection) { return b.travel(&b.undo, &b.redo) }

// Redo is the reverse of Undo.
func (b *Buffer) Redo() (*Revision, []Selection) { return b.travel(&b.redo, &b.undo) }

func (b *Buffer) travel(from, to *[]step) (*Revision, []Selection) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(*from) == 0 {
		return nil, nil
	}
	taken := (*from)[len(*from)-1]
	*from = (*from)[:len(*from)-1]
	back := step{before: taken.after, after: taken.before, state: b.Current().State}
	for i, edits := range slices.Backward(taken.edits) {
		back.edits = append(back.edits, edits.inverse(b.Current().Text))
		if i > 0 {
			b.advance(edits, 0, false)
		} else {
			b.advance(edits, taken.state, true)
		}
	}
	*to = append(*to, back)
	if n := len(b.undo); n > 0 {
		b.undo[n-1].group = ""
	}
	return b.Current(), taken.before
}

// advance publishes the next revision. A state of 0 means that the text is new, and not one that undo or redo restores.
func (b *Buffer) advance(edits Edits, state int, typed bool) *Revision {
	old := b.Current()
	now := &Revision{Text: old.Text.Apply(edits), Version: int(versions.Add(1)), State: state, edits: edits}
	if state == 0 {
		now.State = now.Version
	}
	old.next.Store(now)
	b.current.Store(now)
	if b.changed != nil {
		b.changed(now, Change{old.Text, now.Text, edits}, typed)
	}
	return now
}

// Rebase takes edits that were computed for this revision, and adjusts them to fit the newest revision.
func (r *Revision) Rebase(edits Edits) (*Revision, Edits) {
	edits = slices.Clone(edits)
	for later, change := range r.Later() {
		for i, edit := range edits {
			edits[i].Start = change.Edits.MapBefore(edit.Start)
			edits[i].End = max(change.Edits.MapBefore(edit.End), edits[i].Start)
		}
		r = later
	}
	return r, Ordered(edits)
}
