package shell

import (
	"regexp"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/host"
	"flightdeck/ui"
)

const dockedAlertHeight = 30

// withAlert puts the most urgent alert under the docked MFD, because the MFD covers the PFD's alert line. A click
// switches to that line.
func (w *Window) withAlert(view fyne.CanvasObject) fyne.CanvasObject {
	word, text := ui.NewHeading(""), ui.NewLabel("", ui.Ink).Small().Stretch()
	message := ui.NewTappable(text, w.windows.pfd.Raise)
	message.Surface, message.Tip = w.Surface, func() string { return text.Text }
	line := ui.Column(0, ui.NewFill(ui.Border),
		ui.On(ui.Panel, ui.Sized(0, dockedAlertHeight, ui.Inset(ui.Gap, 0, ui.Row(ui.Gap, word, ui.Grow(message))))))
	whole := ui.Column(0, ui.Grow(view), line)
	ui.Watch(w.Surface, w.Host.Alerts.Topic, func(alerts []host.Alert) {
		ui.SetVisible(line, len(alerts) > 0)
		if len(alerts) > 0 {
			ShowAlert(word, text, alerts[0])
		}
		whole.Refresh()
	})
	return whole
}

// alertLooks gives each level a word as well as a colour.
var alertLooks = map[host.Level]struct {
	word string
	tone ui.Tone
}{
	host.LevelInfo: {"", ui.Ink}, host.LevelCaution: {"CAUTION", ui.Amber}, host.LevelFailure: {"FAILURE", ui.Red},
}

var (
	// plainOpening matches a text that starts with an ordinary word, which can be capitalised. A file's name cannot be.
	plainOpening = regexp.MustCompile(`^[a-z']+,? `)
	// programOpening matches one that starts with the name of a program, which stays as it is typed.
	programOpening = regexp.MustCompile(`^(dotnet|git|npm|node|dlv|debugpy|netcoredbg|dncdbg|flightdeck) `)
)

// AlertText gives an alert's text as a sentence.
func AlertText(alert host.Alert) string {
	if plainOpening.MatchString(alert.Text) && !programOpening.MatchString(alert.Text) {
		return ui.Sentence(alert.Text)
	}
	return alert.Text
}

// ShowAlert writes an alert into the labels for its level and its text.
func ShowAlert(word, text *ui.Label, alert host.Alert) {
	look := alertLooks[alert.Level]
	word.Set(look.word, look.tone)
	text.Set(AlertText(alert), look.tone)
	ui.SetVisible(word, look.word != "")
}
