package debugview

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
)

// sessionNameWidth leaves the toolbar room to say where the program is.
const sessionNameWidth = 130

// newSessionSwitcher makes the toolbar item that names the debug session which the keys control. It is visible only
// while a service is being debugged.
func (v *view) newSessionSwitcher(resized func()) fyne.CanvasObject {
	const command = "debug.switchSession"
	debugger := v.debugger
	name, others := ui.NewLabel("", ui.Ink).Small(), ui.NewLabel("", ui.Magenta).Small()
	back := ui.NewFill(ui.Canvas)
	back.Outline, back.Radius = ui.Border, 4
	face := ui.Grow(back, ui.Row(0, ui.Inset(ui.Gap/2, 0, ui.Row(ui.Gap/2, name, others)),
		v.CommandIcon(command, ui.ChevronDown, ui.Muted)))
	box := ui.Middle(ui.NewTappable(face, func() { v.Commands.Run(command) }))
	v.Add(ui.Command{ID: command, Title: "Debug: Switch Debug Session", Keys: []string{"Ctrl+Alt+D"}, Run: func() {
		v.Raise()
		v.pickSession()
	}})
	show := func() {
		live, focus := debugger.Live.Get(), debugger.Get()
		text, more := ui.Ellipsize(sessionName(focus), sessionNameWidth, ui.SmallSize, fyne.TextStyle{}), ""
		if slices.ContainsFunc(live, func(s debug.State) bool { return s.Stop != nil && s.Service != focus.Service }) {
			more = "+ paused"
		}
		wanted := slices.ContainsFunc(live, func(s debug.State) bool { return s.Service != "" })
		if wanted != box.Visible() || text != name.Text || more != others.Text {
			name.Set(text, ui.Ink)
			others.Set(more, ui.Magenta)
			ui.SetVisible(others, more != "")
			ui.SetVisible(box, wanted)
			resized()
		}
	}
	ui.Watch(v.Surface, debugger.Live, func([]debug.State) { show() })
	ui.Watch(v.Surface, debugger.Topic, func(debug.State) { show() })
	return box
}

func sessionName(state debug.State) string {
	return cmp.Or(state.Service, state.Title, "Launch profile")
}

func (v *view) pickSession() {
	debugger := v.debugger
	picker := ui.Picker{Placeholder: "Switch to a debug session"}
	for _, session := range debugger.Sessions() {
		state := session.Get()
		if !state.Active() && session != debugger.Main() {
			continue
		} else if session == debugger.Current() {
			picker.Selected = len(picker.Items)
		}
		status, _ := runStatus(state)
		picker.Items = append(picker.Items, ui.Item{
			Label: sessionName(state), Detail: runPlace(state), Hint: cmp.Or(status, "Not started"), Run: func() {
				debugger.Focus(session)
			},
		})
	}
	v.Pick(picker)
}
