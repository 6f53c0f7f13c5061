package ui

import (
	"sort"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
)

// longestShown bounds what is measured and drawn of one line; no monitor is wider.
const longestShown = 1000

// Label is one line of text with no padding, centred in its height, that ends
// in "…" rather than overflow. Call Refresh after changing a field.
type Label struct {
	widget.BaseWidget
	Text     string
	Tone     Tone
	TextSize float32
	Style    fyne.TextStyle
	Align    fyne.TextAlign
	// Spare counts the bytes at the start of Text that give way before its end does.
	Spare int
	// An elastic label asks for no width of its own, so a long text cannot stretch the window. Use one for any text
	// that comes from the person or a program.
	elastic bool
}

// NewLabel makes a label in the usual size.
func NewLabel(text string, tone Tone) *Label {
	l := &Label{Text: text, Tone: tone, TextSize: TextSize}
	l.ExtendBaseWidget(l)
	return l
}

// NewHeading makes a section's heading, in small capitals.
func NewHeading(text string) *Label {
	l := NewLabel(strings.ToUpper(text), Muted)
	l.TextSize, l.Style.Bold = headSize, true
	return l
}

// Small sets the caption size, and returns the label.
func (l *Label) Small() *Label { l.TextSize = SmallSize; return l }

// Mono sets the code font, and returns the label.
func (l *Label) Mono() *Label { l.Style.Monospace, l.TextSize = true, SmallSize; return l }

// Stretch makes the label elastic, and returns it.
func (l *Label) Stretch() *Label { l.elastic = true; return l }

// Set changes the text and tone, and redraws only if they differ.
func (l *Label) Set(text string, tone Tone) {
	if text != l.Text || tone != l.Tone {
		l.Text, l.Tone = text, tone
		l.Refresh()
	}
}

// CreateRenderer implements fyne.Widget.
func (l *Label) CreateRenderer() fyne.WidgetRenderer {
	text := &canvas.Text{}
	return NewRenderer(
		func() fyne.Size {
			if l.elastic {
				return fyne.NewSize(0, fyne.MeasureText("M", l.TextSize, l.Style).Height)
			}
			return fyne.MeasureText(oneLine(l.Text), l.TextSize, l.Style)
		},
		func(size fyne.Size) {
			text.Text = EllipsizeStart(l.Text, l.Spare, size.Width, l.TextSize, l.Style)
			text.Color, text.TextSize, text.TextStyle, text.Alignment = Color(l.Tone), l.TextSize, l.Style, l.Align
			text.Resize(size)
			text.Refresh()
		}, l, text)
}

var lineBreaks = strings.NewReplacer("\r", "", "\n", " ", "\t", "    ", "\x00", " ")

func oneLine(text string) string {
	if len(text) > longestShown {
		text = strings.ToValidUTF8(text[:longestShown], "")
	}
	return lineBreaks.Replace(text)
}

// Ellipsize shortens text to one line that fits width.
func Ellipsize(text string, width, size float32, style fyne.TextStyle) string {
	const rounding = 0.5
	tooWide := func(s string) bool { return fyne.MeasureText(s, size, style).Width > width+rounding }
	text = oneLine(text)
	if !tooWide(text) {
		return text
	}
	runes := []rune(text)
	keep := sort.Search(len(runes), func(n int) bool { return tooWide(string(runes[:n]) + "…") }) - 1
	if keep < 0 {
		return ""
	}
	return string(runes[:keep]) + "…"
}

// Wrap breaks text into lines that fit width, at spaces.
func Wrap(text string, width, size float32, style fyne.TextStyle) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := ""
		for i, word := range strings.Split(paragraph, " ") {
			switch {
			case i == 0:
				line = word
			case fyne.MeasureText(line+" "+word, size, style).Width > width:
				lines, line = append(lines, line), word
			default:
				line += " " + word
			}
		}
		lines = append(lines, line)
	}
	return lines
}
