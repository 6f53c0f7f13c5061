package languageview

import (
	"context"
	"time"

	"flightdeck/internal/cockpit/language"
	"flightdeck/manager/roslyn"
	"flightdeck/pfd/documentsview"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// colourDelay lets a burst of keys end before Roslyn is asked.
const colourDelay = 250 * time.Millisecond

var semanticTones = map[string]ui.Tone{
	"class": ui.CodeType, "struct": ui.CodeType, "interface": ui.CodeType, "enum": ui.CodeType, "record": ui.CodeType,
	"delegate": ui.CodeType, "type_parameter": ui.CodeType, "method": ui.CodeMethod, "constructor": ui.CodeType,
	"keyword": ui.CodeKeyword, "control": ui.CodeKeyword, "constant": ui.CodeNumber, "inactive": ui.Faint,
	"string": ui.CodeString, "number": ui.CodeNumber, "comment": ui.CodeComment,
}

// semanticTone is the colour of a kind of symbol.
func semanticTone(kind string) ui.Tone {
	if tone, found := semanticTones[kind]; found {
		return tone
	}
	return ui.Ink
}

// assisted reports whether Roslyn should be asked about a file automatically, as the person types.
func (v *assistant) assisted(view *editor.View) bool {
	if view == nil || !language.CanAnalyse(view.File()) || view.Revision().Text.Len() > documentsview.LargeFile {
		return false
	}
	state := v.analysis.Status.Get().State
	return state == roslyn.Ready || state == roslyn.Degraded
}

// colourSoon asks Roslyn for the colours of the names in view. Until Roslyn answers, the lexer's colours stay.
func (v *assistant) colourSoon(pane *documentsview.Pane) {
	view := pane.View()
	if !v.assisted(view) {
		return
	}
	file, revision := view.File(), view.Revision()
	first, last := pane.Editor.Lines()
	first, last = max(first-documentsview.ColourMargin, 1), min(last+documentsview.ColourMargin, revision.Text.Lines())
	v.inlaySoon(pane, first, last)
	ui.LoadAfter(v.Surface, &v.requests[pane].colours, colourDelay, func(ctx context.Context) ([]roslyn.Token, error) {
		return v.analysis.Classify(ctx, file, first, last)
	}, func(tokens []roslyn.Token, err error) {
		if err != nil || view.Revision() != revision {
			return
		}
		inks := make([]editor.Decoration, len(tokens))
		for i, t := range tokens {
			inks[i] = editor.Decoration{
				Line: t.Line, Column: t.Column, EndLine: t.Line, EndColumn: t.EndColumn, Ink: true,
				Color: semanticTone(t.Kind),
			}
		}
		view.Decorate("semantic", revision, inks)
	})
}
