package ui

import (
	"regexp"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit"
)

const dockedAlertHeight = 30

// withAlert puts the most urgent alert under the docked MFD, which covers the
// PFD's alert line. A click goes to that line.
func (d *Deck) withAlert(view fyne.CanvasObject) fyne.CanvasObject {
	word, text := NewHeading(""), NewLabel("", Ink).Small().Stretch()
	message := NewTappable(text, d.windows.pfd.deck.Raise)
	message.Deck, message.Tip = d, func() string { return text.Text }
	line := Column(0, NewFill(Border), On(Panel, Sized(0, dockedAlertHeight, Inset(Gap, 0, Row(Gap, word, Grow(message))))))
	whole := Column(0, Grow(view), line)
	Watch(d, &d.Cockpit.Alerts.Topic, func(alerts []cockpit.Alert) {
		if SetVisible(line, len(alerts) > 0); len(alerts) > 0 {
			ShowAlert(word, text, alerts[0])
		}
		whole.Refresh()
	})
	return whole
}

// alertLooks gives each level a word as well as a colour.
var alertLooks = map[cockpit.Level]struct {
	word string
	tone Tone
}{
	cockpit.LevelInfo: {"", Ink}, cockpit.LevelCaution: {"CAUTION", Amber}, cockpit.LevelFailure: {"FAILURE", Red},
}

// plainOpening matches an error that starts with a word, and not with a name such as a file's, whose case matters.
var plainOpening = regexp.MustCompile(`^(the|this|that|there|it|no|nothing|an?|cannot|could) `)

// ShowAlert writes an alert into the labels for its level and its text.
func ShowAlert(word, text *Label, alert cockpit.Alert) {
	if plainOpening.MatchString(alert.Text) {
		alert.Text = strings.ToUpper(alert.Text[:1]) + alert.Text[1:]
	}
	look := alertLooks[alert.Level]
	word.Set(look.word, look.tone)
	text.Set(alert.Text, look.tone)
	SetVisible(word, look.word != "")
}
