package documentsview

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/text"
	"flightdeck/internal/text/search"
	"flightdeck/ui"
)

// MaxChoices limits the list. It is more than anyone scrolls through before typing another letter.
const MaxChoices = 200

// placeSuffix matches a line and perhaps a column at the end of a query, as in "Pricing.cs:31:9".
var placeSuffix = regexp.MustCompile(`:\s*(\d*)(?:[:,]\s*(\d*))?\s*$`)

func (a *Editors) goCommands() []ui.Command {
	from := func(query string) func() { return func() { a.QuickOpen(query) } }
	return []ui.Command{
		{ID: "go.file", Title: "Go: File", Keys: []string{"Ctrl+P", "Ctrl+E"}, Run: from("")},
		{ID: "go.line", Title: "Go: Line", Keys: []string{"Ctrl+G"}, Run: from(":")},
	}
}

// PrefixSearch lists what quick open offers for the query after a prefix. It runs in the background. file is the
// editor's file.
type PrefixSearch func(ctx context.Context, file, query string) ([]ui.Item, error)

// AddPrefix makes quick open search with find when the query starts with prefix.
func (a *Editors) AddPrefix(prefix string, find PrefixSearch) { a.prefixes[prefix] = find }

// QuickOpen opens the file picker with a query already typed. After ":" it offers a line, after ">" the commands, and
// after any other prefix what AddPrefix registered for it.
func (a *Editors) QuickOpen(query string) {
	here, commands := a.docs.Cursor.Get(), a.Commands.PaletteItems()
	var recent []string
	for _, tab := range textTabs(slices.Concat(a.Editors.Active().Recent(), a.Editors.Other().Recent())) {
		if file := tab.view.File(); file != here.File {
			recent = append(recent, file)
		}
	}
	files := host.Publisher[[]ui.Item]{}
	a.Host.Go(func(ctx context.Context) error {
		files.Set(a.fileItems(append(recent, a.docs.Files(ctx)...)))
		return nil
	})
	a.Pick(ui.Picker{Placeholder: "Go to a file, :line, @member of this file, or #symbol", Query: query,
		Instant: func(query string) ([]ui.Item, bool) {
			query = strings.TrimSpace(query)
			switch {
			case strings.HasPrefix(query, ":"):
				return a.lineItems(here, query), true
			case strings.HasPrefix(query, ">"):
				return ui.Filter(commands, query[1:]), true
			}
			return nil, false
		},
		Search: func(ctx context.Context, query string) ([]ui.Item, error) {
			query = strings.TrimSpace(query)
			for prefix, find := range a.prefixes {
				if rest, found := strings.CutPrefix(query, prefix); found {
					return find(ctx, here.File, rest)
				}
			}
			all, err := files.Wait(ctx, func(items []ui.Item) bool { return items != nil })
			return a.matchFiles(all, query), err
		}})
}

func (a *Editors) fileItems(files []string) []ui.Item {
	items, seen := []ui.Item{}, map[string]bool{}
	for _, file := range files {
		if !seen[file] {
			folder, name := path.Split(filepath.ToSlash(a.Host.Rel(file)))
			items, seen[file] = append(items, ui.Item{Label: name, Detail: strings.TrimSuffix(folder, "/")}), true
		}
	}
	return items
}

func (a *Editors) matchFiles(all []ui.Item, query string) []ui.Item {
	query, line, column := cutPlace(strings.ReplaceAll(query, `\`, "/"))
	found := ui.Filter(all, query)
	found = slices.Clone(found[:min(len(found), MaxChoices)])
	// A path opens as typed, even if it is ignored or outside the workspace.
	if a.docs.Exists(query) {
		typed := a.fileItems([]string{a.Host.Abs(query)})
		found = append(typed, slices.DeleteFunc(found, func(o ui.Item) bool {
			return o.Label == typed[0].Label && o.Detail == typed[0].Detail
		})...)
	}
	for i, item := range found {
		found[i].Run = func() { a.Editors.Open(path.Join(item.Detail, item.Label), line, column) }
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

func (a *Editors) lineItems(here documents.Cursor, query string) []ui.Item {
	document, open := a.docs.Lookup(here.File)
	if !open {
		return nil
	}
	_, line, column := cutPlace(query)
	if line == 0 {
		return []ui.Item{{Label: fmt.Sprintf("Type a line number from 1 to %d", document.Text.Lines())}}
	}
	line = min(line, document.Text.Lines())
	code := search.NewHit(here.File, document.Text, text.Caret(document.Text.IndentEnd(line)))
	return []ui.Item{
		{
			Label: fmt.Sprintf("Go to line %d", line), Detail: code.After, Run: func() {
				a.open(here.File, line, cmp.Or(column, code.Column))
			},
		},
	}
}
