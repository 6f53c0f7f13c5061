// Package palette holds the cockpit's colours, for the theme and for maps that
// are exported without a window.
package palette

import "image/color"

// colors holds each colour as {dark, light}. Package ui says what each is for.
var colors = map[string][2]uint32{
	"canvas": {0x0e1116, 0xffffff}, "panel": {0x151a21, 0xf3f5f8}, "raised": {0x1d242e, 0xe6eaf0},
	"border": {0x28303b, 0xd0d7e0},
	"ink":    {0xd5dbe3, 0x1d242e}, "muted": {0x8590a0, 0x596575}, "faint": {0x566070, 0x8d98a7},
	"cyan": {0x4cc9f0, 0x0676a3}, "magenta": {0xe070f0, 0xa521b8}, "green": {0x4ade80, 0x15803d},
	"amber": {0xfbbf24, 0xa15c07}, "red": {0xf87171, 0xc62828},
	"keyword": {0x82aaff, 0x1f4fc4}, "type": {0x6fdcb8, 0x0d7a63}, "method": {0xe9d58c, 0x7a5b0d},
	"string": {0xe3a37c, 0xa8431a}, "number": {0xb9d99b, 0x3c7a1b}, "comment": {0x8e9bad, 0x5b6776},
}

// Color returns a colour of the dark or the light theme, and reports whether there is a colour with that name.
func Color(name string, light bool) (color.NRGBA, bool) {
	pair, ok := colors[name]
	rgb := pair[0]
	if light {
		rgb = pair[1]
	}
	return color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}, ok
}
