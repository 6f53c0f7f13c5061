package termgrid

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"flightdeck/internal/terminal"
	"flightdeck/ui"
)

// The scroll bar, in Fyne's units.
const (
	barThickness = 6
	barReach     = 12
	leastThumb   = 24
)

// strip is the picture of one row in view. It is painted again only when what it shows differs.
type strip struct {
	*canvas.Raster
	picture rowPicture
}

type renderer struct {
	grid    *Grid
	strips  []*strip
	thumb   *canvas.Rectangle
	objects []fyne.CanvasObject
}

// CreateRenderer implements fyne.Widget.
func (g *Grid) CreateRenderer() fyne.WidgetRenderer {
	r := &renderer{grid: g, thumb: &canvas.Rectangle{}}
	r.Refresh() // Fyne makes a new renderer for a widget that was long hidden, and does not lay it out
	return r
}

func (*renderer) Destroy()                       {}
func (*renderer) MinSize() fyne.Size             { return fyne.NewSquareSize(ui.RowHeight) }
func (r *renderer) Objects() []fyne.CanvasObject { return r.objects }
func (r *renderer) Layout(fyne.Size)             { r.Refresh() }

func (r *renderer) Refresh() {
	g, before := r.grid, len(r.objects)
	g.measure()
	rows := min(g.Rows(), int(g.Size().Height*g.scale)/g.letters.Line)
	for len(r.strips) < rows {
		s := &strip{}
		s.Raster = canvas.NewRaster(func(int, int) image.Image { return s.picture.paint() })
		s.ScaleMode = canvas.ImageScalePixels
		r.strips = append(r.strips, s)
	}
	r.objects = r.objects[:0]
	for y := range rows {
		number := g.Top() + y
		if picture := g.pictureOf(number); picture.width > 0 {
			s := r.strips[number%len(r.strips)] // a row keeps its picture while it scrolls
			s.show(picture, float32(y*g.letters.Line)/g.scale, g.scale)
			r.objects = append(r.objects, s.Raster)
		}
	}
	r.drawThumb()
	if len(r.objects) != before {
		canvas.Refresh(r.thumb) // asks for a frame
	}
}

func (s *strip) show(picture rowPicture, y, scale float32) {
	if corner := fyne.NewPos(0, y); corner != s.Position() {
		s.Move(corner)
	}
	if old := s.picture; old.setting != picture.setting || !old.row.Equal(picture.row) || !slices.Equal(old.marks, picture.marks) {
		s.picture = picture
		s.Resize(fyne.NewSize(float32(picture.width)/scale, float32(picture.letters.Line)/scale))
		s.Refresh()
	}
}

func (r *renderer) drawThumb() {
	g, track := r.grid, r.grid.Size().Height
	var corner fyne.Position
	var size fyne.Size
	if above := g.frame.Top() - g.frame.First; above > 0 {
		length := min(max(track*float32(g.Rows())/float32(above+g.Rows()), leastThumb), track)
		corner = fyne.NewPos(g.Size().Width-barThickness-2, (track-length)*float32(g.Top()-g.frame.First)/float32(above))
		size = fyne.NewSize(barThickness, length)
	}
	r.objects = append(r.objects, r.thumb)
	if ink := ui.Tint(ui.Muted, 0.22); r.thumb.FillColor != ink || r.thumb.Position() != corner || r.thumb.Size() != size {
		r.thumb.FillColor = ink
		ui.Place(r.thumb, corner.X, corner.Y, size.Width, size.Height)
		r.thumb.Refresh()
	}
}

func (g *Grid) pictureOf(number int) rowPicture {
	p := rowPicture{row: g.frame.Row(number), setting: setting{letters: g.letters, light: ui.Light()}}
	columns := p.row.Width()
	add := func(kind markKind, r terminal.Range) {
		if r.Empty() || number < r.From.Row || number > r.To.Row {
			return
		}
		m := mark{kind: kind, to: g.frame.Columns}
		if number == r.From.Row {
			m.from = r.From.Column
		}
		if number == r.To.Row {
			m.to = r.To.Column
		}
		p.marks, columns = append(p.marks, m), max(columns, m.to)
	}
	first, _ := slices.BinarySearchFunc(g.matches, number, func(r terminal.Range, row int) int { return r.To.Row - row })
	for i := first; i < len(g.matches) && g.matches[i].From.Row <= number; i++ {
		add(markMatch, g.matches[i])
	}
	add(markSelection, g.view.selection)
	add(markLink, g.link)
	if at := g.frame.Cursor; !g.frame.CursorHidden {
		kind := markOutline
		if g.focused {
			kind = cursorMarks[g.frame.CursorShape]
		}
		add(kind, terminal.Range{From: at, To: terminal.Place{Row: at.Row, Column: at.Column + 1}})
	}
	p.width = min(columns*g.letters.Cell, int(g.Size().Width*g.scale))
	return p
}
