package languageview

import (
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
)

// layOut puts the list under the word, or above it where there is much more room.
func (c *completion) layOut() {
	const frame, leastRows = 4, 4
	corner, height, _ := c.owner.anchor(c.owner.editors.Active(), c.start)
	room := c.owner.Editors.Content.Size()
	fits := func(space float32) int {
		return min(int((space-frame)/completionRowHeight), completionRows, len(c.shown))
	}
	rows := fits(room.Height - corner.Y - height)
	above := rows < min(leastRows, fits(corner.Y))
	if above {
		rows = fits(corner.Y)
	}
	size := fyne.NewSize(min(completionWidth, room.Width), float32(max(rows, 1))*completionRowHeight+frame)
	corner = corner.AddXY(-ui.Gap-1, height)
	if above {
		corner.Y -= height + size.Height
		c.owner.signature.hide()
	}
	c.place(c.frame, corner, size)
}

// showAside puts an item's documentation beside the list, or above or below the list in a narrow editor. The
// documentation is cut short so that it does not cover the line that is being typed.
func (c *completion) showAside(about roslyn.Hover) {
	word, height, _ := c.owner.anchor(c.owner.editors.Active(), c.start)
	corner, list, room := c.frame.Position(), c.frame.Size(), c.owner.Editors.Content.Size()
	left, right := corner.X, room.Width-corner.X-list.Width
	top, bottom, width := word.Y, word.Y+height, min(max(left, right), completionWidth)
	switch {
	case width < leastAsideWidth:
		top, bottom, width = min(top, corner.Y), max(bottom, corner.Y+list.Height), list.Width
	case right >= width:
		corner.X += list.Width
	default:
		corner.X -= width
	}
	column := ui.Column(2, slices.Concat(
		codeLines(about.Signature, text.Selection{}, width-2*cardInset),
		proseLines(about.Documentation, ui.Ink, width-2*cardInset))...)
	object := ui.Card(ui.Inset(cardInset, cardInset-2, column))
	above, below := top, room.Height-bottom
	if c.owner.signature.object != nil {
		above = 0
	}
	for len(column.Objects) > 1 && object.MinSize().Height > max(above, below) {
		column.Objects = column.Objects[:len(column.Objects)-1]
	}
	size := fyne.NewSize(width, object.MinSize().Height)
	corner.Y = bottom
	if size.Height > below {
		corner.Y = top - size.Height
	}
	c.aside.place(object, corner, size)
}
