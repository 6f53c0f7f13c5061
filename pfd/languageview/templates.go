package languageview

import (
	"context"
	"path/filepath"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
	"flightdeck/internal/text/snippet"
	"flightdeck/internal/text/syntax"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// snippetKind is the kind of a completion that is ours and not Roslyn's. Its ID is the snippet's body.
const snippetKind = "snippet"

// snippetsAt lists the snippets that can replace the word that starts at an offset.
func (v *assistant) snippetsAt(view *editor.View, start int) (items []roslyn.Completion) {
	state := view.State()
	before := state.Text.Byte(start - 1)
	var fitting []snippet.Snippet
	switch extension := filepath.Ext(view.File()); {
	case len(state.Selections) > 1 || !state.Primary().Empty() || state.InProse(state.Primary().Caret):
	case before == '<' && (strings.HasSuffix(extension, "proj") || extension == ".props" || extension == ".targets"):
		fitting = snippet.InProject(state.EnclosingElement(start - 1))
	case strings.IndexByte("\x00\r\n\t {};", before) >= 0:
		fitting = v.prefs.Snippets.Get()
	}
	ofLine := state.Syntax.LanguageOf(state.Text, state.Text.LineAt(start))
	for _, each := range fitting {
		if each.IsFor(view.Language().ID) || each.IsFor(ofLine.ID) {
			items = append(items, roslyn.Completion{
				ID: each.Body, Label: each.Prefix, Filter: each.Prefix, Kind: snippetKind, Detail: each.Description,
			})
		}
	}
	return items
}

// amend makes an edit that has arrived from Roslyn, also if the person has gone on to another tab.
func (v *assistant) amend(view *editor.View, action func(editing.State) editing.Result) {
	for _, pane := range v.editors.Panes() {
		if pane.View() == view {
			pane.Editor.Amend(action)
			return
		}
	}
	view.Buffer().Apply(view.Revision(), text.Transaction{Edits: action(view.State()).Edits})
}

// writeDocumentation turns three slashes into a summary at once. The tags of the parameters follow when Roslyn has named them.
func (v *assistant) writeDocumentation() {
	pane := v.editors.Active()
	view := pane.View()
	if language := view.Language(); language != syntax.CSharp && language != syntax.Razor || !view.State().StartsDocumentation() {
		return
	}
	pane.Editor.Expand(view.State().Primary().Caret, " <summary>\n/// $0\n/// </summary>")
	if !v.assisted(view) {
		return
	}
	at, base, done := caretOf(view), view.Revision(), v.docs.ExpectEdit()
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) ([]string, error) { return v.analysis.DocTags(ctx, at) },
		func(tags []string, _ error) {
			defer done()
			var lines string
			for _, tag := range tags {
				name, _, _ := strings.Cut(tag, " ")
				lines += "\n/// <" + tag + "></" + name + ">"
			}
			v.amend(view, func(s editing.State) editing.Result {
				end := base.Text.LineEnd(at.Line + 1)
				_, place := base.Rebase(text.Edits{{Start: end, End: end}})
				place[0].Text = s.Indented(lines, place[0].Start)
				if lines == "" || s.Text.Byte(place[0].Start-1) != '>' {
					return s.Carry(nil)
				}
				return s.Carry(place)
			})
		})
}
