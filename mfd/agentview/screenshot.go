package agentview

import (
	"cmp"
	"fmt"
	"image"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"flightdeck/internal/cockpit/appui"
	"flightdeck/mfd"
	"flightdeck/ui"
)

const screenshotWidth = 460

// besideScreenshot puts a panel beside the content, with the agent's last screenshot and the element that each number
// in it marks. The returned button hides and shows that panel, and is hidden until there is a screenshot.
func besideScreenshot(
	w *mfd.Window, appUI *appui.Operator, content fyne.CanvasObject,
) (whole fyne.CanvasObject, button *ui.Button) {
	shot := &appui.Screenshot{}
	caption, picture := ui.NewLabel("", ui.Muted).Small().Stretch(), &canvas.Image{}
	marks := ui.NewList(func() int { return len(shot.Marks) }, func(i int) []ui.Cell {
		mark := shot.Marks[i]
		return []ui.Cell{
			{
				Text: strconv.Itoa(i + 1), Tone: ui.Muted, Mono: true, Width: 28,
			}, {Text: cmp.Or(mark.Name, mark.AutomationID), Grow: true},
			{Text: mark.ControlType, Tone: ui.Muted},
		}
	})
	body := &screenshotBody{picture: picture, marks: marks}
	body.ExtendBaseWidget(body)
	heading := ui.Inset(12, 10, ui.Row(12, ui.NewHeading("Last screenshot"), ui.Grow(caption)))
	split := ui.NewSplit(content, ui.Right, screenshotWidth,
		ui.On(ui.Panel, container.NewBorder(heading, nil, nil, nil, body)))
	split.ShowPanel(false)

	toggle := func() { split.ShowPanel(!split.PanelShown() && shot.Image != nil) }
	button = ui.NewButton(w.Surface, "Screenshot", toggle)
	button.Tip = func() string { return "Show or hide the last picture that an agent took of the program" }
	button.Hide()
	ui.Watch(w.Surface, appUI.Screenshot, func(taken *appui.Screenshot) {
		if taken == nil {
			return
		} else if shot.Image == nil {
			button.Show()
			split.ShowPanel(true)
		}
		shot, picture.Image, body.pixels, body.listed = taken, taken.Image, taken.Image.Rect.Size(), len(taken.Marks) > 0
		text := fmt.Sprintf("%s  %s", taken.Taken.Format(time.TimeOnly), taken.Title)
		if taken.Paused {
			text += " (paused)"
		}
		caption.Set(text, ui.Muted)
		body.Refresh()
		marks.Refresh()
	})
	return split, button
}

// screenshotBody shows a picture as large as fits, never enlarged, with a list below it.
type screenshotBody struct {
	widget.BaseWidget
	picture *canvas.Image
	marks   *ui.List
	pixels  image.Point
	listed  bool
}

func (b *screenshotBody) CreateRenderer() fyne.WidgetRenderer {
	const margin, pictureShare = 12, 0.65
	return ui.NewRenderer(func() fyne.Size { return fyne.Size{} }, func(size fyne.Size) {
		room := size.SubtractWidthHeight(2*margin, margin)
		if b.listed {
			room.Height *= pictureShare
		}
		shown := ui.ShrinkToFit(b.pixels, room)
		ui.Place(b.picture, (size.Width-shown.Width)/2, 0, shown.Width, shown.Height)
		ui.Place(b.marks, 0, shown.Height+margin, size.Width, size.Height-shown.Height-margin)
		b.picture.Refresh()
	}, b, b.picture, b.marks)
}
