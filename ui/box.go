package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"
)

// Fill is a rectangle in a tone of the theme, at least one unit thick, so that
// it also serves as a rule. Call Refresh after changing a field.
type Fill struct {
	widget.BaseWidget
	Tone    Tone
	Outline Tone // none if empty
	Radius  float32
}

// NewFill makes a Fill.
func NewFill(tone Tone) *Fill {
	f := &Fill{Tone: tone}
	f.ExtendBaseWidget(f)
	return f
}

// CreateRenderer implements fyne.Widget.
func (f *Fill) CreateRenderer() fyne.WidgetRenderer {
	box := &canvas.Rectangle{}
	return NewRenderer(func() fyne.Size { return fyne.NewSquareSize(1) }, func(size fyne.Size) {
		box.FillColor, box.CornerRadius, box.StrokeWidth = Color(f.Tone), f.Radius, 0
		if f.Outline != "" {
			box.StrokeColor, box.StrokeWidth = Color(f.Outline), 1
		}
		box.Resize(size)
		box.Refresh()
	}, f, box)
}

// On puts content on a background.
func On(tone Tone, content fyne.CanvasObject) *fyne.Container {
	return container.NewStack(NewFill(tone), content)
}

// Card puts content on the outlined background of a pop-up.
func Card(content fyne.CanvasObject) *fyne.Container {
	back := NewFill(raised)
	back.Outline, back.Radius = Border, 4
	return container.NewStack(back, content)
}

// Inset puts a margin around content.
func Inset(horizontal, vertical float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), content)
}

// Row lays objects out from left to right, gap apart, at the row's height.
// The one wrapped in Grow takes the room that is left.
func Row(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(lineLayout{gap: gap}, objects...)
}

// Column is Row from top to bottom.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(lineLayout{gap: gap, vertical: true}, objects...)
}

// Grow marks an object that takes the spare room of a Row or Column. Several such objects share the room evenly. With no
// content, Grow is a spacer.
func Grow(content ...fyne.CanvasObject) *fyne.Container {
	return container.New(growLayout{layout.NewStackLayout()}, content...)
}

// Sized gives content a minimum width and height. A 0 leaves that dimension as it is.
func Sized(width, height float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(sizedLayout{layout.NewStackLayout(), fyne.NewSize(width, height)}, content)
}

// Yielding shows full where a Row has room for it, and otherwise compact.
func Yielding(full, compact fyne.CanvasObject) *fyne.Container {
	return container.New(yieldingLayout{}, full, compact)
}

// Middle keeps content at its own height, in the middle of a Row.
func Middle(content fyne.CanvasObject) *fyne.Container { return Column(0, Grow(), content, Grow()) }

// Notice fills an empty view with a quiet line of text.
func Notice(text string) (*Label, fyne.CanvasObject) {
	label := NewLabel(text, Muted).Stretch()
	label.Align = fyne.TextAlignCenter
	return label, Inset(Gap, 0, label)
}

// stacked is embedded under this name, since a field called Layout would hide the method.
type stacked = fyne.Layout

type growLayout struct{ stacked }

type sizedLayout struct {
	stacked
	least fyne.Size
}

func (l sizedLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return l.stacked.MinSize(objects).Max(l.least)
}

type yieldingLayout struct{}

func (yieldingLayout) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[1].MinSize() }

func (yieldingLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	fits := size.Width >= objects[0].MinSize().Width
	SetVisible(objects[0], fits)
	SetVisible(objects[1], !fits)
	for _, object := range objects {
		object.Resize(size)
	}
}

// wish gives the width of a Yielding in full, or 0 for another object.
func wish(object fyne.CanvasObject) float32 {
	if box, ok := object.(*fyne.Container); ok && box.Layout == (yieldingLayout{}) {
		return box.Objects[0].MinSize().Width
	}
	return 0
}

type lineLayout struct {
	gap      float32
	vertical bool
}

// transpose swaps the axes of a column, so that the same arithmetic serves rows and columns.
func (l lineLayout) transpose(size fyne.Size) fyne.Size {
	if l.vertical {
		return fyne.NewSize(size.Height, size.Width)
	}
	return size
}

func (l lineLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	total := fyne.NewSize(-l.gap, 0)
	for _, object := range objects {
		if object.Visible() {
			size := l.transpose(object.MinSize())
			total.Width, total.Height = total.Width+size.Width+l.gap, max(total.Height, size.Height)
		}
	}
	return l.transpose(total.Max(fyne.Size{}))
}

func (l lineLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var growers, wished, at float32
	for _, object := range objects {
		if grows(object) {
			growers++
		} else if full := wish(object); full > 0 {
			wished += full - object.MinSize().Width
		}
	}
	size = l.transpose(size)
	spare := size.Width - l.transpose(l.MinSize(objects)).Width
	inFull := wished <= spare
	if inFull {
		spare -= wished
	}
	for _, object := range objects {
		if !object.Visible() {
			continue
		}
		length := l.transpose(object.MinSize()).Width
		if grows(object) {
			length = max(length+spare/growers, 0)
		} else if inFull {
			length = max(length, wish(object))
		}
		corner := l.transpose(fyne.NewSize(at, 0))
		object.Move(fyne.NewPos(corner.Width, corner.Height))
		object.Resize(l.transpose(fyne.NewSize(length, size.Height)))
		at += length + l.gap
	}
}

func grows(object fyne.CanvasObject) bool {
	box, ok := object.(*fyne.Container)
	if ok {
		_, ok = box.Layout.(growLayout)
	}
	return ok && box.Visible()
}
