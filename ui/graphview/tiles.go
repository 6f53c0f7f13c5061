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
	// quickDrawing is the most lines and shapes that can be painted in well under a frame.
	quickDrawing = 400
	// tilesAhead is how many tiles around the view are painted in advance. Tiles further away than tilesKept are
	// dropped.
	tilesAhead, tilesKept = 1, 2
)

// tiles shows a drawing as a grid of images. Panning only moves the images, so its cost does not depend on the drawing,
// as it would with a canvas object for each shape.
type tiles struct {
	view  *View
	sheet *fyne.Container
	back  *canvas.Line // never drawn
	// shown is what the images were painted from. It lags while a large drawing is painted in the background.
	shown    paintKey
	images   map[image.Point]tile
	spare    []*canvas.Image
	request  ui.Request
	painting paintKey // the zero value while nothing is being painted
}

// tile is the part of one cell of the grid that has anything drawn on it. It is cropped because software OpenGL is
// slower for each pixel of an image.
type tile struct {
	pixels  *image.RGBA // nil if nothing is drawn in the cell
	corner  image.Point // within the cell
	picture *canvas.Image
}

// paintKey holds everything that decides a tile's pixels.
type paintKey struct {
	drawing *draw.Drawing
	scale   float64 // pixels to a unit of the drawing
	light   bool
}

func (t *tiles) density() float64 {
	// Fyne's own scale leaves out the doubling of a Retina screen.
	const probe = 1000
	pixels, _ := t.view.surface.Canvas().PixelCoordinateForPosition(fyne.NewPos(probe, 0))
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
	wanted := paintKey{t.view.drawing, t.view.zoom * t.density(), ui.Light()}
	grid := t.grid(wanted.scale)
	if len(wanted.drawing.Wires)+len(wanted.drawing.Shapes) <= quickDrawing {
		t.request.Cancel()
		t.take(wanted, paint(context.Background(), wanted, t.missing(wanted, grid)))
	} else if t.painting != wanted {
		t.paintAhead(wanted, grid)
	}
	t.arrange()
}

func (t *tiles) paintAhead(wanted paintKey, grid image.Rectangle) {
	missing := t.missing(wanted, grid)
	if len(missing) == 0 {
		missing = t.missing(wanted, grid.Inset(-tilesAhead))
	}
	t.request.Cancel()
	t.painting = (paintKey{})
	if len(missing) == 0 {
		return
	}
	t.painting = wanted
	ui.Load(t.view.surface, &t.request, func(ctx context.Context) (map[image.Point]tile, error) {
		return paint(ctx, wanted, missing), nil
	}, func(painted map[image.Point]tile, _ error) {
		t.take(wanted, painted)
		t.place()
	})
}

func (t *tiles) missing(wanted paintKey, grid image.Rectangle) (missing []image.Point) {
	for y := grid.Min.Y; y < grid.Max.Y; y++ {
		for x := grid.Min.X; x < grid.Max.X; x++ {
			if _, painted := t.images[image.Pt(x, y)]; !painted || wanted != t.shown {
				missing = append(missing, image.Pt(x, y))
			}
		}
	}
	return missing
}

func paint(ctx context.Context, e paintKey, cells []image.Point) map[image.Point]tile {
	painter, painted := draw.Painter{Font: Font(), Light: e.light}, map[image.Point]tile{}
	for _, cell := range cells {
		if corner := cell.Mul(tilePixels); ctx.Err() == nil {
			pixels, within := painter.Trim(painter.Paint(e.drawing, e.scale,
				image.Rect(0, 0, tilePixels, tilePixels).Add(corner)))
			painted[cell] = tile{pixels: pixels, corner: within}
		}
	}
	return painted
}

// take stores tiles that have been painted. It reuses canvas images, because Fyne keeps the texture of a dropped image
// for a minute.
func (t *tiles) take(e paintKey, painted map[image.Point]tile) {
	kept := t.grid(e.scale).Inset(-tilesKept)
	if t.images == nil {
		t.images = map[image.Point]tile{}
	}
	maps.DeleteFunc(t.images, func(cell image.Point, old tile) bool {
		outdated := e != t.shown || !cell.In(kept)
		if outdated && old.picture != nil {
			old.picture.Image, t.spare = nil, append(t.spare, old.picture)
		}
		return outdated
	})
	t.shown, t.painting = e, paintKey{}
	for cell, fresh := range painted {
		if fresh.pixels != nil {
			fresh.picture = &canvas.Image{ScaleMode: canvas.ImageScalePixels}
			if last := len(t.spare) - 1; last >= 0 {
				fresh.picture, t.spare = t.spare[last], t.spare[:last]
			}
			fresh.picture.Image = fresh.pixels
			fresh.picture.Refresh()
		}
		t.images[cell] = fresh
	}
}

// arrange puts the tiles on whole pixels. Those of an earlier zoom are stretched until the new ones come.
func (t *tiles) arrange() {
	density, grid := t.density(), t.grid(t.shown.scale)
	scale := t.view.zoom * density
	stretch := scale / t.shown.scale
	left, top := math.Round(t.view.corner.X*scale), math.Round(t.view.corner.Y*scale)
	t.sheet.Objects = append(t.sheet.Objects[:0], t.back)
	units := func(pixels int, from float64) float32 { return float32((float64(pixels)*stretch - from) / density) }
	for cell, shown := range t.images {
		if shown.picture != nil && cell.In(grid) {
			corner, size := cell.Mul(tilePixels).Add(shown.corner), shown.pixels.Rect.Size()
			ui.Place(shown.picture, units(corner.X, left), units(corner.Y, top), units(size.X, 0), units(size.Y, 0))
			t.sheet.Objects = append(t.sheet.Objects, shown.picture)
		}
	}
	canvas.Refresh(t.back) // asks for a frame; refreshing the sheet would load every texture again
}
