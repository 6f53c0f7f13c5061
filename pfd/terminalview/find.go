package terminalview

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"flightdeck/internal/terminal"
	"flightdeck/ui"
)

const (
	findWidth, countWidth = 170, 84
	// findAgain is how long after new output the search is made again.
	findAgain = 200 * time.Millisecond
)

// findBar searches the active terminal. The current match is the grid's selection.
type findBar struct {
	*panel
	content fyne.CanvasObject
	entry   *ui.Entry
	count   *ui.Label
	matches []terminal.Range
	search  ui.Request
	// searching says that a search is on its way, which new output must not put off for ever.
	searching bool
}

func (p *panel) newFindBar() *findBar {
	f := &findBar{panel: p, entry: ui.NewEntry("Find"), count: ui.NewLabel("", ui.Muted).Small()}
	f.entry.OnChanged = func(string) { f.load(0, true) }
	inEntry := func() bool { return p.HasFocus(f.entry) }
	shown := func() bool { return inEntry() || f.content.Visible() && p.HasFocus(p.grid) }
	p.Add(
		ui.Command{
			ID: "terminal.findOlder", Title: "Terminal: Find Older", Keys: []string{"Enter", "F3"}, When: inEntry, Hidden: true,
			Run: func() { f.step(-1) },
		},
		ui.Command{
			ID: "terminal.findNewer", Title: "Terminal: Find Newer", Keys: []string{"Shift+Enter", "Shift+F3"}, When: inEntry,
			Hidden: true, Run: func() { f.step(1) },
		},
		ui.Command{
			ID: "terminal.closeFind", Title: "Terminal: Close Find", Keys: []string{"Escape"}, When: shown, Hidden: true,
			Run: f.close,
		},
	)
	f.content = ui.Card(ui.Inset(4, 2, ui.Row(4,
		ui.Sized(findWidth, 0, f.entry), ui.Sized(countWidth, 0, f.count),
		p.CommandIcon("terminal.findOlder", theme.MoveUpIcon(), ui.Muted),
		p.CommandIcon("terminal.findNewer", theme.MoveDownIcon(), ui.Muted),
		p.CommandIcon("terminal.closeFind", theme.CancelIcon(), ui.Muted))))
	f.content.Hide()
	return f
}

func (f *findBar) open() {
	if f.model.Get().Active == nil {
		return
	}
	f.Bottom.Select(title)
	f.content.Show()
	f.page.Refresh()
	text := f.grid.Frame().Text(f.grid.Selection())
	if text == "" || strings.Contains(text, "\n") {
		text = f.entry.Text
	}
	f.entry.Fill(text)
	f.Focus(f.entry)
	f.load(0, true)
}

func (f *findBar) close() {
	f.search.Cancel()
	f.searching, f.matches = false, nil
	f.content.Hide()
	f.grid.SetMatches(nil)
	f.focus()
}

// refresh has the matches follow new output.
func (f *findBar) refresh() {
	if f.content.Visible() && !f.searching {
		f.load(findAgain, false)
	}
}

// load searches after a delay. With jump, it then goes to the newest match.
func (f *findBar) load(delay time.Duration, jump bool) {
	frame, text := f.grid.Frame(), f.entry.Text
	f.searching = true
	ui.LoadAfter(f.Surface, &f.search, delay, func(context.Context) ([]terminal.Range, error) { return frame.Find(text), nil },
		func(matches []terminal.Range, _ error) {
			f.searching, f.matches = false, matches
			f.grid.SetMatches(matches)
			if jump {
				f.grid.Select(terminal.Range{})
				f.step(-1)
			}
			f.showCount()
			if frame != f.grid.Frame() {
				f.refresh()
			}
		})
}

func (f *findBar) step(by int) {
	if count := len(f.matches); count > 0 {
		match := f.matches[(max(slices.Index(f.matches, f.grid.Selection()), min(-by, 0))+by+count)%count]
		f.grid.Select(match)
		f.grid.Reveal(match.From.Row)
		f.showCount()
	}
}

func (f *findBar) showCount() {
	total := fmt.Sprint(len(f.matches))
	if len(f.matches) == terminal.MaxMatches {
		total += "+"
	}
	switch current := slices.Index(f.matches, f.grid.Selection()); {
	case f.entry.Text == "":
		f.count.Set("", ui.Muted)
	case len(f.matches) == 0:
		f.count.Set("No matches", ui.Amber)
	case current < 0:
		f.count.Set(total+" found", ui.Muted)
	default:
		f.count.Set(fmt.Sprintf("%d of %s", current+1, total), ui.Muted)
	}
}
