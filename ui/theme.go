package ui

import (
	"bytes"
	"encoding/binary"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"flightdeck/assets/fonts"
	"flightdeck/internal/graph/palette"
)

// Tone names a colour of the theme. Ask Color for its value at each refresh,
// since the theme can change.
type Tone = fyne.ThemeColorName

// The colours of backgrounds and text. When all is well, the windows show no others.
const (
	Canvas Tone = "canvas" // behind code and maps
	Panel  Tone = "panel"  // bars, side panels, map nodes
	raised Tone = "raised" // pop-ups and hovered rows
	Border Tone = "border"
	Ink    Tone = "ink"
	Muted  Tone = "muted" // secondary text
	Faint  Tone = "faint" // line numbers, and what is switched off
)

// The signal colours. Each has one meaning, which a word or a shape always shows as well.
const (
	Cyan    Tone = "cyan"    // selection
	Magenta Tone = "magenta" // the execution point
	Green   Tone = "green"   // running
	Amber   Tone = "amber"   // caution
	Red     Tone = "red"     // failure
)

// The colours of code.
const (
	CodeKeyword Tone = "keyword"
	CodeType    Tone = "type"
	CodeMethod  Tone = "method"
	CodeString  Tone = "string"
	CodeNumber  Tone = "number"
	CodeComment Tone = "comment"
)

// Sizes, in Fyne's units.
const (
	TextSize  float32 = 13
	SmallSize float32 = 12 // captions and the alert line
	headSize  float32 = 11 // headings in capitals
	BarHeight float32 = 44 // a window's top bar
	TabHeight float32 = 32 // a strip of tabs
	RowHeight float32 = 24
	// LogRowHeight is for dense lists of output in the code font.
	LogRowHeight float32 = 18
	DetailsWidth float32 = 300 // the panel beside a map
	SearchWidth  float32 = 250 // a search box in a bar
	Gap          float32 = 12
)

// stock maps the colours of Fyne's own widgets to our tones, each at an opacity.
var stock = map[fyne.ThemeColorName]struct {
	tone    Tone
	opacity float32
}{
	theme.ColorNameBackground: {Canvas, 1}, theme.ColorNameForeground: {Ink, 1},
	theme.ColorNameButton: {raised, 1}, theme.ColorNameDisabledButton: {Panel, 1}, theme.ColorNameDisabled: {Faint, 1},
	theme.ColorNameInputBackground: {Canvas, 1}, theme.ColorNameInputBorder: {Border, 1},
	theme.ColorNamePlaceHolder:    {Muted, 1},
	theme.ColorNameMenuBackground: {raised, 1}, theme.ColorNameOverlayBackground: {raised, 1},
	theme.ColorNameHeaderBackground: {Panel, 1},
	theme.ColorNamePrimary:          {Cyan, 1}, theme.ColorNameHyperlink: {Cyan, 1},
	theme.ColorNameForegroundOnPrimary: {Canvas, 1},
	theme.ColorNameSelection:           {Cyan, 0.2}, theme.ColorNameFocus: {Cyan, 0.14},
	theme.ColorNameHover: {Ink, 0.06}, theme.ColorNamePressed: {Ink, 0.14},
	theme.ColorNameScrollBar: {Muted, 0.5}, theme.ColorNameScrollBarBackground: {Muted, 0},
	theme.ColorNameSeparator: {Border, 1},
	theme.ColorNameError:     {Red, 1}, theme.ColorNameWarning: {Amber, 1}, theme.ColorNameSuccess: {Green, 1},
}

var sizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText: TextSize, theme.SizeNameCaptionText: headSize, theme.SizeNameSubHeadingText: 15,
	theme.SizeNameHeadingText: 20,
	theme.SizeNamePadding:     2, theme.SizeNameInnerPadding: 6, theme.SizeNameInlineIcon: 16,
	theme.SizeNameScrollBar: 10, theme.SizeNameScrollBarSmall: 4, theme.SizeNameInputRadius: 4,
	theme.SizeNameSelectionRadius: 0,
}

var monoFont = fyne.NewStaticResource("DejaVuSansMono.ttf", withLineGap(fonts.Mono()))

// withLineGap adds room under a TrueType font's descent. Fyne rounds the baseline down and crops text to the font's
// height, which at some sizes would cut off underscores.
func withLineGap(font []byte) []byte {
	const (
		tableCountAt, tablesAt, tableSize, offsetAt = 4, 12, 16, 8
		lineGapAt                                   = 8   // in the hhea table
		gap                                         = 200 // of 2048 to the em: a pixel, at the smallest size in use
	)
	font = bytes.Clone(font)
	for i := range int(binary.BigEndian.Uint16(font[tableCountAt:])) {
		if table := font[tablesAt+i*tableSize:]; bytes.HasPrefix(table, []byte("hhea")) {
			binary.BigEndian.PutUint16(font[binary.BigEndian.Uint32(table[offsetAt:])+lineGapAt:], gap)
		}
	}
	return font
}

// Color is a tone in the current theme.
func Color(tone Tone) color.NRGBA { return Tint(tone, 1) }

// Tint is a tone at an opacity from 0 to 1, for washes behind text.
func Tint(tone Tone, opacity float32) color.NRGBA {
	return cockpitTheme{Light()}.tint(tone, opacity)
}

// Light reports whether the light theme is on.
func Light() bool {
	app := fyne.CurrentApp()
	return app != nil && app.Settings().Theme() == Theme(true)
}

// Theme is the cockpit's look, dark or light.
func Theme(light bool) fyne.Theme { return cockpitTheme{light} }

type cockpitTheme struct{ light bool }

func (t cockpitTheme) tint(tone Tone, opacity float32) color.NRGBA {
	c, _ := palette.Color(string(tone), t.light)
	c.A = uint8(opacity * 255)
	return c
}

func (t cockpitTheme) Color(name fyne.ThemeColorName, _ fyne.ThemeVariant) color.Color {
	if c, ours := palette.Color(string(name), t.light); ours {
		return c
	}
	if mapped, ok := stock[name]; ok {
		return t.tint(mapped.tone, mapped.opacity)
	}
	if t.light {
		return theme.DefaultTheme().Color(name, theme.VariantLight)
	}
	return theme.DefaultTheme().Color(name, theme.VariantDark)
}

func (cockpitTheme) Font(style fyne.TextStyle) fyne.Resource {
	if style.Monospace {
		return monoFont
	}
	return theme.DefaultTheme().Font(style)
}

func (cockpitTheme) Icon(name fyne.ThemeIconName) fyne.Resource {
	return theme.DefaultTheme().Icon(name)
}

func (cockpitTheme) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := sizes[name]; ok {
		return size
	}
	return theme.DefaultTheme().Size(name)
}
