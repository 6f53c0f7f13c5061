package ui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
	"github.com/sahilm/fuzzy"
)

const (
	pickerWidth = 620
	pickerRows  = 12
)

// Item is one choice of a Picker.
type Item struct {
	Label  string
	Detail string // dimmed after the label; searched too, with less weight
	Hint   string // at the right, such as a key
	Dimmed bool   // it has nothing to act on now
	Code   Tone   // if set, the label is a line of code in this colour
	Run    func()
}

// Cells draws the item as a row of a List.
func (item Item) Cells() []Cell {
	label, rest := Ink, Muted
	if item.Dimmed {
		label, rest = Faint, Faint
	}
	if item.Code != "" {
		return []Cell{{Text: item.Label, Tone: item.Code, Mono: true, Grow: true}, {Text: item.Hint, Tone: rest}}
	}
	return []Cell{
		{Text: item.Label, Tone: label}, {Text: item.Detail, Tone: rest, Grow: true}, {Text: item.Hint, Tone: rest},
	}
}

// Picker is a searchable list at the top of the window, worked from the keyboard.
type Picker struct {
	Placeholder string
	Query       string // typed already
	// Items are filtered by fuzzy match, unless Search is set.
	Items []Item
	// Search gives the items for a query. It runs in the background.
	Search func(ctx context.Context, query string) ([]Item, error)
	// Instant, if set, is asked before Search, on the UI thread. Enter does not have to wait for a query that Instant
	// answers, so the keys that are typed next go to the chosen place.
	Instant func(query string) (items []Item, answered bool)
	// Selected is the item to start on.
	Selected int
	// Empty is shown when there are no items; by default "No matches".
	Empty string
	// Under, if set, is the object that the picker drops down from.
	Under fyne.CanvasObject
	// At, if set, is the place of the picker's top left corner in the window.
	At *fyne.Position
}

// Filter keeps the items that match a query, the best first.
func Filter(items []Item, query string) []Item {
	query = strings.ReplaceAll(query, " ", "")
	if query == "" {
		return items
	}
	var found []Item
	taken, texts := map[int]bool{}, make([]string, len(items))
	for _, text := range []func(Item) string{
		func(item Item) string { return item.Label },
		func(item Item) string { return item.Detail + "/" + item.Label },
	} {
		for i, item := range items {
			texts[i] = text(item)
		}
		for _, match := range fuzzy.Find(query, texts) {
			if !taken[match.Index] {
				taken[match.Index], found = true, append(found, items[match.Index])
			}
		}
	}
	return found
}

// Pick shows a Picker. When it closes, the keyboard goes back to where it was.
func (s *Surface) Pick(p Picker) {
	if p.Empty == "" {
		p.Empty = "No matches"
	}
	v := &pickerView{Picker: p, surface: s.env.Front(), entry: NewEntry(p.Placeholder)}
	var noticeView fyne.CanvasObject
	v.notice, noticeView = Notice("")
	v.list = NewList(func() int { return len(v.shown) }, func(i int) []Cell {
		return v.shown[i].Cells()
	})
	v.list.Passive, v.list.OnActivate = true, v.choose
	v.entry.Fill(p.Query)
	v.entry.OnChanged, v.entry.OnKey = v.search, v.key
	v.popup = v.surface.dropDown(p.Under, Column(0, Inset(6, 6, v.entry), Grow(noticeView, v.list)), v.entry)
	if p.At != nil {
		v.popup.Move(*p.At)
	}
	v.search(p.Query)
	v.list.Select(p.Selected)
}

type pickerView struct {
	Picker
	surface *Surface
	entry   *Entry
	list    *List
	notice  *Label
	popup   *widget.PopUp
	shown   []Item
	request Request
	// While a search is running, Enter waits for its result, so that fast typing opens the right thing.
	searching, entered bool
}

func (v *pickerView) search(query string) {
	if v.Instant != nil {
		if items, answered := v.Instant(query); answered {
			v.request.Cancel()
			v.show(items, nil)
			return
		}
	}
	if v.Search == nil {
		v.show(Filter(v.Items, query), nil)
		return
	}
	v.searching = true
	if len(v.shown) == 0 {
		v.notice.Set("Searching…", Muted)
	}
	Load(v.surface, &v.request, func(ctx context.Context) ([]Item, error) { return v.Search(ctx, query) }, v.show)
}

func (v *pickerView) show(items []Item, err error) {
	v.shown, v.searching = items, false
	switch {
	case err != nil:
		v.notice.Set(err.Error(), Amber)
	case len(items) == 0:
		v.notice.Set(v.Empty, Muted)
	default:
		v.notice.Set("", Muted)
	}
	rows := min(max(len(items), 1), pickerRows)
	v.popup.Resize(fyne.NewSize(v.surface.dropDownWidth(), v.popup.MinSize().Height+float32(rows-1)*RowHeight))
	v.list.Select(0)
	if v.entered && len(items) > 0 && v.popup.Visible() {
		v.choose(0)
	}
	v.entered = false
}

func (v *pickerView) key(key fyne.KeyName) bool {
	switch key {
	case fyne.KeyEscape:
		v.close()
		return true
	case fyne.KeyHome, fyne.KeyEnd:
		return false
	case fyne.KeyReturn, fyne.KeyEnter:
		v.entered = v.searching
		if v.entered {
			return true
		}
	}
	return v.list.HandleKey(key)
}

func (v *pickerView) choose(index int) {
	v.close()
	if run := v.shown[index].Run; run != nil {
		run()
	}
}

func (v *pickerView) close() {
	v.request.Cancel()
	v.popup.Hide()
}

func (s *Surface) dropDownWidth() float32 { return min(pickerWidth, s.Canvas().Size().Width-2*Gap) }

func (s *Surface) dropDown(under, content fyne.CanvasObject, focus *Entry) *widget.PopUp {
	focus.alone = true
	s.HideTip()
	window := s.Canvas()
	if open, ok := window.Overlays().Top().(*widget.PopUp); ok {
		open.Hide()
	}
	width := s.dropDownWidth()
	corner := fyne.NewPos((window.Size().Width-width)/2, BarHeight)
	if under != nil {
		corner = fyne.CurrentApp().Driver().AbsolutePositionForObject(under).AddXY(0, under.Size().Height)
	}
	popup := widget.NewPopUp(content, window)
	popup.Resize(fyne.NewSize(width, popup.MinSize().Height))
	popup.ShowAtPosition(corner)
	window.Focus(focus)
	return popup
}
