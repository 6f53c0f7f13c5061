package pfd

import (
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/dotnet"
	"flightdeck/ui"
)

const alertLineHeight = 30

type alertLine struct {
	*view
	word, text *ui.Label
	buttons    *fyne.Container
	row        *fyne.Container
	alerts     []cockpit.Alert
}

func (v *view) newAlertLine() fyne.CanvasObject {
	a := &alertLine{view: v, word: ui.NewHeading(""), text: ui.NewLabel("", ui.Muted).Small().Stretch(), buttons: ui.Row(6)}
	message := ui.NewTappable(a.text, a.follow)
	message.Deck, message.Tip = v.Deck, a.fullText
	busy, agents, sdk := ui.NewLabel("", ui.Cyan).Small(), ui.NewLabel("", ui.Muted).Small(), ui.NewLabel("", ui.Muted).Small()
	a.row = ui.Row(ui.Gap, a.word, ui.Grow(message), a.buttons, busy, agents, v.editors.status(), sdk)
	show := func(label *ui.Label, text string) {
		if text != label.Text || label.Visible() != (text != "") {
			label.Text = text
			ui.SetVisible(label, text != "")
			a.row.Refresh()
		}
	}
	ui.Watch(v.Deck, &v.Cockpit.Alerts.Topic, a.draw)
	ui.Watch(v.Deck, &v.Cockpit.Activity.Topic, func(tasks []cockpit.Task) { show(busy, busyText(tasks)) })
	ui.Watch(v.Deck, &v.Cockpit.Agents.Topic, func(state cockpit.AgentsState) { show(agents, agentsText(state.Connected)) })
	if found, err := dotnet.Find(); err == nil {
		show(sdk, fmt.Sprintf(".NET %d", found.Major()))
	}
	v.Add(ui.Command{ID: "view.alerts", Title: "View: Alerts", Keys: []string{"Ctrl+Shift+A"}, Run: a.pick})
	return ui.On(ui.Panel, ui.Sized(0, alertLineHeight, ui.Inset(ui.Gap, 0, a.row)))
}

func busyText(tasks []cockpit.Task) string {
	const widest = 340
	if len(tasks) == 0 {
		return ""
	}
	return ui.Ellipsize(strings.TrimRight(tasks[len(tasks)-1].Text, ".…")+"…", widest, ui.SmallSize, fyne.TextStyle{})
}

func agentsText(connected int) string {
	switch connected {
	case 0:
		return ""
	case 1:
		return "Agent connected"
	}
	return fmt.Sprintf("%d agents connected", connected)
}

func (a *alertLine) draw(alerts []cockpit.Alert) {
	a.alerts, a.buttons.Objects = alerts, nil
	if len(alerts) == 0 {
		a.word.Hide()
		a.text.Set("No alerts", ui.Muted)
	} else {
		ui.ShowAlert(a.word, a.text, alerts[0])
		for _, choice := range alerts[0].Choices {
			a.buttons.Add(ui.NewButton(a.Deck, choice.Label, a.chooser(choice)))
		}
	}
	if len(alerts) > 1 {
		a.buttons.Add(ui.NewButton(a.Deck, fmt.Sprintf("%d more", len(alerts)-1), a.pick))
	}
	a.row.Refresh()
}

func (a *alertLine) chooser(choice cockpit.Choice) func() {
	return a.Do(func(context.Context) error { return choice.Run() })
}

func (a *alertLine) fullText() string {
	texts := make([]string, len(a.alerts))
	for i, alert := range a.alerts {
		texts[i] = alert.Text
	}
	return strings.Join(texts, "\n\n")
}

func (a *alertLine) follow() {
	if len(a.alerts) > 0 && a.alerts[0].File != "" {
		a.goTo(a.alerts[0].File, a.alerts[0].Line, 1)
	} else if len(a.alerts) > 0 {
		a.pick()
	}
}

// pick offers whatever can be done about the alerts, from the keyboard.
func (a *alertLine) pick() {
	var items []ui.Item
	for _, alert := range a.alerts {
		offer := func(label string, run func()) {
			items = append(items, ui.Item{Label: label, Detail: alert.Text, Run: run})
		}
		for _, choice := range alert.Choices {
			offer(choice.Label, a.chooser(choice))
		}
		if alert.File != "" {
			offer("Open", func() { a.goTo(alert.File, alert.Line, 1) })
		}
		if len(alert.Choices) == 0 {
			offer("Dismiss", func() { a.Cockpit.Alerts.Clear(alert.Key) })
		}
	}
	a.Pick(ui.Picker{Placeholder: "Alerts", Items: items, Empty: "No alerts"})
}
