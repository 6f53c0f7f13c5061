package host

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"flightdeck/internal/store"
)

// Level is how urgent an alert is.
type Level string

// The levels, least urgent first.
const (
	LevelInfo    Level = "info"
	LevelCaution Level = "caution"
	LevelFailure Level = "failure"
)

// noticeLifetime is long enough to read a line after looking up from the code.
const noticeLifetime = 12 * time.Second

const noticeKey = "notice"

// SolutionAlert is the key of the alert about the workspace as a whole.
const SolutionAlert = "solution"

// Alert is one entry of the alert line. Its text says what to do about it.
type Alert struct {
	// Key names the condition: a new alert replaces the one with its key.
	Key   string
	Level Level
	Text  string
	// File and Line, if set, are where a click leads.
	File string
	Line int
	// Choices are shown as buttons beside the text.
	Choices []Choice

	expires time.Time
}

// Choice is an answer to an alert. Run is called in the background.
type Choice struct {
	Label string
	Run   func() error
}

// Alerts is the alert line: the most urgent alert first, and among equals the newest.
type Alerts struct {
	*Topic[[]Alert]

	host   *Host
	alerts Publisher[[]Alert]
}

func newAlerts(h *Host) *Alerts {
	a := &Alerts{host: h}
	a.Topic = &a.alerts.Topic
	return a
}

// Raise shows an alert until its key is cleared. While the workspace's folder
// is gone, one alert says so, in place of the alerts about each of its files.
func (a *Alerts) Raise(alert Alert) {
	replaces := func(o Alert) bool { return o.Key == alert.Key }
	if a.aboutWorkspace(alert) && a.host.RootIsGone() {
		if alert.Key != SolutionAlert {
			return
		}
		alert.Level, alert.File = LevelFailure, ""
		replaces = func(o Alert) bool { return o.Key == alert.Key || a.aboutWorkspace(o) }
	}
	alert.Text = a.host.Relative(alert.Text)
	a.alerts.Update(func(old []Alert) []Alert {
		alerts := append([]Alert{alert}, Without(old, replaces)...)
		slices.SortStableFunc(alerts, func(x, y Alert) int { return cmp.Compare(y.urgency(), x.urgency()) })
		return alerts
	})
}

// urgency ranks a passing remark with the cautions. It answers what the person has just done, perhaps with an Undo
// button, and would otherwise never be seen in a solution with a standing caution.
func (a Alert) urgency() int {
	level := a.Level
	if level == LevelInfo && !a.expires.IsZero() {
		level = LevelCaution
	}
	return slices.Index([]Level{LevelInfo, LevelCaution, LevelFailure}, level)
}

func (a *Alerts) aboutWorkspace(alert Alert) bool {
	return alert.Key != noticeKey && store.Within(a.host.Root, alert.File)
}

// Clear withdraws the alert with this key, if there is one.
func (a *Alerts) Clear(key string) { a.remove(func(o Alert) bool { return o.Key == key }) }

func (a *Alerts) remove(match func(Alert) bool) {
	if slices.ContainsFunc(a.Get(), match) {
		a.alerts.Update(func(old []Alert) []Alert { return Without(old, match) })
	}
}

// Report raises err as a failure under key, or clears key if err is nil.
func (a *Alerts) Report(key string, err error) {
	if err == nil {
		a.Clear(key)
		return
	}
	a.Raise(AlertFor(key, LevelFailure, err))
}

// Notify shows for a while why a command did nothing. A nil err is ignored, and
// so is one that is on the alert line already.
func (a *Alerts) Notify(err error) {
	if err == nil {
		return
	}
	if Code(err) == CodeUntrusted { // a notice would hide the button that answers it
		a.host.Trust.ask("That would run this folder's code, and the folder is not trusted yet.")
		return
	}
	alert := AlertFor(noticeKey, LevelCaution, err)
	text := a.host.Relative(alert.Text)
	if !slices.ContainsFunc(a.Get(), func(o Alert) bool { return o.Key != noticeKey && o.Text == text }) {
		a.Flash(alert)
	}
}

// Inform shows a remark for a while.
func (a *Alerts) Inform(text string) { a.Flash(Alert{Key: noticeKey, Level: LevelInfo, Text: text}) }

// Flash shows an alert for a while.
func (a *Alerts) Flash(alert Alert) {
	alert.expires = time.Now().Add(noticeLifetime)
	a.Raise(alert)
	time.AfterFunc(noticeLifetime, func() { a.remove(func(o Alert) bool { return o.expires.Equal(alert.expires) }) })
}

// AlertFor words an error as an alert, which leads to the file and line that the error names.
func AlertFor(key string, level Level, err error) Alert {
	alert := Alert{Key: key, Level: level, Text: err.Error()}
	if problem, ok := errors.AsType[*store.Problem](err); ok {
		alert.File, alert.Line = problem.File, problem.Line
	}
	return alert
}
