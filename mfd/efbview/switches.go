package efbview

import (
	"fmt"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/efb"
	"flightdeck/ui"
)

// switches are the buttons that say whether the tests show, and whether the projects are grouped.
type switches struct {
	tests, groups *ui.Button
	content       fyne.CanvasObject
}

func newSwitches(p *efbPage) switches {
	s := switches{tests: ui.NewButton(p.Surface, "", p.toggleTests), groups: ui.NewButton(p.Surface, "", p.toggleGroups)}
	s.tests.Tip = func() string { return "Show or hide the test projects (T)" }
	s.groups.Tip = func() string { return "Group the projects by solution folder or name (G)" }
	s.content = ui.Row(ui.Gap/2, s.tests, s.groups)
	return s
}

func (s switches) show(chart efb.Chart) {
	set := func(button *ui.Button, on bool, whenOn, whenOff string) {
		button.Text, button.Tone = whenOff, ui.Muted
		if on {
			button.Text, button.Tone = whenOn, ui.Cyan
		}
		button.Refresh()
	}
	set(s.tests, chart.TestsShown, fmt.Sprintf("Tests: %d shown", len(chart.Tests)), fmt.Sprintf("Tests: %d hidden", len(chart.Tests)))
	set(s.groups, chart.Grouped, "Groups: on", "Groups: off")
	ui.SetVisible(s.tests, len(chart.Tests) > 0)
	ui.SetVisible(s.groups, chart.Whole.Projects("") > 1)
	s.content.Refresh()
}

func (p *efbPage) toggleTests() {
	p.Focus(p.canvas)
	p.remember(func(l *efb.Layout) { l.Tests = !l.Tests })
}

func (p *efbPage) toggleGroups() {
	p.Focus(p.canvas)
	p.remember(func(l *efb.Layout) {
		l.Groups = efb.GroupsOn
		if p.chart.Grouped {
			l.Groups = efb.GroupsOff
		}
	})
}
