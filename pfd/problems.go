package pfd

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit"
	"flightdeck/ui"
)

const problemsTitle = "Problems"

var severityTones = map[string]ui.Tone{cockpit.SeverityError: ui.Red, cockpit.SeverityWarning: ui.Amber, cockpit.SeverityInfo: ui.Muted}

func (v *view) newProblemsTab() ui.Tab {
	var shown []cockpit.Diagnostic
	list := ui.NewList(func() int { return len(shown) }, func(i int) []ui.Cell {
		d := shown[i]
		return []ui.Cell{
			{Text: d.Severity, Tone: severityTones[d.Severity], Width: 54},
			{Text: d.Message, Grow: true}, {Text: d.ID, Tone: ui.Muted}, {Text: shortPlace(d.File, d.Line), Tone: ui.Muted},
		}
	})
	list.OnActivate = func(i int) { v.goTo(shown[i].File, shown[i].Line, shown[i].Column) }
	list.Tip = func(i int) string { return shown[i].Message + "\n" + v.Cockpit.Rel(shown[i].File) }
	list.Deck = v.Deck
	_, empty := ui.Notice("No problems")
	badge := func() {
		if len(shown) == 0 {
			v.bottom.SetBadge(problemsTitle, "", ui.Muted)
		} else {
			v.bottom.SetBadge(problemsTitle, strconv.Itoa(len(shown)), severityTones[shown[0].Severity])
		}
	}
	ui.Watch(v.Deck, &v.Cockpit.Problems.Topic, func(diagnostics []cockpit.Diagnostic) {
		shown = diagnostics
		ui.SetVisible(empty, len(shown) == 0)
		list.Refresh()
		badge()
	})
	v.built = append(v.built, badge)
	ui.Hear(v.Deck, &v.Cockpit.Problems.Reveal, func(struct{}) { v.bottom.Select(problemsTitle) })
	return ui.Tab{Title: problemsTitle, Content: container.NewStack(empty, list), Focus: func() {
		v.Focus(list)
		list.Select(list.Selected())
	}}
}

func shortPlace(file string, line int) string {
	switch {
	case file == "":
		return ""
	case line == 0:
		return filepath.Base(file)
	}
	return fmt.Sprintf("%s:%d", filepath.Base(file), line)
}

// goTo opens a place in the editor, if it is one.
func (v *view) goTo(file string, line, column int) {
	if file != "" {
		v.Cockpit.Go(func(context.Context) error { return v.Cockpit.Documents.Open(file, line, column) })
	}
}
