package languageview

import (
	"context"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/manager/roslyn"
	"flightdeck/pfd/documentsview"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const (
	// caretDelay lets the caret come to rest before the uses of its symbol are marked.
	caretDelay = 200 * time.Millisecond
	// analysisDelay is longer than the gap between two words, since analyzers take a core for a moment.
	analysisDelay = time.Second
)

// decorateLater sets a layer of a pane's view from an answer that is asked for after a delay. An answer is dropped if the
// text has changed meanwhile, because that change asks again.
func (v *assistant) decorateLater(
	view *editor.View, layer string, request *ui.Request, delay time.Duration,
	ask func(context.Context) ([]editor.Decoration, error),
) {
	revision := view.Revision()
	ui.LoadAfter(v.Surface, request, delay, ask, func(decorations []editor.Decoration, err error) {
		if err == nil && view.Revision() == revision {
			view.Decorate(layer, revision, decorations)
		}
	})
}

func over(span roslyn.Span, look editor.Decoration) editor.Decoration {
	look.Line, look.Column, look.EndLine, look.EndColumn = span.Line, span.Column, span.EndLine, span.EndColumn
	return look
}

// markCaretSoon marks the uses of the symbol at the caret, and shows whether its line has fixes.
func (v *assistant) markCaretSoon(typing bool) {
	view := v.editors.Active().View()
	if !v.assisted(view) {
		return
	}
	at, delay := caretOf(view), caretDelay
	if typing {
		delay = analysisDelay
	}
	v.decorateLater(view, "caret", &v.marking, delay, func(ctx context.Context) (marks []editor.Decoration, err error) {
		found, err := v.analysis.CaretMarks(ctx, at)
		for _, use := range found.Uses {
			marks = append(marks, over(use, editor.Decoration{Fill: true, Color: ui.Muted, Lane: editor.LaneUses}))
		}
		if found.HasFixes {
			marks = append(marks, editor.Decoration{Line: at.Line, Mark: editor.MarkBulb})
		}
		return marks, err
	})
}

func (v *assistant) inlaySoon(pane *documentsview.Pane, first, last int) {
	file, wanted := pane.View().File(), v.prefs.Editor.Get().InlayHints
	ask := func(ctx context.Context) (inlays []editor.Decoration, err error) {
		if !wanted {
			return nil, nil
		}
		found, err := v.analysis.Inlays(ctx, file, first, last)
		for _, hint := range found {
			inlays = append(inlays, editor.Decoration{Line: hint.Line, Column: hint.Column, Inlay: hint.Text, Color: ui.Muted})
		}
		return inlays, err
	}
	v.decorateLater(pane.View(), "inlays", &v.requests[pane].inlays, 2*colourDelay, ask)
}

// analyseSoon finds a file's declarations, whose headings stay in view, and runs the analyzers on it.
func (v *assistant) analyseSoon(pane *documentsview.Pane) {
	view := pane.View()
	if !v.assisted(view) {
		return
	}
	file, revision := view.File(), view.Revision()
	scopes := func(ctx context.Context) (scopes []editor.Decoration, err error) {
		outline, err := v.analysis.Outline(ctx, file)
		for _, item := range outline {
			if item.Kind != "namespace" && item.LastLine > item.Line {
				scopes = append(scopes, editor.Decoration{Line: item.Line, EndLine: item.LastLine, Scope: true})
			}
		}
		return scopes, err
	}
	v.decorateLater(view, "scopes", &v.requests[pane].scopes, analysisDelay, scopes)
	ui.LoadAfter(v.Surface, &v.requests[pane].hints, analysisDelay, func(ctx context.Context) (roslyn.FileHints, error) {
		return v.analysis.Hints(ctx, file)
	}, func(found roslyn.FileHints, err error) {
		if err == nil && view.Revision() == revision {
			v.showHints(view, found)
		}
	})
}

func (v *assistant) showHints(view *editor.View, found roslyn.FileHints) {
	marks := make([]editor.Decoration, len(found.Hints))
	for i, hint := range found.Hints {
		isUnused := hint.Kind == "unused"
		marks[i] = over(hint.Span, editor.Decoration{
			Ink: isUnused, Squiggle: !isUnused, Color: ui.Faint, Tip: hint.ID + ": " + hint.Message,
		})
		if !isUnused { // a suggestion marks only its first word, to keep the page calm
			marks[i].EndLine, marks[i].EndColumn = 0, 0
		}
	}
	view.Decorate("unused", view.Revision(), marks) // this name comes after "semantic", whose colours it overrides
	for _, sentence := range found.SetAside {
		if !v.setAside[sentence] {
			v.setAside[sentence] = true
			v.Host.Alerts.Flash(host.Alert{Key: "analyzer", Level: host.LevelCaution, Text: sentence})
		}
	}
	v.markCaretSoon(false)
}
