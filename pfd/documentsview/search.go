package documentsview

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/text/search"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

const (
	searchTab       = "Search"
	searchDelay     = 200 * time.Millisecond
	lineNumberWidth = 44
	resultRowHeight = 21
)

// searchPanel lists matches across the workspace, or the references of a symbol.
type searchPanel struct {
	*queryBox
	masks, folder *ui.Entry
	scope         fyne.CanvasObject
	summary       *ui.Label
	list          *ui.List
	rows          []search.Hit // a row without a line is the heading of a file, or without a file that of a group
	request       ui.Request
	// The tab joins the bottom panel when it is first used.
	added, searching, entered bool
}

func newSearchPanel(a *Editors) *searchPanel {
	s := &searchPanel{summary: ui.NewLabel("", ui.Muted).Small().Stretch()}
	s.queryBox = newQueryBox(a, func() { s.search(searchDelay) })
	s.pattern.PlaceHolder = "Find in the workspace"
	s.list = ui.NewList(func() int { return len(s.rows) }, s.row)
	s.list.Height, s.list.OnActivate = resultRowHeight, s.openRow
	s.pattern.OnKey, s.replace.OnKey = s.fieldKey, s.fieldKey
	s.scope = s.newScope()
	a.Editors.FindIn = s.findIn
	s.list.OnKey = func(key fyne.KeyName) bool {
		if key == fyne.KeyEscape {
			a.Editors.Focus()
		}
		return key == fyne.KeyEscape
	}
	return s
}

func (s *searchPanel) commands() []ui.Command {
	open := func(replacing bool) func() {
		return func() {
			s.reveal()
			ui.SetVisible(s.replace, replacing)
			s.seed(s.area.Active().View())
			s.search(0)
		}
	}
	return []ui.Command{
		{ID: "search.open", Title: "Edit: Find in the Workspace", Keys: []string{"Ctrl+Shift+F"}, Run: open(false)},
		{ID: "search.replace", Title: "Edit: Replace in the Workspace", Keys: []string{"Ctrl+Shift+H"}, Run: open(true)},
		{ID: "search.replaceAll", Title: "Find: Replace All in the Workspace", Keys: []string{"Ctrl+Alt+Enter"},
			Hidden: true,
			When:   func() bool { return s.focused() && s.replace.Visible() }, Run: s.replaceAll},
		{ID: "search.next", Title: "Go: Next Result", Keys: []string{"F4"}, Run: func() { s.step(1) }},
		{ID: "search.previous", Title: "Go: Previous Result", Keys: []string{"Shift+F4"}, Run: func() { s.step(-1) }},
	}
}

func (s *searchPanel) reveal() {
	if !s.added {
		s.added = true
		s.replace.Hide()
		bar := ui.Inset(6, 4, ui.Row(4, ui.Grow(s.pattern), s.switches))
		s.area.Bottom.Add(shell.Panel{Tab: ui.Tab{Title: searchTab, Focus: func() { s.enter(s.pattern) },
			Content: ui.Column(0, bar, ui.Inset(6, 0, ui.Column(4, s.replace, s.scope)), ui.Inset(ui.Gap, 2, s.summary), ui.Grow(s.list))}})
	}
	s.area.Raise()
	s.area.Bottom.Select(searchTab)
}

func (s *searchPanel) row(i int) []ui.Cell {
	hit := s.rows[i]
	if hit.File == "" {
		return []ui.Cell{{Text: hit.Group, Heading: true, Grow: true}}
	}
	if hit.Line == 0 {
		file := s.area.Host.Rel(hit.File)
		return []ui.Cell{{Text: file, Spare: len(file), Grow: true}}
	}
	return []ui.Cell{
		{Text: strconv.Itoa(hit.Line), Tone: ui.Faint, Mono: true, Width: lineNumberWidth},
		{Text: hit.Before, Spare: len(hit.Before), Tone: ui.Muted, Mono: true},
		{Text: hit.Match, Tone: ui.Cyan, Mono: true, Joined: true},
		{Text: hit.After, Tone: ui.Muted, Mono: true, Joined: true, Grow: true},
	}
}

func (s *searchPanel) fieldKey(key fyne.KeyName) bool {
	switch key {
	case fyne.KeyEscape:
		s.area.Editors.Focus()
	case fyne.KeyReturn, fyne.KeyEnter:
		s.entered = s.searching
		if !s.entered {
			s.list.HandleKey(key)
		}
	case fyne.KeyUp, fyne.KeyDown, fyne.KeyPageUp, fyne.KeyPageDown:
		s.list.HandleKey(key)
	default:
		return false
	}
	return true
}

func (s *searchPanel) search(delay time.Duration) {
	s.showScope(true)
	matcher, err := s.query.Compile()
	s.load("match", "matches", func(ctx context.Context) ([]search.Hit, error) {
		if matcher == nil {
			return nil, err
		}
		ui.Sleep(ctx, delay)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return s.area.docs.Search(ctx, matcher)
	})
}

// ShowResults lists what find returns in the Search panel. one and many are the singular and the plural noun for the
// results, which the summary uses.
func (a *Editors) ShowResults(one, many string, find func(context.Context) ([]search.Hit, error)) {
	a.results.reveal()
	a.results.showScope(false)
	a.results.load(one, many, find)
	a.Focus(a.results.list)
}

func (s *searchPanel) load(one, many string, find func(context.Context) ([]search.Hit, error)) {
	s.searching = true
	s.summary.Set("Searching…", ui.Muted)
	ui.Load(s.area.Surface, &s.request, find, func(hits []search.Hit, err error) {
		files := 0
		s.rows, s.searching = nil, false
		for i, hit := range hits {
			if hit.Group != "" && (i == 0 || hit.Group != hits[i-1].Group) {
				s.rows = append(s.rows, search.Hit{Group: hit.Group})
			}
			if i == 0 || hit.File != hits[i-1].File {
				s.rows, files = append(s.rows, search.Hit{File: hit.File}), files+1
			}
			s.rows = append(s.rows, hit)
		}
		s.list.Select(0)
		first := slices.IndexFunc(s.rows, func(row search.Hit) bool { return row.Line > 0 })
		s.list.Select(first)
		s.summarise(ui.Count(len(hits), one, many)+" in "+ui.Count(files, "file", "files"), len(hits), err)
		if s.entered && len(hits) > 0 {
			s.openRow(first)
		}
		s.entered = false
	})
}

func (s *searchPanel) summarise(summary string, hits int, err error) {
	switch {
	case err != nil:
		s.summary.Set(ui.Sentence(err.Error()), ui.Amber)
	case hits == 0:
		s.summary.Set("Nothing found", ui.Muted)
	case hits >= documents.MaxHits:
		s.summary.Set("The first "+summary, ui.Amber)
	case s.replace.Visible():
		s.summary.Set(summary+". "+s.area.Commands.Key("search.replaceAll")+" replaces them all.", ui.Muted)
	default:
		s.summary.Set(summary, ui.Muted)
	}
}

func (s *searchPanel) openRow(i int) {
	if row := s.rows[i]; row.File != "" {
		s.area.open(row.File, row.Line, row.Column)
	}
}

func (s *searchPanel) step(by int) {
	if len(s.rows) == 0 {
		return
	}
	i, here := s.list.Selected(), s.area.docs.Cursor.Get()
	// The search starts with the selected result, unless the cursor is in that result's file already.
	for visited := s.rows[i].File == here.File; visited || s.rows[i].Line == 0; visited = false {
		i = (i + by + len(s.rows)) % len(s.rows)
	}
	s.list.Select(i)
	s.openRow(i)
}

func (s *searchPanel) replaceAll() {
	matcher, _ := s.query.Compile() // the summary says what is wrong
	if matcher == nil || !s.replace.Visible() {
		return
	}
	replacement := s.replace.Text
	s.load("match", "matches", func(ctx context.Context) ([]search.Hit, error) {
		matches, files, err := s.area.docs.ReplaceAll(ctx, matcher, replacement)
		if err != nil {
			return nil, err
		}
		s.area.Host.Alerts.Inform(fmt.Sprintf("Replaced %s in %s, not saved yet.",
			ui.Count(matches, "match", "matches"), ui.Count(files, "file", "files")))
		return s.area.docs.Search(ctx, matcher)
	})
}
