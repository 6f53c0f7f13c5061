package modes

import (
	"context"
	"fmt"
	"path/filepath"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// memberWatch follows the member that holds the cursor. Modes.mu guards it.
type memberWatch struct {
	wake   host.Wakeup
	cancel context.CancelFunc // cancels the query under way

	cursor documents.Cursor
	// member holds the cursor, and has its lines kept in step with edits. known is
	// false from when the cursor leaves those lines until Roslyn has answered.
	member roslyn.Member
	known  bool
	// typedAt is the last keystroke, until the cursor is known to have left that keystroke's member.
	typedAt documents.Cursor
}

func (w *memberWatch) ask() {
	if w.cancel != nil {
		w.cancel()
	}
	w.wake.Signal()
}

func (m *Modes) edited(change documents.Change) {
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

// moved tells the Manager of navigation at once when the member's lines show that the cursor
// has left it. The Manager then gets the navigation before the keystrokes that follow.
func (m *Modes) moved(cursor documents.Cursor) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w := &m.watch
	left := cursor.File != w.cursor.File || w.known && w.member.Symbol != "" && !holds(w.member, cursor)
	w.cursor, w.known = cursor, w.known && !left
	switch {
	case cursor.Typing:
		w.typedAt = cursor
	case left:
		w.typedAt = documents.Cursor{}
		fallthrough
	default:
		m.step(manager.Navigated{Elsewhere: left})
	}
	w.ask()
}

func holds(member roslyn.Member, cursor documents.Cursor) bool {
	return member.Line <= cursor.Line && cursor.Line <= member.EndLine
}

func (m *Modes) watchMember(ctx context.Context) error {
	for m.watch.wake.Wait(ctx, host.Never) {
		asking, cancel := context.WithCancel(ctx)
		m.mu.Lock()
		cursor, awaitMap := m.watch.cursor, m.awaitMap
		m.watch.cancel = cancel
		m.mu.Unlock()
		var member roslyn.Member
		if language.CanAnalyse(cursor.File) {
			if awaitMap != nil {
				awaitMap(asking)
			}
			// If the query fails, the member counts as having no errors. The analysis raises its own alert.
			member, _ = m.analysis.Member(asking, language.PositionOf(cursor))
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
		w.typedAt = documents.Cursor{}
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
