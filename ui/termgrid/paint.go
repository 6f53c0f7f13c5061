package termgrid

import (
	"image"
	"image/color"

	"github.com/charmbracelet/x/ansi"

	"flightdeck/internal/terminal"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// Paper is the tone behind a terminal.
const Paper = ui.Panel

// basicColors are the first sixteen of the palette, in the dark theme and the light one. They are the theme's signal
// colours where it has them.
var basicColors = [16][2]uint32{
	{0x28303b, 0x1d242e}, {0xf87171, 0xc62828}, {0x4ade80, 0x15803d}, {0xfbbf24, 0xa15c07},
	{0x6296f5, 0x1f4fc4}, {0xe070f0, 0xa521b8}, {0x4cc9f0, 0x0676a3}, {0xd5dbe3, 0xc3cad4},
	{0x788495, 0x596575}, {0xff9c9c, 0xdd3b3b}, {0x86efac, 0x1a9447}, {0xfde068, 0xb26e0c},
	{0x9bbcff, 0x3567dd}, {0xf0a5fa, 0xbb3ccf}, {0x8fe0fa, 0x0b8cbf}, {0xffffff, 0xffffff},
}

// markKind is something that is drawn over cells.
type markKind int

const (
	markMatch markKind = iota
	markSelection
	markLink
	markBlock
	markUnderscore
	markBar
	markOutline
)

var cursorMarks = map[terminal.CursorShape]markKind{
	terminal.Block: markBlock, terminal.Underscore: markUnderscore, terminal.Bar: markBar,
}

type mark struct {
	kind     markKind
	from, to int // columns
}

type setting struct {
	letters *editor.Lettering
	light   bool
	width   int // pixels
}

// rowPicture is all that decides how a row looks.
type rowPicture struct {
	setting
	row   terminal.Row
	marks []mark
}

// scratch holds the pixels of the row being painted. Fyne copies them to a texture at once.
var scratch []uint8

func (p rowPicture) paint() *image.RGBA {
	const channels = 4
	l := p.letters
	scratch = append(scratch[:0], make([]uint8, p.width*l.Line*channels)...)
	picture := &image.RGBA{Pix: scratch, Stride: p.width * channels, Rect: image.Rect(0, 0, p.width, l.Line)}
	plainInk, plainPaper := ui.Color(ui.Ink), ui.Color(Paper)
	for cell := range p.row.Cells() {
		if _, paper := p.colors(cell.Style, plainInk, plainPaper); paper != plainPaper {
			l.Fill(picture, p.area(cell.Column, cell.Column+cell.Width), paper)
		}
	}
	block := -1
	for _, m := range p.marks {
		p.paintMark(picture, m)
		if m.kind == markBlock {
			block = m.from
		}
	}
	for cell := range p.row.Cells() {
		ink, _ := p.colors(cell.Style, plainInk, plainPaper)
		if cell.Column == block {
			l.Fill(picture, p.area(block, block+cell.Width), ui.Color(ui.Cyan))
			ink = plainPaper
		}
		if cell.Style.Marks&terminal.Concealed == 0 {
			p.paintCell(picture, cell, ink)
		}
	}
	return picture
}

func (p rowPicture) area(from, to int) image.Rectangle {
	return image.Rect(from*p.letters.Cell, 0, to*p.letters.Cell, p.letters.Line)
}

func (p rowPicture) paintMark(picture *image.RGBA, m mark) {
	l, area, cyan := p.letters, p.area(m.from, m.to), ui.Color(ui.Cyan)
	switch m.kind {
	case markMatch:
		l.Fill(picture, area, ui.Tint(ui.Amber, 0.25))
	case markSelection:
		l.Fill(picture, area, ui.Tint(ui.Cyan, 0.35))
	case markLink:
		area.Min.Y = area.Max.Y - l.Hairline()
		l.Fill(picture, area, cyan)
	case markBlock:
		l.Fill(picture, area, cyan)
	case markUnderscore:
		area.Min.Y = area.Max.Y - 2*l.Hairline()
		l.Fill(picture, area, cyan)
	case markBar:
		area.Max.X = area.Min.X + 2*l.Hairline()
		l.Fill(picture, area, cyan)
	case markOutline:
		l.Fill(picture, area, ui.Color(ui.Faint))
		l.Fill(picture, area.Inset(l.Hairline()), ui.Color(Paper))
	}
}

func (p rowPicture) paintCell(picture *image.RGBA, cell terminal.Cell, ink color.NRGBA) {
	l, area, marks := p.letters, p.area(cell.Column, cell.Column+cell.Width), cell.Style.Marks
	write := l.Write
	if marks&terminal.Italic != 0 {
		write = l.Slant
	}
	if cell.Text != " " && !paintBlock(l, picture, cell.Text, area, ink) {
		write(picture, cell.Text, cell.Width, area.Min.X, ink)
		if marks&terminal.Bold != 0 && cell.Width == 1 { // the font has one weight
			write(picture, cell.Text, cell.Width, area.Min.X+l.Hairline(), color.NRGBA{ink.R, ink.G, ink.B, ink.A / 2})
		}
		if cell.Text >= "─" && cell.Text <= "╰" {
			closeSeams(picture, area, l.Hairline())
		}
	}
	rule := func(y int) { l.Fill(picture, image.Rect(area.Min.X, y, area.Max.X, y+l.Hairline()), ink) }
	if marks&terminal.Underline != 0 {
		rule(l.Line - 2*l.Hairline())
	}
	if marks&terminal.Struck != 0 {
		rule(l.Line / 2)
	}
}

// closeSeams draws the lines of a frame on to the top and the bottom of their cell, where the font ends a little short.
func closeSeams(picture *image.RGBA, area image.Rectangle, depth int) {
	pixels := func(y int) []uint8 {
		return picture.SubImage(image.Rect(area.Min.X, y, area.Max.X, y+1)).(*image.RGBA).Pix
	}
	length := 4 * area.Intersect(picture.Rect).Dx()
	for y := range depth {
		copy(pixels(y)[:length], pixels(depth))
		copy(pixels(area.Max.Y - 1 - y)[:length], pixels(area.Max.Y-1-depth))
	}
}

// paintBlock draws the characters that fill a part of their cell, which a font would leave seams between.
func paintBlock(l *editor.Lettering, picture *image.RGBA, character string, area image.Rectangle, ink color.NRGBA) bool {
	const eighths = 8
	switch r := int([]rune(character)[0]); {
	case r == '▀':
		area.Max.Y = l.Line / 2
	case r >= '▁' && r <= '█':
		area.Min.Y = l.Line * ('█' - r) / eighths
	case r >= '▉' && r <= '▏':
		area.Max.X -= l.Cell * (r - '█') / eighths
	case r == '▐':
		area.Min.X += l.Cell / 2
	default:
		return false
	}
	l.Fill(picture, area, ink)
	return true
}

// colors gives a style's ink and paper. Ink that could not be read on its paper, such as the white that a program has
// chosen for a dark theme, is moved towards black or white.
func (p rowPicture) colors(style terminal.Style, plainInk, plainPaper color.NRGBA) (ink, paper color.NRGBA) {
	const leastContrast, middle = 70, 128
	ink, paper = p.color(style.Ink, plainInk), p.color(style.Paper, plainPaper)
	if style.Marks&terminal.Reverse != 0 {
		ink, paper = paper, ink
	}
	_, inPalette := style.Ink.Index()
	if gap := brightness(ink) - brightness(paper); (inPalette || style.Ink == 0) && max(gap, -gap) < leastContrast {
		towards := uint8(255)
		if brightness(paper) >= middle {
			towards = 0
		}
		mix := func(part uint8) uint8 { return part/3 + towards/3*2 }
		ink = color.NRGBA{mix(ink.R), mix(ink.G), mix(ink.B), 255}
	}
	if style.Marks&terminal.Faint != 0 {
		ink.A = 160
	}
	return ink, paper
}

func brightness(c color.NRGBA) int { return (3*int(c.R) + 6*int(c.G) + int(c.B)) / 10 }

func (p rowPicture) color(c terminal.Color, plain color.NRGBA) color.NRGBA {
	switch index, inPalette := c.Index(); {
	case c == 0:
		return plain
	case inPalette && int(index) >= len(basicColors):
		return color.NRGBAModel.Convert(ansi.IndexedColor(index)).(color.NRGBA)
	case inPalette && p.light:
		c = terminal.Color(basicColors[index][1])
	case inPalette:
		c = terminal.Color(basicColors[index][0])
	}
	red, green, blue := c.RGB()
	return color.NRGBA{red, green, blue, 255}
}
