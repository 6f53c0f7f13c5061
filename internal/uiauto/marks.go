package uiauto

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

// A tag holds a number in a font of 8 by 16 pixels. Tags are drawn after the picture is scaled, so that they stay
// legible.
const digitWidth, tagHeight, tagBaseline, tagPadding = 8, 13, 12, 1

var markInk = image.NewUniform(color.RGBA{0xe0, 0x10, 0x10, 0xff})

// drawMarks outlines each box, and numbers them from 1.
func drawMarks(picture *image.RGBA, boxes []image.Rectangle) {
	fill := func(r image.Rectangle) { draw.Draw(picture, r, markInk, image.Point{}, draw.Src) }
	for _, b := range boxes {
		fill(image.Rect(b.Min.X, b.Min.Y, b.Max.X, b.Min.Y+1))
		fill(image.Rect(b.Min.X, b.Max.Y-1, b.Max.X, b.Max.Y))
		fill(image.Rect(b.Min.X, b.Min.Y, b.Min.X+1, b.Max.Y))
		fill(image.Rect(b.Max.X-1, b.Min.Y, b.Max.X, b.Max.Y))
	}
	var tags []image.Rectangle
	for i, box := range boxes {
		number := strconv.Itoa(i + 1)
		tag := placeTag(image.Pt(len(number)*digitWidth+2*tagPadding, tagHeight), box, picture.Rect, boxes, tags)
		tags = append(tags, tag)
		fill(tag)
		pen := font.Drawer{Dst: picture, Src: image.White, Face: inconsolata.Bold8x16,
			Dot: fixed.P(tag.Min.X+tagPadding, tag.Min.Y+tagBaseline-1)}
		pen.DrawString(number)
	}
}

// placeTag finds a corner of the box that no other tag has taken. It tries the right-hand corners first, because text
// starts on the left. If the tag would hide most of the box, it goes outside the box where there is room.
func placeTag(size image.Point, box, picture image.Rectangle, boxes, taken []image.Rectangle) (tag image.Rectangle) {
	right, bottom := box.Max.X-size.X, box.Max.Y-size.Y
	places := []image.Point{{right, box.Min.Y}, box.Min, {right, bottom}, {box.Min.X, bottom},
		{right - size.X - 1, box.Min.Y}}
	if box.Dx() < 3*size.X && box.Dy() < 5*size.Y/2 && !slices.ContainsFunc(boxes,
		image.Rect(box.Max.X+1, box.Min.Y+1, box.Max.X+size.X, box.Min.Y+size.Y).Overlaps) {
		places = slices.Insert(places, 0, image.Pt(box.Max.X, box.Min.Y))
	}
	for _, at := range places {
		at = image.Pt(max(0, min(at.X, picture.Max.X-size.X)), max(0, min(at.Y, picture.Max.Y-size.Y)))
		tag = (image.Rectangle{at, at.Add(size)})
		if !slices.ContainsFunc(taken, tag.Overlaps) {
			break
		}
	}
	return tag
}
