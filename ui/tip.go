package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

const (
	tipWidth = 460
	tipLines = 24
)

// WithTips lays the Surface's tips over a view. Fyne's pop-ups would take the
// mouse and the keyboard, which a tip must not.
func (s *Surface) WithTips(view fyne.CanvasObject) fyne.CanvasObject {
	return container.NewStack(view, s.tips)
}

// ShowTip shows text under an object until HideTip.
func (s *Surface) ShowTip(anchor fyne.CanvasObject, text string) {
	corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(anchor)
	s.ShowTipAt(corner, anchor.Size().Height, text)
}

// ShowTipAt shows text under the area that has this top left corner and this height. If there is no room below the
// area, the text goes above it.
func (s *Surface) ShowTipAt(corner fyne.Position, height float32, text string) {
	if text == "" {
		s.HideTip()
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
	room := s.tips.Size()
	size := tip.MinSize().Min(room)
	y := corner.Y + height + 2
	if y+size.Height > room.Height {
		y = max(corner.Y-size.Height-2, 0)
	}
	Place(tip, max(min(corner.X, room.Width-size.Width-4), 0), y, size.Width, size.Height)
	s.tips.Objects = []fyne.CanvasObject{tip}
	s.tips.Refresh()
}

// HideTip removes the tip.
func (s *Surface) HideTip() {
	if len(s.tips.Objects) > 0 {
		s.tips.Objects = nil
		s.tips.Refresh()
	}
}
