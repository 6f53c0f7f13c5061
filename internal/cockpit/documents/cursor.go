package documents

import (
	"context"
	"sync"

	"flightdeck/internal/text"
)

// trailLength limits the places that Back remembers. Nobody steps back further than that.
const trailLength = 100

// Cursor is the place where the person or the agent is working. File is "" if no file is open.
type Cursor struct {
	File         string
	Line, Column int
	Version      int // the version of the text that Line and Column refer to
	// Typing means that an edit moved the cursor. Any other move is navigation.
	Typing bool
}

// Showing asks the editor to put its cursor somewhere.
type Showing struct {
	Cursor
	Serial int // differs for each request
}

// trail holds the places that Back and Forward return to.
type trail struct {
	mu            sync.Mutex
	back, forward []Cursor
}

func (t *trail) rename(from, to string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, places := range [][]Cursor{t.back, t.forward} {
		for i := range places {
			if places[i].File == from {
				places[i].File = to
			}
		}
	}
}

// Open shows a file and moves the cursor there, which counts as navigation. A place past the end of the file is
// clamped. If line is 0, an editor that already shows the file keeps its place.
func (d *Documents) Open(file string, line, column int) error {
	d.deferred.Set(nil)
	from := d.Cursor.Get()
	if err := d.show(file, line, column); err != nil {
		return err
	}
	if to := d.Cursor.Get(); to.File != from.File || to.Line != from.Line {
		d.Remember(from)
	}
	return nil
}

// deferredPlace is a place to show once the person stops typing, if it is still wanted by then.
type deferredPlace struct {
	file         string
	line, column int
	wanted       func() bool
}

// OpenAfterTyping is Open for when the person has stopped typing. A later Open or OpenAfterTyping takes its place.
func (d *Documents) OpenAfterTyping(file string, line, column int, stillWanted func() bool) {
	d.deferred.Set(&deferredPlace{file, line, column, stillWanted})
}

func (d *Documents) showDeferred(ctx context.Context) error {
	d.deferred.Follow(ctx, func(place *deferredPlace) {
		if place != nil && d.host.Keyboard.AwaitPause(ctx) == nil && place == d.deferred.Get() && place.wanted() {
			d.host.Alerts.Notify(d.Open(place.file, place.line, place.column))
		}
	})
	return nil
}

func (d *Documents) show(file string, line, column int) error {
	document, err := d.LoadAside(file) // or its tab could take keys before the cursor is in place
	if err != nil {
		return err
	}
	at := document.Text.Position(document.Text.Offset(text.Position{Line: max(line, 1), Column: column}))
	cursor := Cursor{File: document.File, Line: at.Line, Column: at.Column, Version: document.Version}
	if line > 0 || d.Cursor.Get().File != document.File {
		d.cursor.Set(cursor)
	}
	if line <= 0 {
		cursor.Line = 0
	}
	d.askToShow(cursor)
	return nil
}

func (d *Documents) askToShow(cursor Cursor) {
	d.shown.Update(func(old Showing) Showing { return Showing{cursor, old.Serial + 1} })
}

// Move reports where an editor has put the cursor.
func (d *Documents) Move(cursor Cursor) {
	old := d.Cursor.Get()
	if old.File == cursor.File && old.Version > cursor.Version {
		return // an ApplyEdit has moved the cursor since the editor saw the text
	}
	old.Typing = cursor.Typing
	if old != cursor {
		d.cursor.Set(cursor)
	}
}

// Remember makes a place the one that Back returns to.
func (d *Documents) Remember(place Cursor) {
	d.trail.mu.Lock()
	defer d.trail.mu.Unlock()
	if back := d.trail.back; place.File != "" {
		d.trail.back, d.trail.forward = append(back[max(len(back)-trailLength, 0):], place), nil
	}
}

// Back returns to the place before the last jump.
func (d *Documents) Back() { d.retrace(&d.trail.back, &d.trail.forward) }

// Forward undoes Back.
func (d *Documents) Forward() { d.retrace(&d.trail.forward, &d.trail.back) }

func (d *Documents) retrace(from, to *[]Cursor) {
	for here := d.Cursor.Get(); ; {
		place, found := d.trail.pop(from)
		if !found {
			return
		}
		if err := d.show(place.File, place.Line, place.Column); err == nil { // a file that no longer exists is skipped
			d.trail.push(to, here)
			return
		}
	}
}

func (t *trail) pop(places *[]Cursor) (place Cursor, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(*places); n > 0 {
		place, *places, found = (*places)[n-1], (*places)[:n-1], true
	}
	return place, found
}

func (t *trail) push(places *[]Cursor, place Cursor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*places = append(*places, place)
}

// Select reports the editor's selection. It takes a function, because the selected text is seldom needed.
func (d *Documents) Select(selected func() string) { d.selection.Set(selected) }

// Selection gives the editor's selected text, which is empty without an editor.
func (d *Documents) Selection() string {
	if selected := d.selection.Get(); selected != nil {
		return selected()
	}
	return ""
}
