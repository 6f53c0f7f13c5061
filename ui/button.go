package ui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	buttonHeight = 24
	iconSize     = 16
	buttonMargin = 8
)

// Button is a flat button with a text or an icon, that never takes the
// keyboard from the editor. Call Refresh after changing a field.
type Button struct {
	widget.BaseWidget
	Text     string
	icon     fyne.Resource // drawn in Tone
	Tone     Tone
	Outlined bool
	disabled bool
	Tip      func() string
	OnTapped func()

	surface *Surface
	hovered bool
}

// NewButton makes an outlined button with a text.
func NewButton(s *Surface, text string, tapped func()) *Button {
	b := &Button{Text: text, Tone: Ink, Outlined: true, OnTapped: tapped, surface: s}
	b.ExtendBaseWidget(b)
	return b
}

// NewIconButton makes a button that shows an icon and has no outline.
func NewIconButton(s *Surface, icon fyne.Resource, tone Tone, tapped func()) *Button {
	b := NewButton(s, "", tapped)
	b.icon, b.Tone, b.Outlined = icon, tone, false
	return b
}

// The icons of a list that drops down and of a tree's branches.
var (
	ChevronDown  = NewIcon("chevron-down", "M12 16.4 4.6 9 6 7.6l6 6 6-6L19.4 9z")
	ChevronRight = NewIcon("chevron-right", "M16.4 12 9 19.4 7.6 18l6-6-6-6L9 4.6z")
)

// NewIcon makes an icon from the path data of a filled shape on a 24 by 24 grid.
func NewIcon(name, path string) fyne.Resource {
	const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24" viewBox="0 0 24 24"><path fill="#000" d=%q/></svg>`
	return fyne.NewStaticResource(name+".svg", fmt.Appendf(nil, svg, path))
}

// SetEnabled switches the button on or off.
func (b *Button) SetEnabled(enabled bool) {
	if b.disabled == enabled {
		b.disabled = !enabled
		b.Refresh()
	}
}

// Enabled reports whether the button is switched on.
func (b *Button) Enabled() bool { return !b.disabled }

// Tapped implements fyne.Tappable.
func (b *Button) Tapped(*fyne.PointEvent) {
	b.surface.HideTip()
	if !b.disabled && b.OnTapped != nil {
		b.OnTapped()
	}
}

// MouseIn implements desktop.Hoverable.
func (b *Button) MouseIn(*desktop.MouseEvent) {
	b.hovered = true
	b.Refresh()
	if b.Tip != nil {
		b.surface.ShowTip(b, b.Tip())
	}
}

// MouseMoved implements desktop.Hoverable.
func (b *Button) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (b *Button) MouseOut() {
	b.hovered = false
	b.Refresh()
	b.surface.HideTip()
}

// CreateRenderer implements fyne.Widget.
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	back, label, icon := &canvas.Rectangle{CornerRadius: 4}, NewLabel("", Ink).Small(), &canvas.Image{}
	label.Align = fyne.TextAlignCenter
	var drawn string // parsing an SVG is slow, so the icon is redrawn only when it differs
	return NewRenderer(func() fyne.Size {
		if b.icon != nil {
			return fyne.NewSize(iconSize+1.5*buttonMargin, buttonHeight)
		}
		return fyne.NewSize(fyne.MeasureText(b.Text, SmallSize, fyne.TextStyle{}).Width+2*buttonMargin, buttonHeight)
	}, func(size fyne.Size) {
		tone := b.Tone
		if b.disabled {
			tone = Faint
		}
		b.styleBack(back)
		Place(back, 0, (size.Height-buttonHeight)/2, size.Width, buttonHeight)
		label.Text, label.Tone = b.Text, tone
		label.Resize(size)
		label.Refresh()
		Place(icon, (size.Width-iconSize)/2, (size.Height-iconSize)/2, iconSize, iconSize)
		if b.icon == nil {
			return
		}
		if wanted := fmt.Sprint(b.icon.Name(), Color(tone)); wanted != drawn {
			drawn, icon.Resource = wanted, theme.NewColoredResource(b.icon, tone)
			icon.Refresh()
		}
	}, b, back, label, icon)
}

func (b *Button) styleBack(back *canvas.Rectangle) {
	back.FillColor, back.StrokeColor, back.StrokeWidth = Tint(Ink, 0), Color(Border), 0
	if b.hovered && !b.disabled {
		back.FillColor = Tint(Ink, 0.1)
	}
	if b.Outlined {
		back.StrokeWidth = 1
	}
	back.Refresh()
}

// Tappable makes any content answer clicks.
type Tappable struct {
	widget.BaseWidget
	onTapped func()
	// Tip, if set, gives the text that Surface shows on hover.
	Tip     func() string
	Surface *Surface

	content fyne.CanvasObject
}

// NewTappable makes a Tappable.
func NewTappable(content fyne.CanvasObject, tapped func()) *Tappable {
	t := &Tappable{onTapped: tapped, content: content}
	t.ExtendBaseWidget(t)
	return t
}

// Tapped implements fyne.Tappable.
func (t *Tappable) Tapped(*fyne.PointEvent) { t.onTapped() }

// MouseIn implements desktop.Hoverable.
func (t *Tappable) MouseIn(*desktop.MouseEvent) {
	if t.Tip != nil {
		t.Surface.ShowTip(t, t.Tip())
	}
}

// MouseMoved implements desktop.Hoverable.
func (t *Tappable) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (t *Tappable) MouseOut() {
	if t.Tip != nil {
		t.Surface.HideTip()
	}
}

// CreateRenderer implements fyne.Widget.
func (t *Tappable) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(t.content) }
