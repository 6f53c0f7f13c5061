// Package languageview shows what Roslyn knows about the code: completion,
// parameters, hovers, colours, navigation, refactorings and the Problems panel.
package languageview

import (
	"context"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/preferences"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/ui"
)

// assistant is what the views of the language's features share. It observes the text editors.
type assistant struct {
	*pfd.Window
	editors  *documentsview.Editors
	analysis *language.Analysis
	problems *host.Problems
	docs     *documents.Documents
	prefs    *preferences.Preferences

	completion *completion
	signature  *signatureHelp
	hover      *hoverCard
	navigation ui.Request
	hierarchy  hierarchyPanel
	marking    ui.Request
	requests   map[*documentsview.Pane]*paneRequests
	setAside   map[string]bool // what the person has been told about analyzers
}

// paneRequests are the questions that are asked again whenever the text of a pane changes.
type paneRequests struct{ colours, inlays, scopes, hints ui.Request }

// Add adds what Roslyn knows to the text editors, and the Problems panel to their window.
func Add(editors *documentsview.Editors, analysis *language.Analysis, docs *documents.Documents, prefs *preferences.Preferences) {
	v := &assistant{
		Window: editors.Window, editors: editors, analysis: analysis, problems: editors.Host.Problems, docs: docs, prefs: prefs,
		requests: map[*documentsview.Pane]*paneRequests{}, setAside: map[string]bool{},
	}
	for _, pane := range editors.Panes() {
		v.requests[pane] = &paneRequests{}
	}
	v.completion, v.signature, v.hover = newCompletion(v), newSignatureHelp(v), newHoverCard(v)
	// Where several of these take a key such as Escape, the one that is added last wins.
	v.Add(slices.Concat(v.codeCommands(), v.hover.commands(), v.signature.commands(), v.completion.commands())...)
	v.Add(v.hierarchyCommands()...)
	v.addVariantChoice()
	v.addProblemsPanel()
	v.followProblems()
	editors.Observe(v)
	editors.AddMenuGroup("go.definition", "go.implementation", "go.references")
	editors.AddMenuGroup("code.rename", "code.quickFix", "code.format")
	editors.AddPrefix("@", v.outlineItems)
	editors.AddPrefix("#", func(ctx context.Context, _, query string) ([]ui.Item, error) {
		symbols, err := analysis.Symbols(ctx, strings.TrimSpace(query), documentsview.MaxChoices)
		return v.symbolItems(symbols), err
	})
	redraw := func() {
		for _, pane := range editors.Panes() {
			v.TextChanged(pane)
		}
	}
	ui.Watch(v.Surface, analysis.Compiled, func(int) { redraw() })
	ui.Watch(v.Surface, docs.Cursor, func(cursor documents.Cursor) { v.markCaretSoon(cursor.Typing) })
	ui.Watch(v.Surface, prefs.Editor, func(preferences.EditorLook) { redraw() })
}

func (v *assistant) CaretMoved(typing bool) {
	v.hover.dismiss()
	v.completion.moved(typing)
	v.signature.moved()
}

func (v *assistant) BeforeTyping(r rune) { v.completion.typing(r) }

func (v *assistant) AfterTyping(r rune) {
	v.completion.typed(r)
	v.signature.typed(r)
	if r == '/' {
		v.writeDocumentation()
	}
}

func (v *assistant) Undone() {
	v.completion.dismiss()
	v.completion.dropLate()
}

func (v *assistant) TextChanged(pane *documentsview.Pane) {
	v.colourSoon(pane)
	v.analyseSoon(pane)
}

func (v *assistant) Scrolled(pane *documentsview.Pane) {
	v.hover.dismiss()
	v.colourSoon(pane)
}

func (v *assistant) Pointed(pane *documentsview.Pane, offset int) { v.hover.pointed(pane, offset) }

func (v *assistant) Interrupted() {
	v.completion.dismiss()
	v.signature.dismiss()
	v.hover.dismiss()
}
