package pfd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/text"
	"flightdeck/internal/text/search"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// maxChoices is more than anyone scrolls through before typing another letter.
const maxChoices = 200

// placeSuffix ends a query with a line and perhaps a column, as in "Pricing.cs:31:9".
var placeSuffix = regexp.MustCompile(`:\s*(\d*)(?:[:,]\s*(\d*))?\s*$`)

func (a *editorArea) goCommands() []ui.Command {
	from := func(query string) func() { return func() { a.quickOpen(query) } }
	return []ui.Command{
		{ID: "go.file", Title: "Go: File", Keys: []string{"Ctrl+P", "Ctrl+E"}, Run: from("")},
		{ID: "go.symbol", Title: "Go: Symbol in the Solution", Keys: []string{"Ctrl+T"}, Run: from("#")},
		{ID: "go.outline", Title: "Go: Outline of the File", Keys: []string{"Ctrl+Shift+O"}, Run: from("@")},
		{ID: "go.line", Title: "Go: Line", Keys: []string{"Ctrl+G"}, Run: from(":")},
		{ID: "go.back", Title: "Go: Back", Keys: []string{"Alt+Left", "Ctrl+Alt+-"}, Run: a.Do(func(context.Context) error { a.documents.Back(); return nil })},
		{ID: "go.forward", Title: "Go: Forward", Keys: []string{"Alt+Right", "Ctrl+Shift+-"}, Run: a.Do(func(context.Context) error { a.documents.Forward(); return nil })},
		{ID: "go.nextProblem", Title: "Go: Next Problem", Keys: []string{"F8"}, Run: func() { a.goToProblem(1) }},
		{ID: "go.previousProblem", Title: "Go: Previous Problem", Keys: []string{"Shift+F8"}, Run: func() { a.goToProblem(-1) }},
	}
}

// quickOpen offers files, or after ":" a line, after "@" the outline, after "#" symbols and after ">" commands.
func (a *editorArea) quickOpen(query string) {
	here, commands := a.documents.Cursor.Get(), a.commandItems()
	var recent []string
	for _, view := range slices.Concat(a.active.recent, a.otherPane().recent) {
		if view.File() != here.File {
			recent = append(recent, view.File())
		}
	}
	files := &cockpit.Topic[[]ui.Item]{}
	a.Cockpit.Go(func(ctx context.Context) error {
		files.Set(a.fileItems(append(recent, search.Files(ctx, a.Cockpit.Root)...)))
		return nil
	})
	a.Pick(ui.Picker{Placeholder: "Go to a file, :line, @member of this file, or #symbol", Query: query,
		Search: func(ctx context.Context, query string) ([]ui.Item, error) {
			switch query = strings.TrimSpace(query); {
			case strings.HasPrefix(query, ":"):
				return a.lineItems(here, query), nil
			case strings.HasPrefix(query, "@"):
				return a.outlineItems(ctx, here.File, query[1:])
			case strings.HasPrefix(query, "#"):
				symbols, err := a.Cockpit.Analysis.Symbols(ctx, strings.TrimSpace(query[1:]), maxChoices)
				return a.symbolItems(symbols), err
			case strings.HasPrefix(query, ">"):
				return ui.Filter(commands, query[1:]), nil
			}
			all, err := files.Wait(ctx, func(items []ui.Item) bool { return items != nil })
			return a.matchFiles(all, query), err
		}})
}

func (a *editorArea) commandItems() (items []ui.Item) {
	for _, command := range a.Commands.All() {
		if !command.Hidden {
			items = append(items, ui.Item{Label: command.Title, Hint: a.Commands.Key(command.ID), Run: command.Run})
		}
	}
	return items
}

func (a *editorArea) fileItems(files []string) []ui.Item {
	items, seen := []ui.Item{}, map[string]bool{}
	for _, file := range files {
		if !seen[file] {
			folder, name := path.Split(filepath.ToSlash(a.Cockpit.Rel(file)))
			items, seen[file] = append(items, ui.Item{Label: name, Detail: strings.TrimSuffix(folder, "/")}), true
		}
	}
	return items
}

func (a *editorArea) matchFiles(all []ui.Item, query string) []ui.Item {
	query, line, column := cutPlace(strings.ReplaceAll(query, `\`, "/"))
	found := ui.Filter(all, query)
	found = slices.Clone(found[:min(len(found), maxChoices)])
	// A path opens as typed, even if it is ignored or outside the workspace.
	if info, err := os.Stat(a.Cockpit.Abs(query)); err == nil && !info.IsDir() {
		typed := a.fileItems([]string{a.Cockpit.Abs(query)})
		found = append(typed, slices.DeleteFunc(found, func(o ui.Item) bool { return o.Label == typed[0].Label && o.Detail == typed[0].Detail })...)
	}
	for i, item := range found {
		found[i].Run = func() { a.open(path.Join(item.Detail, item.Label), line, column) }
	}
	return found
}

func cutPlace(query string) (rest string, line, column int) {
	match := placeSuffix.FindStringSubmatch(query)
	if match == nil {
		return query, 0, 0
	}
	line, _ = strconv.Atoi(match[1])
	column, _ = strconv.Atoi(match[2])
	return strings.TrimSuffix(query, match[0]), line, column
}

func (a *editorArea) lineItems(here cockpit.Cursor, query string) []ui.Item {
	document, open := a.documents.Lookup(here.File)
	if !open {
		return nil
	}
	_, line, column := cutPlace(query)
	if line == 0 {
		return []ui.Item{{Label: fmt.Sprintf("Type a line number from 1 to %d", document.Text.Lines())}}
	}
	line = min(line, document.Text.Lines())
	code := search.NewHit(here.File, document.Text, text.Caret(document.Text.IndentEnd(line)))
	return []ui.Item{{Label: fmt.Sprintf("Go to line %d", line), Detail: code.After, Run: func() { a.open(here.File, line, cmp.Or(column, code.Column)) }}}
}

func (a *editorArea) outlineItems(ctx context.Context, file, query string) ([]ui.Item, error) {
	if !isCSharp(file) {
		return nil, errOnlyCSharp
	}
	outline, err := a.Cockpit.Analysis.Outline(ctx, file)
	items := make([]ui.Item, len(outline))
	for i, entry := range outline {
		items[i] = ui.Item{Label: entry.Name, Hint: entry.Kind, Run: func() { a.open(file, entry.Line, entry.Column) }}
		if strings.TrimSpace(query) == "" {
			items[i].Label = strings.Repeat("    ", entry.Depth) + entry.Name
			if !strings.HasSuffix(entry.Name, entry.Signature) {
				items[i].Detail = entry.Signature
			}
		}
	}
	return ui.Filter(items, query), err
}

func (a *editorArea) symbolItems(symbols []roslyn.Symbol) []ui.Item {
	items := make([]ui.Item, len(symbols))
	for i, symbol := range symbols {
		detail := strings.TrimSuffix(symbol.Symbol, "."+symbol.Name)
		if _, parameters, callable := strings.Cut(symbol.Signature, symbol.Name+"("); callable { // they tell overloads apart
			detail = "(" + parameters + "  " + detail
		}
		items[i] = ui.Item{
			Label: symbol.Name, Detail: detail, Hint: fmt.Sprintf("%s:%d", filepath.Base(symbol.File), symbol.Line),
			Run: func() { a.open(symbol.File, symbol.Line, symbol.Column) },
		}
	}
	return items
}

// goToProblem goes to the next (1) or previous (-1) problem of the solution, and shows its message.
func (a *editorArea) goToProblem(direction int) {
	var places []cockpit.Cursor
	for _, p := range a.Cockpit.Problems.Get() {
		if p.File != "" && p.Line > 0 {
			places = append(places, cockpit.Cursor{File: p.File, Line: p.Line, Column: p.Column})
		}
	}
	if len(places) == 0 {
		a.Cockpit.Alerts.Inform("There are no problems.")
		return
	}
	order := func(x, y cockpit.Cursor) int {
		return direction * cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Column, y.Column))
	}
	slices.SortFunc(places, order)
	here := a.documents.Cursor.Get()
	next := places[max(slices.IndexFunc(places, func(p cockpit.Cursor) bool { return order(p, here) > 0 }), 0)]
	ui.Load(a.Deck, &a.refactor, func(context.Context) (cockpit.Document, error) { return a.documents.Load(next.File) }, func(_ cockpit.Document, err error) {
		if a.Cockpit.Alerts.Notify(err); err == nil {
			a.open(next.File, next.Line, next.Column)
			a.onView(func(*editor.View) { a.hover.showAtCaret() })()
		}
	})
}
