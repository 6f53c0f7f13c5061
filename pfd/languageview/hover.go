package languageview

import (
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
	"flightdeck/pfd/documentsview"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// hoverDelay is how long the pointer must rest on a word before the card is shown.
const hoverDelay = 350 * time.Millisecond

// reachDelay is how long the pointer may cross other text on its way into an interactive card.
const reachDelay = 300 * time.Millisecond

// hoverCard says what is known about a place: its problems, its value and its symbol.
type hoverCard struct {
	card
	requests []ui.Request // one for each source, so that a slow one holds up no other
	sections []editor.Hover
	word     text.Selection // the word that the pointer is on

	live       editor.LiveHover // the interactive section, if the card has one
	liveObject fyne.CanvasObject
	leaving    ui.Request
}

func newHoverCard(v *assistant) *hoverCard { return &hoverCard{card: card{owner: v}} }

func (h *hoverCard) commands() []ui.Command {
	return []ui.Command{
		{
			ID: "code.hover", Title: "Code: Show Hover", Keys: []string{"Ctrl+K Ctrl+I"},
			Run: h.owner.editors.OnView(func(*editor.View) { h.showAtCaret() }),
		},
		{ID: "code.closeHover", Title: "Code: Close Hover", Keys: []string{"Escape"}, Hidden: true,
			When: func() bool { return h.object != nil && h.owner.editors.Typing() }, Run: h.dismiss},
	}
}

func (h *hoverCard) dismiss() {
	for i := range h.requests {
		h.requests[i].Cancel()
	}
	h.leaving.Cancel()
	if h.live != nil {
		h.live.Close()
	}
	h.requests, h.word, h.live, h.liveObject = nil, text.Selection{}, nil, nil
	h.hide()
}

func (h *hoverCard) pointed(pane *documentsview.Pane, offset int) {
	switch {
	case h.live == nil:
		h.follow(pane, offset)
	case offset == editor.Outside || offset >= h.word.Start() && offset < h.word.End():
		h.leaving.Cancel()
	default:
		ui.LoadAfter(h.owner.Surface, &h.leaving, reachDelay, func(context.Context) (int, error) { return offset, nil },
			func(offset int, _ error) { h.follow(pane, offset) })
	}
}

// follow moves the card to the word under the pointer.
func (h *hoverCard) follow(pane *documentsview.Pane, offset int) {
	if offset < 0 || pane.View() == nil || offset > pane.View().Revision().Text.Len() {
		h.dismiss()
		return
	}
	word := pane.View().Revision().Text.Word(offset)
	if offset >= word.End() {
		word = text.Selection{Anchor: offset, Caret: offset + 1}
	}
	if word != h.word {
		h.ask(pane, offset, hoverDelay)
		h.word = word
	}
}

func (h *hoverCard) showAtCaret() {
	h.ask(h.owner.editors.Active(), h.owner.editors.Active().View().State().Primary().Caret, 0)
}

func (h *hoverCard) ask(pane *documentsview.Pane, offset int, delay time.Duration) {
	h.dismiss()
	v, view := h.owner, pane.View()
	tips := strings.Join(view.Tips(offset), "\n")
	sources := []func(context.Context, editor.HoverRequest) editor.Hover{
		func(context.Context, editor.HoverRequest) editor.Hover { return editor.Hover{Prose: tips} },
	}
	request, onWord := view.HoverRequest(offset)
	if onWord {
		sources = append(sources, v.Editors.Decorations.HoverSources()...)
	}
	if onWord && v.assisted(view) {
		sources = append(sources, h.describe)
	}
	h.requests, h.sections = make([]ui.Request, len(sources)), make([]editor.Hover, len(sources))
	for i, source := range sources {
		ui.LoadAfter(v.Surface, &h.requests[i], delay, func(ctx context.Context) (editor.Hover, error) {
			return source(ctx, request), nil
		}, func(section editor.Hover, _ error) {
			h.sections[i] = section
			draw := func() { h.draw(pane, view.Revision().Text.Word(offset).Start()) }
			if section.Live != nil {
				h.live, h.liveObject = section.Live, section.Live.Open(draw, h.dismiss)
			}
			if section != (editor.Hover{}) {
				draw()
			}
		})
	}
}

func (h *hoverCard) describe(ctx context.Context, request editor.HoverRequest) editor.Hover {
	// The error is ignored, because the alert line already says why Roslyn cannot answer.
	found, _ := h.owner.analysis.Hover(ctx, roslyn.Position{
		File: request.File, Line: request.At.Line, Column: request.At.Column,
	})
	return editor.Hover{Code: found.Signature, Prose: found.Documentation}
}

func (h *hoverCard) draw(pane *documentsview.Pane, offset int) {
	var rows []fyne.CanvasObject
	for _, section := range h.sections {
		lines := slices.Concat(codeLines(section.Code, text.Selection{}, h.owner.textWidth()),
			proseLines(section.Prose, ui.Ink, h.owner.textWidth()))
		if section.Live != nil {
			lines = []fyne.CanvasObject{h.liveObject}
		}
		if len(lines) > 0 && len(rows) > 0 {
			rows = append(rows, ui.Inset(0, 3, ui.NewFill(ui.Border)))
		}
		rows = append(rows, lines...)
	}
	if h.live == nil {
		h.show(ui.Column(2, rows...), pane, offset)
	} else {
		h.showBelow(ui.Column(2, rows...), pane, offset)
	}
}
