package gitview

import (
	"context"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/sourcecontrol"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const blameLayer = "blame"

// blame notes after the cursor's line which commit last changed it.
type blame struct {
	*view
	on      bool
	noted   documents.Cursor // with no column
	request ui.Request
}

func newBlame(v *view) *blame {
	b := &blame{view: v}
	ui.Watch(v.Surface, v.docs.Cursor, func(cursor documents.Cursor) {
		if b.on && (cursor.File != b.noted.File || cursor.Line != b.noted.Line || cursor.Version != b.noted.Version) {
			b.note(typingPause)
		}
	})
	ui.Watch(v.Surface, v.docs.Commits, func(int) { b.note(0) })
	return b
}

func (b *blame) toggle() {
	b.on = !b.on
	b.note(0)
}

func (b *blame) note(delay time.Duration) {
	b.request.Cancel()
	b.area.Decorations.Set(blameLayer, nil)
	cursor := b.docs.Cursor.Get()
	b.noted = cursor
	if !b.on || cursor.File == "" {
		return
	}
	ui.LoadAfter(b.Surface, &b.request, delay, b.ask(cursor), func(commit sourcecontrol.Commit, err error) {
		mark := editor.Decoration{Line: cursor.Line, Color: ui.Faint, Note: "Not committed"}
		if err != nil {
			mark.Tip = err.Error()
			mark.Note = "No blame: " + mark.Tip
		} else if commit.Hash != "" {
			mark.Note, mark.Tip = describe(commit), sourcecontrol.Short(commit.Hash)+" "+describe(commit)
		}
		b.area.Decorations.Set(blameLayer, map[string][]editor.Decoration{cursor.File: {mark}})
	})
}

func (b *blame) ask(cursor documents.Cursor) func(context.Context) (sourcecontrol.Commit, error) {
	return func(ctx context.Context) (sourcecontrol.Commit, error) {
		return b.model.Blame(ctx, cursor.File, cursor.Line)
	}
}

// showCommit opens what the commit of the cursor's line did to the file.
func (b *blame) showCommit() {
	if b.Active().View() == nil {
		b.Host.Alerts.Inform("Put the cursor on a line of a file first.")
		return
	}
	ui.Load(b.Surface, &b.asking, b.ask(b.docs.Cursor.Get()), func(commit sourcecontrol.Commit, err error) {
		switch {
		case err != nil:
			b.Host.Alerts.Notify(err)
		case commit.Hash == "":
			b.Host.Alerts.Inform("This line is not committed.")
		default:
			b.view.showCommit(commit)
		}
	})
}
