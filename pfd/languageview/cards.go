package languageview

import (
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/text"
	"flightdeck/internal/text/syntax"
	"flightdeck/pfd/documentsview"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const (
	cardWidth = 560
	cardLines = 12 // the most lines of each section
	cardInset = 8
)

// card is something that floats beside a place in the text. Unlike Fyne's pop-ups, it leaves the keyboard focus in the editor.
type card struct {
	owner  *assistant
	object fyne.CanvasObject // nil while hidden
}

func (c *card) hide() {
	if c.object != nil {
		c.owner.Editors.Overlay.Remove(c.object)
		c.owner.Editors.Overlay.Refresh()
		c.object = nil
	}
}

// anchor gives the corner of the character at an offset within the editor area, and the height of its row.
func (v *assistant) anchor(pane *documentsview.Pane, offset int) (corner fyne.Position, height float32, visible bool) {
	corner, height, visible = pane.Editor.Locate(offset)
	driver := fyne.CurrentApp().Driver()
	return corner.Add(driver.AbsolutePositionForObject(pane.Editor)).Subtract(driver.AbsolutePositionForObject(v.Editors.Content)), height, visible
}

// show puts content above the place if it fits there, or else below.
func (c *card) show(content fyne.CanvasObject, pane *documentsview.Pane, offset int) {
	corner, height, visible := c.owner.anchor(pane, offset)
	c.hide()
	if !visible {
		return
	}
	object := ui.Card(ui.Inset(cardInset, cardInset-2, content))
	size := object.MinSize()
	corner.Y -= size.Height
	if corner.Y < 0 {
		corner.Y += size.Height + height
	}
	c.place(object, corner.SubtractXY(cardInset, 0), size)
}

// showBelow puts interactive content under the place, so that its top stays under the pointer as it grows.
func (c *card) showBelow(content fyne.CanvasObject, pane *documentsview.Pane, offset int) {
	corner, height, visible := c.owner.anchor(pane, offset)
	c.hide()
	if visible {
		// A Tappable keeps the pointer and its clicks from reaching the editor underneath.
		object := ui.NewTappable(ui.Card(ui.Inset(cardInset, cardInset-2, content)), func() {})
		c.place(object, corner.AddXY(-cardInset, height), object.MinSize())
	}
}

// place keeps the card within the editor area as far as it can.
func (c *card) place(object fyne.CanvasObject, corner fyne.Position, size fyne.Size) {
	room := c.owner.Editors.Content.Size()
	ui.Place(object, max(min(corner.X, room.Width-size.Width), 0), max(min(corner.Y, room.Height-size.Height), 0),
		size.Width, size.Height)
	if c.object != object {
		c.hide()
		c.object = object
		c.owner.Editors.Overlay.Add(object)
		c.owner.Editors.Overlay.Refresh()
	}
}

// textWidth is how wide a card's text may be.
func (v *assistant) textWidth() float32 {
	return min(cardWidth, v.Editors.Content.Size().Width-2*cardInset)
}

func proseLines(prose string, tone ui.Tone, width float32) (lines []fyne.CanvasObject) {
	prose = strings.TrimSpace(prose)
	if prose == "" {
		return nil
	}
	for i, line := range ui.Wrap(prose[:min(len(prose), text.LongLine)], width, ui.SmallSize, fyne.TextStyle{}) {
		if i == cardLines {
			return append(lines, ui.NewLabel("…", tone).Small())
		}
		lines = append(lines, ui.NewLabel(line, tone).Small())
	}
	return lines
}

// codeLines highlights C# and wraps it. The bytes of marked stand out.
func codeLines(code string, marked text.Selection, width float32) (lines []fyne.CanvasObject) {
	code = strings.TrimRight(code[:min(len(code), text.LongLine)], "\n")
	tones := make([]ui.Tone, len(code))
	for start, rest := 0, code; rest != ""; start = len(code) - len(rest) {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		tokens, _ := syntax.CSharp.Lex(line, syntax.State{}, nil)
		for _, token := range tokens {
			for i := token.Start; i < token.End; i++ {
				tones[start+i] = editor.Tones[token.Kind]
			}
		}
	}
	for i := marked.Start(); i < min(marked.End(), len(code)); i++ {
		tones[i] = ui.Cyan
	}
	cells := int(width / ui.NewLabel("M", ui.Ink).Mono().MinSize().Width)
	for start := 0; start < len(code) && len(lines) < cardLines; {
		end := start + lineBreak(code[start:], cells)
		lines, start = append(lines, codeRow(code[start:end], tones[start:end])), end
	}
	return lines
}

// lineBreak returns how many bytes of code fit on a line of so many cells. It breaks between names if it can.
func lineBreak(code string, cells int) int {
	line, _, broken := strings.Cut(code, "\n")
	end := max(text.Nearest(line, float32(cells), 1), 1)
	switch gap := strings.LastIndexAny(code[:end], " (."); {
	case end >= len(line) && broken:
		return len(line) + 1
	case end < len(line) && gap > 0:
		return gap + 1
	}
	return end
}

func codeRow(code string, tones []ui.Tone) fyne.CanvasObject {
	row := ui.Row(0)
	for start, end := 0, 1; end <= len(code); end++ {
		if end == len(code) || tones[end] != tones[start] {
			label := ui.NewLabel(strings.TrimRight(code[start:end], "\r\n"), ui.Ink).Mono()
			if tones[start] != "" {
				label.Tone = tones[start]
			}
			row.Objects, start = append(row.Objects, label), end
		}
	}
	return row
}
