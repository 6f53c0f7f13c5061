package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

const (
	tipWidth = 460
	tipLines = 24
)

// withTips lays the Deck's tips over a view. Fyne's pop-ups would take the
// mouse and the keyboard, which a tip must not.
func (d *Deck) withTips(view fyne.CanvasObject) fyne.CanvasObject {
	return container.NewStack(view, d.tips)
}

// ShowTip shows text under an object until HideTip.
func (d *Deck) ShowTip(anchor fyne.CanvasObject, text string) {
	corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(anchor)
	d.ShowTipAt(corner, anchor.Size().Height, text)
}

// ShowTipAt shows text under whatever has this corner, in the window, and this
// height; or above it, if there is no room below.
func (d *Deck) ShowTipAt(corner fyne.Position, height float32, text string) {
	if text == "" {
		d.HideTip()
		return
	}
	lines, column := Wrap(text, tipWidth, SmallSize, fyne.TextStyle{}), Column(2)
	if len(lines) > tipLines {
		lines = append(lines[:tipLines], "…")
	}
	for _, line := range lines {
		column.Add(NewLabel(line, Ink).Small())
	}
	tip := Card(Inset(8, 5, column))
	room := d.tips.Size()
	size := tip.MinSize().Min(room)
	y := corner.Y + height + 2
	if y+size.Height > room.Height {
		y = max(corner.Y-size.Height-2, 0)
	}
	Place(tip, max(min(corner.X, room.Width-size.Width-4), 0), y, size.Width, size.Height)
	d.tips.Objects = []fyne.CanvasObject{tip}
	d.tips.Refresh()
}

// HideTip removes the tip.
func (d *Deck) HideTip() {
	if len(d.tips.Objects) > 0 {
		d.tips.Objects = nil
		d.tips.Refresh()
	}
}
