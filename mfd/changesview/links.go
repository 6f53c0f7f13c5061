package changesview

import (
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/changes"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
)

// linkPane is a list beside the diff, under a heading that counts it.
type linkPane struct{ *ui.RowList[link] }

// link is a row of a linkPane. One without a file leads nowhere.
type link struct {
	cell ui.Cell
	tip  string
	at   roslyn.Position
}

func newLinkPane(p *page) *linkPane {
	l := &linkPane{ui.NewRowList(p.Surface, "", func(l link) []ui.Cell { return []ui.Cell{l.cell} })}
	l.SetTip(func(l link) string { return l.tip })
	l.OnActivateItem(func(l link) {
		if l.at.File != "" {
			p.openAt(l.at.File, l.at.Line, l.at.Column)
		}
	})
	return l
}

func section(heading string, links []link, none string) []link {
	if len(links) == 0 {
		links = []link{{cell: ui.Cell{Text: none, Tone: ui.Muted, Grow: true}, tip: none}}
	} else {
		heading = fmt.Sprint(heading, "  ", len(links))
	}
	return append([]link{{cell: ui.Cell{Text: heading, Heading: true}}}, links...)
}

func (l *linkPane) show(heading string, links []link, none string) {
	l.SetItems(section(heading, links, none))
}

func (l *linkPane) showCallers(m changes.Member, callers []roslyn.Caller, err error) {
	heading, none := "Callers", "None in the solution"
	if m.Change == changes.Removed {
		heading = "Former callers"
	} else if !slices.Contains([]string{"method", "constructor"}, m.Kind) {
		heading = "Used by"
	}
	if err != nil {
		none = ui.Sentence(err.Error())
	}
	var links []link
	for _, caller := range callers {
		links = append(links, link{ui.Cell{Text: caller.Label, Grow: true}, caller.Symbol, caller.Position})
	}
	l.show(heading, links, none)
}

func (l *linkPane) showTests(review *changes.Review, m changes.Member) {
	if !review.HasCoverage {
		l.show("Tests", nil, "No test has run yet")
		return
	}
	var rows, tests []link
	if lines := m.UntestedLines; len(lines) > 0 {
		text := ui.Count(len(lines), "changed line", "changed lines") + " untested"
		rows = []link{{ui.Cell{Text: text, Tone: ui.Amber}, text, roslyn.Position{File: m.File, Line: lines[0], Column: 1}}}
	}
	for _, name := range m.Tests {
		method, _, _ := strings.Cut(name, "(")
		tests = append(tests, link{cell: ui.Cell{Text: lastName(method) + name[len(method):], Grow: true}, tip: name})
	}
	l.SetItems(append(rows, section("Tests", tests, "No test has run it")...))
}
