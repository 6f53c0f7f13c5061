package draw_test

import (
	"bytes"
	"image"
	imagedraw "image/draw"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/testkit/graphtest"
)

func TestTrimmedTilesAddUpToTheWholePicture(t *testing.T) {
	const side = 100
	painter := draw.Painter{Font: draw.PlainFont()}
	options := layout.Options{Levels: graph.Levels(), Open: map[string]bool{"p0": true, "p0n0": true}}
	for _, d := range []*draw.Drawing{
		layout.Flow(graphtest.Flow(3, true), painter.Font, layout.Marks{}),
		layout.Solution(graph.NewSolution(graphtest.Solution(3, 2, 20)), painter.Font, options).Drawing,
	} {
		area := image.Rect(-3*side, -side, 3*side, 5*side)
		whole := painter.Paint(d, 0.8, area)
		pieced := image.NewRGBA(whole.Rect)
		imagedraw.Draw(pieced, pieced.Rect, image.NewUniform(whole.At(0, 0)), image.Point{}, imagedraw.Src)
		for y := 0; y < area.Dy(); y += side {
			for x := 0; x < area.Dx(); x += side {
				cell := image.Rect(x, y, x+side, y+side)
				if tile, corner := painter.Trim(painter.Paint(d, 0.8, cell.Add(area.Min))); tile != nil {
					imagedraw.Draw(pieced, tile.Rect.Add(cell.Min).Add(corner), tile, image.Point{}, imagedraw.Src)
				}
			}
		}
		if !bytes.Equal(pieced.Pix, whole.Pix) {
			t.Error("the tiles leave seams")
		}
	}
}
