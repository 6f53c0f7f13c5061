package pfd

import (
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/host"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

const alertLineHeight = 30

type alertLine struct {
	*Window
	word, text *ui.Label
	buttons    *fyne.Container
	row        *fyne.Container
	alerts     []host.Alert
}

func (w *Window) newAlertLine() fyne.CanvasObject {
	a := &alertLine{
		Window: w, word: ui.NewHeading(""), text: ui.NewLabel("", ui.Muted).Small().Stretch(), buttons: ui.Row(6),
	}
	message := ui.NewTappable(a.text, a.follow)
	message.Surface, message.Tip = w.Surface, a.fullText
	showBusy := w.AddStatusText(ui.Cyan)
	a.row = ui.Row(ui.Gap, append([]fyne.CanvasObject{a.word, ui.Grow(message), a.buttons}, w.status...)...)
	w.alerts = a
	ui.Watch(w.Surface, w.Host.Alerts.Topic, a.draw)
	ui.Watch(w.Surface, w.Host.Activity.Topic, func(tasks []host.Task) { showBusy(busyText(tasks)) })
	w.Add(ui.Command{ID: "view.alerts", Title: "View: Alerts", Keys: []string{"Ctrl+Shift+A"}, Run: a.pick})
	return ui.On(ui.Panel, ui.Sized(0, alertLineHeight, ui.Inset(ui.Gap, 0, a.row)))
}

func busyText(tasks []host.Task) string {
	const widest = 340
	if len(tasks) == 0 {
		return ""
	}
	return ui.Ellipsize(strings.TrimRight(tasks[len(tasks)-1].Text, ".…")+"…", widest, ui.SmallSize, fyne.TextStyle{})
}

func (a *alertLine) draw(alerts []host.Alert) {
	a.alerts, a.buttons.Objects = alerts, nil
	if len(alerts) == 0 {
		a.word.Hide()
		a.text.Set("No alerts", ui.Muted)
	} else {
		shell.ShowAlert(a.word, a.text, alerts[0])
		for _, choice := range alerts[0].Choices {
			a.buttons.Add(ui.NewButton(a.Surface, choice.Label, a.chooser(choice)))
		}
	}
	if len(alerts) > 1 {
		a.buttons.Add(ui.NewButton(a.Surface, fmt.Sprintf("%d more", len(alerts)-1), a.pick))
	}
	a.row.Refresh()
}

func (a *alertLine) chooser(choice host.Choice) func() {
	return a.Do(func(context.Context) error { return choice.Run() })
}

func (a *alertLine) fullText() string {
	texts := make([]string, len(a.alerts))
	for i, alert := range a.alerts {
		texts[i] = shell.AlertText(alert)
	}
	return strings.Join(texts, "\n\n")
}

func (a *alertLine) follow() {
	if len(a.alerts) > 0 && a.alerts[0].File != "" {
		a.Editors.Open(a.alerts[0].File, a.alerts[0].Line, 1)
	} else if len(a.alerts) > 0 {
		a.pick()
	}
}

// pick lists everything that can be done about the alerts, for a person at the keyboard.
func (a *alertLine) pick() {
	var items []ui.Item
	for _, alert := range a.alerts {
		offer := func(label string, run func()) {
			items = append(items, ui.Item{Label: label, Detail: shell.AlertText(alert), Run: run})
		}
		for _, choice := range alert.Choices {
			offer(choice.Label, a.chooser(choice))
		}
		if alert.File != "" {
			offer("Open", func() { a.Editors.Open(alert.File, alert.Line, 1) })
		}
		if len(alert.Choices) == 0 {
			offer("Dismiss", func() { a.Host.Alerts.Clear(alert.Key) })
		}
	}
	a.Pick(ui.Picker{Placeholder: "Alerts", Items: items, Empty: "No alerts"})
}
