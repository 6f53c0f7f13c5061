package imageview

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"flightdeck/ui"
)

// picture shows an image in the middle of its room, as large as fits but never enlarged.
// It takes the keyboard only so that typing does not go to a view that the person has left.
type picture struct {
	widget.BaseWidget
	image *canvas.Image
}

func newPicture() *picture {
	p := &picture{image: &canvas.Image{}}
	p.ExtendBaseWidget(p)
	return p
}

// show replaces the image. With nil, it shows nothing.
func (p *picture) show(decoded image.Image) {
	p.image.Image = decoded
	p.Refresh()
}

func (p *picture) CreateRenderer() fyne.WidgetRenderer {
	return ui.NewRenderer(func() fyne.Size { return fyne.Size{} }, func(room fyne.Size) {
		var size fyne.Size
		if p.image.Image != nil {
			size = ui.ShrinkToFit(p.image.Image.Bounds().Size(), room)
		}
		ui.Place(p.image, (room.Width-size.Width)/2, (room.Height-size.Height)/2, size.Width, size.Height)
		p.image.Refresh()
	}, p, p.image)
}

func (p *picture) FocusGained()            {}
func (p *picture) FocusLost()              {}
func (p *picture) TypedRune(rune)          {}
func (p *picture) TypedKey(*fyne.KeyEvent) {}
