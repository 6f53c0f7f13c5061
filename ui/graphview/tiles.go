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
	tilesAhead, tilesKept = 1, 2
)

// tiles shows a drawing as a grid of images. Panning only moves them, so it
// costs the same whatever they hold; thousands of canvas objects would not.
type tiles struct {
	view  *View
	sheet *fyne.Container
	back  *canvas.Line // never drawn
	// shown is what the images were painted from. It lags while a large drawing is painted in the background.
	shown    edition
	images   map[image.Point]tile
	spare    []*canvas.Image
	request  ui.Request
	painting edition // the zero edition when nothing is under way
}

// tile is the part of a cell of the grid that is not bare canvas. Software OpenGL pays for each pixel of an image.
type tile struct {
	pixels  *image.RGBA // nil if the cell is all bare
	corner  image.Point // within the cell
	picture *canvas.Image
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
	t.painting = (edition{})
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

func paint(ctx context.Context, e edition, cells []image.Point) map[image.Point]tile {
	painter, painted := draw.Painter{Font: Font(), Light: e.light}, map[image.Point]tile{}
	for _, cell := range cells {
		if corner := cell.Mul(tilePixels); ctx.Err() == nil {
			pixels, within := painter.Trim(painter.Paint(e.drawing, e.scale, image.Rect(0, 0, tilePixels, tilePixels).Add(corner)))
			painted[cell] = tile{pixels: pixels, corner: within}
		}
	}
	return painted
}

// take adopts painted tiles. It reuses canvas images, since Fyne keeps the texture of a dropped one for a minute.
func (t *tiles) take(e edition, painted map[image.Point]tile) {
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
	t.shown, t.painting = e, edition{}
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
