package languageview

import (
	"strconv"

	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

const problemsTitle = "Problems"

var severityTones = map[string]ui.Tone{
	host.SeverityError: ui.Red, host.SeverityWarning: ui.Amber, host.SeverityInfo: ui.Muted,
}

func (v *assistant) addProblemsPanel() {
	var shown []host.Diagnostic
	list := ui.NewList(func() int { return len(shown) }, func(i int) []ui.Cell {
		d := shown[i]
		return []ui.Cell{
			{Text: d.Severity, Tone: severityTones[d.Severity], Width: 54},
			{Text: d.Message, Grow: true}, {Text: d.ID, Tone: ui.Muted}, {
				Text: ui.ShortPlace(d.File, d.Line), Tone: ui.Muted,
			},
		}
	})
	list.OnActivate = func(i int) { v.Editors.Open(shown[i].File, shown[i].Line, shown[i].Column) }
	list.Surface, list.Tip = v.Surface, func(i int) string { return shown[i].Message + "\n" + v.Host.Rel(shown[i].File) }
	notice, empty := ui.Notice("")
	ui.Watch(v.Surface, v.analysis.Status, func(status roslyn.Status) { notice.Set(language.NoProblems(status), ui.Muted) })
	v.Bottom.Add(shell.Panel{
		Tab: ui.Tab{Title: problemsTitle, Content: container.NewStack(empty, list), Focus: func() {
			v.Focus(list)
			list.Select(list.Selected())
		}},
		Command: ui.Command{ID: "view.problems", Title: "View: Problems", Keys: []string{"Ctrl+Shift+M"}},
	})
	ui.Watch(v.Surface, v.problems.Topic, func(diagnostics []host.Diagnostic) {
		shown = diagnostics
		ui.SetVisible(empty, len(shown) == 0)
		list.Refresh()
		if len(shown) == 0 {
			v.Bottom.SetBadge(problemsTitle, "", ui.Muted)
		} else {
			v.Bottom.SetBadge(problemsTitle, strconv.Itoa(len(shown)), severityTones[shown[0].Severity])
		}
	})
	ui.OnEvent(v.Surface, v.problems.Revealed, func(struct{}) { v.Bottom.Reveal(problemsTitle) })
}

func (v *assistant) followProblems() {
	ui.Watch(v.Surface, v.problems.Topic, func(problems []host.Diagnostic) {
		byFile := map[string][]editor.Decoration{}
		for _, p := range problems {
			if p.Line > 0 {
				byFile[p.File] = append(byFile[p.File], editor.Decoration{
					Line: p.Line, Column: p.Column, EndLine: p.EndLine, EndColumn: p.EndColumn,
					Color: severityTones[p.Severity], Squiggle: true, Lane: editor.LaneProblems,
					Tip: p.Severity + " " + p.ID + ": " + p.Message,
				})
			}
		}
		v.Editors.Decorations.Set("problems", byFile)
	})
}
