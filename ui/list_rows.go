package ui

import (
	"cmp"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
)

func (l *List) drawRows() {
	width, first := l.scroll.Size().Width, max(int(l.scroll.Offset.Y/l.Height), 0)
	l.sheet.Objects = append(l.sheet.Objects[:0], l.highlight)
	l.cut, l.used = map[int]bool{}, map[string]int{}
	l.highlight.FillColor, l.highlight.Hidden = Tint(Cyan, 0.16), l.Selected() < 0
	Place(l.highlight, 0, float32(l.selected)*l.Height, width, l.Height)
	for index := first; index < min(first+int(l.scroll.Size().Height/l.Height)+2, l.length()); index++ {
		l.cut[index] = l.drawRow(l.cells(index), float32(index)*l.Height, width)
	}
	l.labels, l.light = l.labels[:l.used[""]], Light()
	l.highlight.Refresh()
}

func (l *List) drawRow(cells []Cell, y, width float32) (cut bool) {
	const gap = 8
	labels, widths, spare := make([]*Label, len(cells)), make([]float32, len(cells)), width-2*Gap+gap
	for i, cell := range cells {
		labels[i] = l.nextLabel(cell)
		widths[i] = cell.Width
		if cell.Width <= 0 && !cell.Grow {
			widths[i] = min(labels[i].MinSize().Width, width*2/3)
		}
		if cell.Icon != nil {
			widths[i] = max(widths[i], iconSize)
		}
		spare -= widths[i]
		if !cell.Joined {
			spare -= gap
		}
	}
	x := Gap
	for i, cell := range cells {
		if cell.Joined {
			x -= gap
		}
		if cell.Grow {
			widths[i], spare = widths[i]+max(spare, 0), 0
		}
		Place(labels[i], x, y, min(widths[i], width-Gap-x), l.Height)
		if cell.Icon != nil {
			Place(l.nextIcon(cell), x+widths[i]-iconSize, y+(l.Height-iconSize)/2, iconSize, iconSize)
		}
		if cell.Bar != nil {
			const least = 2
			length := max(cell.Bar.Length*widths[i], least)
			Place(l.nextBar(cell.Tone), x+min(cell.Bar.From*widths[i], widths[i]-length), y+l.Height/3, length, l.Height/3)
		}
		x += widths[i] + gap
		cut = cut || l.Tip != nil && labels[i].MinSize().Width > labels[i].Size().Width+1
	}
	return cut
}

func (l *List) nextLabel(cell Cell) *Label {
	used := l.used[""]
	l.used[""]++
	if used == len(l.labels) {
		l.labels = append(l.labels, NewLabel("", Ink))
	}
	label := l.labels[used]
	tone, size := cmp.Or(cell.Tone, Ink), TextSize
	if cell.Mono {
		size = SmallSize
	}
	if cell.Heading {
		cell.Text, tone, size = strings.ToUpper(cell.Text), cmp.Or(cell.Tone, Muted), headSize
	}
	style := fyne.TextStyle{Monospace: cell.Mono, Bold: cell.Heading}
	if label.Text != cell.Text || label.Tone != tone || label.Style != style || label.Spare != cell.Spare || l.light != Light() {
		label.Text, label.Tone, label.TextSize, label.Style, label.Spare = cell.Text, tone, size, style, cell.Spare
		label.Refresh()
	}
	l.sheet.Objects = append(l.sheet.Objects, label)
	return label
}

func (l *List) nextIcon(cell Cell) *canvas.Image {
	kind := fmt.Sprint(cell.Icon.Name(), Color(cell.Tone))
	if l.used[kind] == len(l.icons[kind]) {
		l.icons[kind] = append(l.icons[kind], canvas.NewImageFromResource(theme.NewColoredResource(cell.Icon, cell.Tone)))
	}
	icon := l.icons[kind][l.used[kind]]
	l.used[kind]++
	l.sheet.Objects = append(l.sheet.Objects, icon)
	return icon
}

func (l *List) nextBar(tone Tone) *canvas.Rectangle {
	const kind = "bar"
	if l.used[kind] == len(l.bars) {
		l.bars = append(l.bars, &canvas.Rectangle{CornerRadius: 1})
	}
	bar := l.bars[l.used[kind]]
	l.used[kind]++
	if bar.FillColor != Color(tone) {
		bar.FillColor = Color(tone)
		bar.Refresh()
	}
	l.sheet.Objects = append(l.sheet.Objects, bar)
	return bar
}

// sheetLayout gives the scrolled sheet the height of all rows; the List places them.
type sheetLayout struct{ list *List }

func (sheetLayout) Layout([]fyne.CanvasObject, fyne.Size) {}

func (s sheetLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, s.list.extent) }
