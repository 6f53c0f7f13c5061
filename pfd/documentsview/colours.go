package documentsview

import (
	"context"
	"time"

	"flightdeck/internal/text/syntax/library"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const (
	colourDelay = 60 * time.Millisecond
	// ColourMargin is how many lines beyond those in view are coloured, so that a short scroll shows no change.
	ColourMargin = 60
)

// colourSoon colours the lines in view of a language that a library lexes.
func (p *Pane) colourSoon() {
	view := p.View()
	if view == nil || view.Language().Library == "" || view.Revision().Text.Len() > LargeFile {
		return
	}
	language, revision := view.Language(), view.Revision()
	in := revision.Text
	first, last := p.Editor.Lines()
	ui.LoadAfter(p.area.Surface, &p.colouring, colourDelay, func(ctx context.Context) (inks []editor.Decoration, err error) {
		tokens, err := library.Tokens(ctx, language, in.String(), in.LineStart(first-ColourMargin), in.LineEnd(last+ColourMargin))
		for _, token := range tokens {
			start, end := in.Position(token.Start), in.Position(token.End)
			inks = append(inks, editor.Decoration{
				Line: start.Line, Column: start.Column, EndLine: end.Line, EndColumn: end.Column, Ink: true,
				Color: editor.Tones[token.Kind],
			})
		}
		return inks, err
	}, func(inks []editor.Decoration, _ error) { view.Decorate("library", revision, inks) })
}
