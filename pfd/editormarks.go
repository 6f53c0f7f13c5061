package pfd

import (
	"context"
	"time"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/git"
	"flightdeck/internal/text"
	"flightdeck/internal/text/syntax"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const (
	// colourDelay and markDelay let a burst of keys end before anything is asked.
	colourDelay = 250 * time.Millisecond
	markDelay   = 400 * time.Millisecond
	// colourMargin is how many lines beyond those in view are coloured, so that a short scroll shows no change.
	colourMargin = 60
	// maxAssistedSize is the largest file for which Roslyn and git are asked unbidden while typing.
	maxAssistedSize = 1 << 20
)

var semanticTones = map[string]ui.Tone{
	"class": ui.CodeType, "struct": ui.CodeType, "interface": ui.CodeType, "enum": ui.CodeType, "record": ui.CodeType,
	"delegate": ui.CodeType, "type_parameter": ui.CodeType, "method": ui.CodeMethod, "constructor": ui.CodeType,
	"keyword": ui.CodeKeyword, "control": ui.CodeKeyword, "constant": ui.CodeNumber, "inactive": ui.Faint,
}

// semanticTone is the colour of a kind of symbol.
func semanticTone(kind string) ui.Tone {
	if tone, found := semanticTones[kind]; found {
		return tone
	}
	return ui.Ink
}

func (a *editorArea) followProblems() {
	ui.Watch(a.Deck, &a.Cockpit.Problems.Topic, func(problems []cockpit.Diagnostic) {
		tones := map[string]ui.Tone{cockpit.SeverityError: ui.Red, cockpit.SeverityWarning: ui.Amber, cockpit.SeverityInfo: ui.Muted}
		byFile := map[string][]editor.Decoration{}
		for _, p := range problems {
			if p.Line > 0 {
				byFile[p.File] = append(byFile[p.File], editor.Decoration{
					Line: p.Line, Column: p.Column, EndLine: p.EndLine, EndColumn: p.EndColumn,
					Color: tones[p.Severity], Squiggle: true, Tip: p.Severity + " " + p.ID + ": " + p.Message,
				})
			}
		}
		a.decorations.Set("problems", byFile)
	})
}

// assisted reports whether Roslyn is worth asking about a view without being told to.
func (a *editorArea) assisted(view *editor.View) bool {
	if view == nil || view.Language() != syntax.CSharp || view.Revision().Text.Len() > maxAssistedSize {
		return false
	}
	state := a.Cockpit.Analysis.Status.Get().State
	return state == roslyn.Ready || state == roslyn.Degraded
}

func (p *editorPane) annotateSoon() {
	p.colourSoon()
	p.markSoon()
}

// colourSoon has Roslyn colour the names in view. Without it, the lexer's guesses stay.
func (p *editorPane) colourSoon() {
	view, a := p.view(), p.area
	if !a.assisted(view) {
		return
	}
	file, revision := view.File(), view.Revision()
	first, last := p.editor.Lines()
	ui.Load(a.Deck, &p.colouring, func(ctx context.Context) ([]roslyn.Token, error) {
		if !pause(ctx, colourDelay) {
			return nil, ctx.Err()
		}
		return a.Cockpit.Analysis.Classify(ctx, file, max(first-colourMargin, 1), min(last+colourMargin, revision.Text.Lines()))
	}, func(tokens []roslyn.Token, err error) {
		if err != nil || view.Revision() != revision {
			return
		}
		inks := make([]editor.Decoration, len(tokens))
		for i, t := range tokens {
			inks[i] = editor.Decoration{Line: t.Line, Column: t.Column, EndLine: t.Line, EndColumn: t.EndColumn, Ink: true, Color: semanticTone(t.Kind)}
		}
		view.Decorate("semantic", revision, inks)
	})
}

// markSoon marks the lines that differ from the last commit.
func (p *editorPane) markSoon() {
	view := p.view()
	if view == nil || view.Revision().Text.Len() > maxAssistedSize {
		return
	}
	file, revision := view.File(), view.Revision()
	ui.Load(p.area.Deck, &p.marking, func(ctx context.Context) ([]text.Hunk, error) {
		if !pause(ctx, markDelay) {
			return nil, ctx.Err()
		}
		return git.Changes(ctx, file, revision.Text), nil
	}, func(hunks []text.Hunk, _ error) {
		marks := make([]editor.Decoration, len(hunks))
		for i, hunk := range hunks {
			mark := editor.Decoration{Line: hunk.New, EndLine: hunk.New + hunk.NewCount - 1, Mark: editor.MarkBar, Color: ui.CodeKeyword, Tip: "Changed since the last commit"}
			if hunk.OldCount == 0 {
				mark.Color, mark.Tip = ui.CodeType, "Added since the last commit"
			} else if hunk.NewCount == 0 {
				mark.Mark, mark.Color, mark.Tip = editor.MarkWedge, ui.CodeString, "Lines above were deleted since the last commit"
			}
			marks[i] = mark
		}
		view.Decorate("git", revision, marks)
	})
}
