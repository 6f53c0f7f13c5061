package flowview

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"flightdeck/internal/cockpit/modes"
	"flightdeck/manager"
	"flightdeck/ui"
)

const (
	lampWidth, lampHeight = 96, 24
	lampGap               = 6
	// profileWidth is fixed, so that a change of mode moves nothing on the toolbar.
	profileWidth = 76
)

func (p *flowPane) newLamps() []*lamp {
	return []*lamp{
		p.newLamp(manager.AutoFocus, "Auto-Focus", ui.Cyan, "The flow map follows the cursor at once."),
		p.newLamp(manager.Echelon, "Echelon", ui.Cyan, "The flow map holds still while you type."),
		p.newLamp(manager.Combat, "Combat", ui.Amber, "The flow map goes deeper, and shows the cause of an error."),
	}
}

// newAnnunciator shows the mode as three lamps, and the flow map's profile. A click on a lamp pins its mode. A crowded
// toolbar has only the lamp that is lit, because Fyne would widen the window past its monitor to make room.
func (p *flowPane) newAnnunciator() fyne.CanvasObject {
	lamps, alone := p.newLamps(), p.newLamps()
	profile := ui.NewButton(p.Surface, "", func() { p.Commands.Run("flow.profile") })
	profile.Outlined, profile.Tip = false, func() string {
		return "Roslyn profile of the flow map: " + p.model.Modes.Get().Profile.ID + "\nClick to choose another."
	}
	row, lit := ui.Row(lampGap), ui.Row(0)
	for i := range lamps {
		row.Add(lamps[i])
		lit.Add(alone[i])
	}
	row.Add(ui.Sized(profileWidth, 0, profile))
	ui.Watch(p.Surface, p.model.Modes.Topic, func(status modes.Status) {
		for _, l := range slices.Concat(lamps, alone) {
			l.status = status
			l.Refresh()
		}
		for _, l := range alone {
			ui.SetVisible(l, l.lit())
		}
		lit.Refresh()
		profile.Text = ui.Ellipsize(status.Profile.ID, 2*profileWidth, ui.SmallSize, fyne.TextStyle{})
		profile.Tone = ui.Muted
		if status.ProfilePinned {
			profile.Text, profile.Tone = "• "+profile.Text, ui.Cyan
		}
		profile.Refresh()
	})
	return ui.Yielding(row, lit)
}

// lamp is one mode of the annunciator.
type lamp struct {
	widget.BaseWidget
	pane        *flowPane
	mode        manager.Mode
	name, about string
	tone        ui.Tone
	status      modes.Status
}

func (p *flowPane) newLamp(mode manager.Mode, name string, tone ui.Tone, about string) *lamp {
	l := &lamp{pane: p, mode: mode, name: name, tone: tone, about: about}
	l.ExtendBaseWidget(l)
	return l
}

func (l *lamp) lit() bool    { return l.status.Mode == l.mode }
func (l *lamp) pinned() bool { return l.lit() && l.status.Pinned }

func (l *lamp) Tapped(*fyne.PointEvent) {
	l.pane.HideTip()
	if l.pinned() {
		l.pane.Commands.Run("mode.auto")
	} else {
		l.pane.Commands.Run("mode." + string(l.mode))
	}
}

func (l *lamp) MouseIn(*desktop.MouseEvent) {
	tip, click := l.about, "Click to pin it."
	if l.lit() {
		tip = fmt.Sprintf("%s: %s\n%s", l.name, l.status.Reason, l.about)
	}
	if l.pinned() {
		click = "Click to unpin it."
	}
	l.pane.ShowTip(l, tip+" "+click)
}

func (l *lamp) MouseMoved(*desktop.MouseEvent) {}
func (l *lamp) MouseOut()                      { l.pane.HideTip() }

func (l *lamp) CreateRenderer() fyne.WidgetRenderer {
	back, label := &canvas.Rectangle{CornerRadius: 4, StrokeWidth: 1}, ui.NewHeading(l.name)
	label.Align = fyne.TextAlignCenter
	return ui.NewRenderer(func() fyne.Size { return fyne.NewSize(lampWidth, lampHeight) }, func(size fyne.Size) {
		back.FillColor, back.StrokeColor, label.Tone = ui.Tint(l.tone, 0), ui.Color(ui.Border), ui.Faint
		switch {
		case l.pinned(): // a pinned mode is filled, while an automatic mode is only outlined
			back.FillColor, back.StrokeColor, label.Tone = ui.Color(l.tone), ui.Color(l.tone), ui.Canvas
		case l.lit():
			back.FillColor, back.StrokeColor, label.Tone = ui.Tint(l.tone, 0.16), ui.Color(l.tone), l.tone
		}
		ui.Place(back, 0, (size.Height-lampHeight)/2, size.Width, lampHeight)
		back.Refresh()
		label.Resize(size)
		label.Refresh()
	}, l, back, label)
}
