package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// Cell is a piece of text in a row of a List.
type Cell struct {
	Text string
	Tone Tone
	Mono bool
	// Heading gives the look of NewHeading.
	Heading bool
	// Spare counts the bytes at the start of Text that give way before its end does.
	Spare int
	// Joined leaves no gap before the cell, as for a match within a line.
	Joined bool
	// Icon, if set, is drawn in Tone in place of a text.
	Icon fyne.Resource
	// Bar, if set, is drawn in Tone in place of a text.
	Bar *Bar
	// If Width is positive, the cell has that width. Otherwise the cell is as wide as its text. With Grow it also takes
	// the row's spare room, and is the first to shrink.
	Width float32
	Grow  bool
}

// Bar is a horizontal part of a cell. Both numbers are fractions of the cell's width.
type Bar struct{ From, Length float32 }

// List shows rows of text cells, drawing only those in view. The arrow keys
// move its selection, and Enter or a click activates a row.
type List struct {
	widget.BaseWidget
	length func() int
	cells  func(index int) []Cell
	// Height is that of each row.
	Height     float32
	OnActivate func(index int)
	// OnMenu is called for a right click, with its position in the window. Below the last row, index is -1.
	OnMenu func(index int, at fyne.Position)
	// OnKey, if set, sees keys first and reports whether it used one.
	OnKey func(key fyne.KeyName) bool
	// Follow keeps the last row in view, unless the person has scrolled up.
	Follow bool
	// Passive lists leave the keyboard where it is when clicked.
	Passive bool
	// Tip, if set, gives the text that Surface shows on hover over a row that is cut short.
	Tip     func(index int) string
	Surface *Surface

	selected  int
	scroll    *container.Scroll
	sheet     *fyne.Container
	highlight *canvas.Rectangle
	labels    []*Label
	icons     map[string][]*canvas.Image // by name and colour, since parsing an SVG is slow
	bars      []*canvas.Rectangle
	used      map[string]int // how many labels, and icons of each kind, are in view
	light     bool           // the theme that the labels were drawn in
	extent    float32
	cut       map[int]bool // the rows in view whose text does not fit
	tipped    int          // the row whose tip shows, plus one
}

// NewList makes a List with nothing selected. Call Refresh when its rows change.
func NewList(length func() int, row func(index int) []Cell) *List {
	l := &List{
		length: length, cells: row, Height: RowHeight, selected: -1, highlight: &canvas.Rectangle{},
		icons: map[string][]*canvas.Image{},
	}
	l.sheet = container.New(sheetLayout{l})
	l.scroll = container.NewVScroll(l.sheet)
	l.scroll.OnScrolled = func(fyne.Position) { l.drawRows() }
	l.ExtendBaseWidget(l)
	return l
}

// Selected is the selected row, or -1.
func (l *List) Selected() int {
	if l.selected >= l.length() {
		return -1
	}
	return l.selected
}

// Select selects the nearest row that exists, and scrolls to it.
func (l *List) Select(index int) {
	l.selected = min(max(index, 0), l.length()-1)
	top := float32(max(l.selected, 0)) * l.Height
	l.scroll.Offset.Y = max(min(l.scroll.Offset.Y, top), top+l.Height-max(l.Size().Height, l.Height))
	l.Refresh()
}

// Mark selects a row without scrolling to it, as when rows have been added above.
func (l *List) Mark(index int) {
	l.selected = index
	l.Refresh()
}

// Unselect leaves no row selected.
func (l *List) Unselect() {
	l.selected = -1
	l.Refresh()
}

// IndexAt is the row at a height within the list, which may be past the last.
func (l *List) IndexAt(y float32) int { return int((y + l.scroll.Offset.Y) / l.Height) }

// AtEnd reports whether the last row is in view.
func (l *List) AtEnd() bool { return l.scroll.Offset.Y+l.scroll.Size().Height >= l.extent-l.Height }

// TypedKey implements fyne.Focusable.
func (l *List) TypedKey(event *fyne.KeyEvent) {
	if l.OnKey == nil || !l.OnKey(event.Name) {
		l.HandleKey(event.Name)
	}
}

// HandleKey moves the selection or activates it, and reports whether the key does either.
func (l *List) HandleKey(key fyne.KeyName) bool {
	page := max(int(l.Size().Height/l.Height)-1, 1)
	steps := map[fyne.KeyName]int{
		fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page,
		fyne.KeyHome: -l.length(), fyne.KeyEnd: l.length(),
	}
	if step, ok := steps[key]; ok {
		l.Select(l.selected + step)
		return true
	}
	if key != fyne.KeyReturn && key != fyne.KeyEnter {
		return false
	}
	l.activate()
	return true
}

func (l *List) activate() {
	if l.Selected() >= 0 && l.OnActivate != nil {
		l.OnActivate(l.selected)
	}
}

// Tapped implements fyne.Tappable.
func (l *List) Tapped(event *fyne.PointEvent) {
	if shown := fyne.CurrentApp().Driver().CanvasForObject(l); shown != nil && !l.Passive {
		shown.Focus(l)
	}
	if index := l.IndexAt(event.Position.Y); index < l.length() {
		l.Select(index)
		l.activate()
	}
}

// TappedSecondary implements fyne.SecondaryTappable.
func (l *List) TappedSecondary(event *fyne.PointEvent) {
	if l.OnMenu == nil {
		return
	}
	index := l.IndexAt(event.Position.Y)
	if index < l.length() {
		l.Select(index)
	} else {
		index = -1
	}
	l.OnMenu(index, event.AbsolutePosition)
}

// MouseIn implements desktop.Hoverable.
func (l *List) MouseIn(event *desktop.MouseEvent) { l.MouseMoved(event) }

// MouseMoved implements desktop.Hoverable.
func (l *List) MouseMoved(event *desktop.MouseEvent) {
	index := l.IndexAt(event.Position.Y)
	if !l.cut[index] || index >= l.length() {
		l.MouseOut()
	} else if l.tipped != index+1 {
		l.tipped = index + 1
		corner := event.AbsolutePosition.Subtract(event.Position).AddXY(Gap, float32(index)*l.Height-l.scroll.Offset.Y)
		l.Surface.ShowTipAt(corner, l.Height, l.Tip(index))
	}
}

// MouseOut implements desktop.Hoverable.
func (l *List) MouseOut() {
	if l.tipped != 0 {
		l.tipped = 0
		l.Surface.HideTip()
	}
}

// TypedRune implements fyne.Focusable.
func (l *List) TypedRune(rune) {}

// FocusGained implements fyne.Focusable.
func (l *List) FocusGained() {}

// FocusLost implements fyne.Focusable.
func (l *List) FocusLost() {}

// CreateRenderer implements fyne.Widget.
func (l *List) CreateRenderer() fyne.WidgetRenderer {
	return NewRenderer(func() fyne.Size { return fyne.NewSquareSize(l.Height) }, func(size fyne.Size) {
		atEnd := l.AtEnd()
		l.extent = float32(l.length()) * l.Height
		l.scroll.Resize(size)
		l.sheet.Resize(fyne.NewSize(size.Width, max(l.extent, size.Height)))
		if end := max(l.extent-size.Height, 0); l.scroll.Offset.Y > end || l.Follow && atEnd {
			l.scroll.Offset.Y = end
		}
		l.drawRows()
		l.scroll.Base.Refresh()
	}, l, l.scroll)
}
