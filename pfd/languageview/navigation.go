package languageview

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/text"
	"flightdeck/internal/text/search"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

func (v *assistant) outlineItems(ctx context.Context, file, query string) ([]ui.Item, error) {
	if !language.CanAnalyse(file) {
		return nil, errOnlyCSharp
	}
	outline, err := v.analysis.Outline(ctx, file)
	items := make([]ui.Item, len(outline))
	for i, entry := range outline {
		items[i] = ui.Item{
			Label: entry.Name, Hint: entry.Kind, Run: func() { v.Editors.Open(file, entry.Line, entry.Column) },
		}
		if strings.TrimSpace(query) == "" {
			items[i].Label = strings.Repeat("    ", entry.Depth) + entry.Name
			if !strings.HasSuffix(entry.Name, entry.Signature) {
				items[i].Detail = entry.Signature
			}
		}
	}
	return ui.Filter(items, query), err
}

func (v *assistant) symbolItems(symbols []roslyn.Symbol) []ui.Item {
	items := make([]ui.Item, len(symbols))
	for i, symbol := range symbols {
		detail := strings.TrimSuffix(symbol.Symbol, "."+symbol.Name)
		// The parameters tell overloads apart.
		if _, parameters, callable := strings.Cut(symbol.Signature, symbol.Name+"("); callable {
			detail = "(" + parameters + "  " + detail
		}
		items[i] = ui.Item{
			Label: symbol.Name, Detail: detail, Hint: fmt.Sprintf("%s:%d", filepath.Base(symbol.File), symbol.Line),
			Run: func() { v.Editors.Open(symbol.File, symbol.Line, symbol.Column) },
		}
	}
	return items
}

// goToProblem goes to the next (1) or previous (-1) problem of the solution, and shows its message.
func (v *assistant) goToProblem(direction int) {
	var places []documents.Cursor
	for _, p := range v.problems.Get() {
		if p.File != "" && p.Line > 0 {
			places = append(places, documents.Cursor{File: p.File, Line: p.Line, Column: p.Column})
		}
	}
	if len(places) == 0 {
		v.Host.Alerts.Inform("No problem with a place in the code is known.")
		return
	}
	order := func(x, y documents.Cursor) int {
		return direction * cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Column, y.Column))
	}
	slices.SortFunc(places, order)
	here := v.docs.Cursor.Get()
	next := places[max(slices.IndexFunc(places, func(p documents.Cursor) bool { return order(p, here) > 0 }), 0)]
	ui.Load(v.Surface, &v.navigation, func(context.Context) (documents.Document, error) {
		return v.docs.LoadAside(next.File)
	}, func(_ documents.Document, err error) {
		v.Host.Alerts.Notify(err)
		if err == nil {
			v.Editors.Open(next.File, next.Line, next.Column)
			v.editors.OnView(func(*editor.View) { v.hover.showAtCaret() })()
		}
	})
}

func (v *assistant) goToDefinition() {
	v.onCode(func(view *editor.View) { v.goTo(view, "definition", v.analysis.Definition) })()
}

func (v *assistant) goTo(
	view *editor.View, what string, find func(context.Context, roslyn.Position) ([]roslyn.Symbol, error),
) {
	at, revision := caretOf(view), view.Revision()
	ui.Load(v.Surface, &v.navigation, func(ctx context.Context) ([]roslyn.Symbol, error) { return find(ctx, at) },
		func(found []roslyn.Symbol, err error) {
			switch items := v.symbolItems(found); {
			case v.editors.Active().View() != view || view.Revision() != revision: // the person has gone on to something else
			case err != nil:
				v.Host.Alerts.Notify(err)
			case len(items) == 0:
				v.Host.Alerts.Inform("No " + what + " was found.")
			case len(items) == 1:
				items[0].Run()
			default:
				v.Pick(ui.Picker{Placeholder: fmt.Sprintf("%d %ss", len(items), what), Items: items})
			}
		})
}

func (v *assistant) findReferences(view *editor.View) {
	at := caretOf(view)
	name := wordAtCaret(view)
	v.editors.ShowResults("reference to "+name, "references to "+name,
		func(ctx context.Context) (hits []search.Hit, err error) {
			groups, err := v.analysis.ReferencesByProject(ctx, at)
			for _, group := range groups {
				heading := ""
				if len(groups) > 1 {
					heading = fmt.Sprintf("%s · %d", cmp.Or(group.Project, "Other files"), len(group.References))
				}
				hits = append(hits, v.hitsOf(group.References, heading)...)
			}
			return hits, err
		})
}

func (v *assistant) hitsOf(references []roslyn.Reference, heading string) (hits []search.Hit) {
	texts := map[string]text.Snapshot{}
	for _, r := range references {
		file := v.Host.Abs(r.File)
		if _, read := texts[file]; !read {
			document, _ := v.docs.Read(file) // an error is reported when the person opens the result
			texts[file] = document.Text
		}
		in := texts[file]
		hit := search.NewHit(file, in, text.Selection{
			Anchor: in.Offset(text.Position{Line: r.Line, Column: r.Column}),
			Caret:  in.Offset(text.Position{Line: r.EndLine, Column: r.EndColumn}),
		})
		hit.Group = heading
		hits = append(hits, hit)
	}
	return hits
}
