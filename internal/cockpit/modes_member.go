package cockpit

import (
	"context"
	"fmt"
	"path/filepath"

	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// memberWatch follows the member that holds the cursor. Modes.mu guards it.
type memberWatch struct {
	wake   wakeup
	cancel context.CancelFunc // of the question under way

	cursor Cursor
	// member is the cursor's, with its lines kept in step with edits. known is
	// false from when the cursor leaves those lines until Roslyn has answered.
	member roslyn.Member
	known  bool
	// typedAt is the last keystroke, until navigation has been seen to leave its member.
	typedAt Cursor
}

func (w *memberWatch) ask() {
	if w.cancel != nil {
		w.cancel()
	}
	w.wake.signal()
}

func (m *Modes) edited(change Change) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if w := &m.watch; change.File == w.cursor.File {
		w.member.Line, _ = change.MapLine(w.member.Line)
		w.member.EndLine, _ = change.MapLine(w.member.EndLine)
	}
	if change.Typed {
		m.step(manager.Edited{})
	}
	m.watch.ask()
}

// moved tells the Manager of navigation at once where the lines say enough, so
// that it hears of it before the keystrokes that follow.
func (m *Modes) moved(cursor Cursor) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w := &m.watch
	left := cursor.File != w.cursor.File || w.known && w.member.Symbol != "" && !holds(w.member, cursor)
	w.cursor, w.known = cursor, w.known && !left
	switch {
	case cursor.Typing:
		w.typedAt = cursor
	case left:
		w.typedAt = Cursor{}
		fallthrough
	default:
		m.step(manager.Navigated{Elsewhere: left})
	}
	w.ask()
}

func holds(member roslyn.Member, cursor Cursor) bool {
	return member.Line <= cursor.Line && cursor.Line <= member.EndLine
}

func (m *Modes) watchMember(ctx context.Context) error {
	for m.watch.wake.wait(ctx, never) {
		asking, cancel := context.WithCancel(ctx)
		m.mu.Lock()
		cursor := m.watch.cursor
		m.watch.cancel = cancel
		m.mu.Unlock()
		var member roslyn.Member
		if analysable(cursor.File) {
			m.c.Flow.Shown(asking) // the map first: binding a member cannot be interrupted for it
			// Without an answer there is no error that counts. The analysis raises its own alert.
			member, _ = m.c.Analysis.Member(asking, positionOf(cursor))
		}
		m.diagnosed(asking, member)
		cancel()
	}
	return nil
}

func (m *Modes) diagnosed(asking context.Context, member roslyn.Member) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if asking.Err() != nil {
		return
	}
	w := &m.watch
	other := w.known && member.Symbol != w.member.Symbol
	away := w.typedAt.File != "" && member.Symbol != "" && !holds(member, w.typedAt)
	if !w.cursor.Typing && (away || other) {
		w.typedAt = Cursor{}
		m.step(manager.Navigated{Elsewhere: true})
	}
	w.member, w.known = member, true
	var first string
	if len(member.Errors) > 0 {
		e := member.Errors[0]
		first = fmt.Sprintf("%s:%d: %s %s", filepath.Base(e.File), e.Line, e.ID, e.Message)
	}
	m.step(manager.Diagnosed{Error: first})
}

// analysable reports whether a file can hold members.
func analysable(file string) bool {
	return hasExtension(file, ".cs", ".razor", ".cshtml")
}

func positionOf(cursor Cursor) roslyn.Position {
	return roslyn.Position{File: cursor.File, Line: cursor.Line, Column: cursor.Column}
}
