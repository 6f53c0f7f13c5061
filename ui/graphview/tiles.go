package graphview

import (
	"context"
	"image"
	"maps"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"flightdeck/internal/graph/draw"
	"flightdeck/ui"
)

const (
	tilePixels = 256
	// quickDrawing is the most wires and shapes that are painted in well under a frame.
	quickDrawing = 400
	// tilesAhead are painted round the view before panning gets there; those beyond tilesKept are dropped.
	tilesAhead, tilesKept = 1, 3
)

// tiles shows a drawing as a grid of images. Panning only moves them, so it
// costs the same whatever they hold; thousands of canvas objects would not.
type tiles struct {
	view  *View
	sheet *fyne.Container
	back  *canvas.Line // never drawn
	// shown is what the images were painted from. It lags while a large drawing is painted in the background.
	shown    edition
	images   map[image.Point]*canvas.Image // nil for a tile with nothing on it
	spare    []*canvas.Image
	request  ui.Request
	painting edition // the zero edition when nothing is under way
}

// edition is all that decides a tile's pixels.
type edition struct {
	drawing *draw.Drawing
	scale   float64 // pixels to a unit of the drawing
	light   bool
}

func (t *tiles) density() float64 {
	// Fyne's own scale leaves out the doubling of a Retina screen.
	const probe = 1000
	pixels, _ := t.view.deck.Window.Canvas().PixelCoordinateForPosition(fyne.NewPos(probe, 0))
	return max(float64(pixels), 1) / probe
}

// grid gives the tiles that are in view at a scale.
func (t *tiles) grid(scale float64) image.Rectangle {
	shown := t.view.visible()
	low, high := shown.Min.Scale(scale/tilePixels), shown.Max.Scale(scale/tilePixels)
	return image.Rect(int(math.Floor(low.X)), int(math.Floor(low.Y)), int(math.Ceil(high.X)), int(math.Ceil(high.Y)))
}

// place paints the tiles that are missing, and puts all where they belong.
func (t *tiles) place() {
	wanted := edition{t.view.drawing, t.view.zoom * t.density(), ui.Light()}
	grid := t.grid(wanted.scale)
	if len(wanted.drawing.Wires)+len(wanted.drawing.Shapes) <= quickDrawing {
		t.request.Cancel()
		t.take(wanted, paint(context.Background(), wanted, t.missing(wanted, grid)))
	} else if t.painting != wanted {
		t.paintAhead(wanted, grid)
	}
	t.arrange()
}

func (t *tiles) paintAhead(wanted edition, grid image.Rectangle) {
	missing := t.missing(wanted, grid)
	if len(missing) == 0 {
		missing = t.missing(wanted, grid.Inset(-tilesAhead))
	}
	t.request.Cancel()
	if t.painting = (edition{}); len(missing) == 0 {
		return
	}
	t.painting = wanted
	ui.Load(t.view.deck, &t.request, func(ctx context.Context) (map[image.Point]*image.RGBA, error) {
		return paint(ctx, wanted, missing), nil
	}, func(painted map[image.Point]*image.RGBA, _ error) {
		t.take(wanted, painted)
		t.place()
	})
}

func (t *tiles) missing(wanted edition, grid image.Rectangle) (missing []image.Point) {
	for y := grid.Min.Y; y < grid.Max.Y; y++ {
		for x := grid.Min.X; x < grid.Max.X; x++ {
			if _, painted := t.images[image.Pt(x, y)]; !painted || wanted != t.shown {
				missing = append(missing, image.Pt(x, y))
			}
		}
	}
	return missing
}

func paint(ctx context.Context, e edition, cells []image.Point) map[image.Point]*image.RGBA {
	painter, painted := draw.Painter{Font: Font(), Light: e.light}, map[image.Point]*image.RGBA{}
	for _, cell := range cells {
		if corner := cell.Mul(tilePixels); ctx.Err() == nil {
			painted[cell] = painter.Paint(e.drawing, e.scale, image.Rectangle{corner, corner.Add(image.Pt(tilePixels, tilePixels))})
		}
	}
	return painted
}

// take adopts painted tiles. It reuses canvas images, since Fyne keeps the texture of a dropped one for a minute.
func (t *tiles) take(e edition, painted map[image.Point]*image.RGBA) {
	kept := t.grid(e.scale).Inset(-tilesKept)
	if t.images == nil {
		t.images = map[image.Point]*canvas.Image{}
	}
	maps.DeleteFunc(t.images, func(cell image.Point, picture *canvas.Image) bool {
		outdated := e != t.shown || !cell.In(kept)
		if outdated && picture != nil {
			t.spare = append(t.spare, picture)
		}
		return outdated
	})
	t.shown, t.painting = e, edition{}
	for cell, pixels := range painted {
		if t.images[cell] = nil; pixels == nil {
			continue
		}
		picture := &canvas.Image{ScaleMode: canvas.ImageScalePixels}
		if last := len(t.spare) - 1; last >= 0 {
			picture, t.spare = t.spare[last], t.spare[:last]
		}
		picture.Image, t.images[cell] = pixels, picture
		picture.Refresh()
	}
}

// arrange puts the tiles on whole pixels. Those of an earlier zoom are stretched until the new ones come.
func (t *tiles) arrange() {
	density, grid := t.density(), t.grid(t.shown.scale)
	scale := t.view.zoom * density
	side := tilePixels * scale / t.shown.scale
	left, top := math.Round(t.view.corner.X*scale), math.Round(t.view.corner.Y*scale)
	t.sheet.Objects = append(t.sheet.Objects[:0], t.back)
	for cell, picture := range t.images {
		if picture != nil && cell.In(grid) {
			x, y := (float64(cell.X)*side-left)/density, (float64(cell.Y)*side-top)/density
			ui.Place(picture, float32(x), float32(y), float32(side/density), float32(side/density))
			t.sheet.Objects = append(t.sheet.Objects, picture)
		}
	}
	canvas.Refresh(t.back) // asks for a frame; refreshing the sheet would load every texture again
}
