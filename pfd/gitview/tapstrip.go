package gitview

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// tapStrip lies over a column of a list, and takes the clicks there.
type tapStrip struct {
	widget.BaseWidget
	tapped func(at fyne.Position)
}

func newTapStrip(tapped func(at fyne.Position)) *tapStrip {
	s := &tapStrip{tapped: tapped}
	s.ExtendBaseWidget(s)
	return s
}

func (*tapStrip) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(&fyne.Container{})
}

func (s *tapStrip) Tapped(event *fyne.PointEvent) { s.tapped(event.Position) }
