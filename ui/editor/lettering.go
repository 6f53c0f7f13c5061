package editor

import (
	"image"
	"image/color"
	"math"
)

// gridSpacing sets rows so close that the characters for frames and blocks join.
const gridSpacing = 1.2

// Lettering draws the editor's characters on a grid of cells, for a widget such as a terminal.
type Lettering struct {
	// Size is that of the font, and Cell and Line are those of a cell, all in pixels.
	Size       float32
	Cell, Line int
	face       *face
}

// NewLettering makes a Lettering with a cache of its own.
func NewLettering(size float32) *Lettering {
	f := *faceOf(size)
	bounds := shape("M", monoFont(), size).LineBounds
	f.line, f.glyphs = int(math.Round(float64(size*gridSpacing))), map[string]*glyph{}
	f.baseline = (f.line + (bounds.Ascent + bounds.Descent).Round()) / 2
	return &Lettering{Size: size, Cell: f.cell, Line: f.line, face: &f}
}

// Hairline is the thinnest line that suits the letters.
func (l *Lettering) Hairline() int { return l.face.hairline() }

// Fill blends a colour over a part of a row's picture.
func (l *Lettering) Fill(row *image.RGBA, area image.Rectangle, ink color.NRGBA) {
	sheet{RGBA: row, face: l.face}.fill(area.Min.X, area.Min.Y, area.Max.X, area.Max.Y, ink)
}

// Write draws one character, which is some cells wide, at a distance from the left of a row's picture.
func (l *Lettering) Write(row *image.RGBA, character string, cells, left int, ink color.NRGBA) {
	sheet{RGBA: row, face: l.face}.stamp(l.face.glyph(character, cells), left, ink)
}

// Slant is Write in italics.
func (l *Lettering) Slant(row *image.RGBA, character string, cells, left int, ink color.NRGBA) {
	const rise = 5 // pixels up for each one to the right
	for top := 0; top < l.Line; top += rise {
		band := row.SubImage(image.Rect(0, top, row.Rect.Max.X, top+rise)).(*image.RGBA)
		upright := l.face.glyph(character, cells)
		part := &glyph{upright.SubImage(image.Rect(0, top, upright.Rect.Max.X, top+rise)).(*image.RGBA), upright.coloured}
		band.Rect, part.Rect = band.Rect.Sub(band.Rect.Min), part.Rect.Sub(part.Rect.Min)
		sheet{RGBA: band, face: l.face}.stamp(part, left+(l.face.baseline-top)/rise-1, ink)
	}
}
