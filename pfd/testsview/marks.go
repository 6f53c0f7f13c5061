package testsview

import (
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const (
	// noteRunes keeps a failure's note on the screen. Its tip has the rest.
	noteRunes = 120
	tipRunes  = 1500
	// These start a mark's action, which goes on with the metadata name of its class or its method.
	classAction  = "class "
	methodAction = "method "
)

type place struct {
	file string
	line int
}

// marksOf puts a mark in the gutter at each test and each class, and each failure at its line.
func marksOf(all []*tests.Test) map[string][]editor.Decoration {
	type spot struct {
		place
		action string
		tally  tests.Tally
	}
	var spots []*spot
	byPlace, byFile, noted := map[place]*spot{}, map[string][]editor.Decoration{}, map[place]bool{}
	count := func(at place, action string, test *tests.Test) {
		if byPlace[at] == nil {
			byPlace[at] = &spot{place: at, action: action}
			spots = append(spots, byPlace[at])
		}
		byPlace[at].tally.Add(test)
	}
	for _, test := range all {
		for _, class := range test.ClassPlaces {
			count(place{class.File, class.Line}, classAction+test.Type, test)
		}
		if test.Line > 0 {
			count(place{test.File, test.Line}, methodActionOf(test), test)
		}
		if at := (place{test.FailureFile, test.FailureLine}); test.State == tests.Failed && at.line > 0 && !noted[at] {
			noted[at], byFile[at.file] = true, append(byFile[at.file], failureMark(test))
		}
	}
	for _, s := range spots {
		l := lookOf(s.tally)
		byFile[s.file] = append(byFile[s.file], editor.Decoration{
			Line: s.line, Mark: l.mark, Color: l.tone, Action: s.action,
			Tip: ui.Sentence(s.tally.String()) + "\nClick to run, or right-click to debug.",
		})
	}
	return byFile
}

func methodActionOf(test *tests.Test) string {
	return methodAction + test.DeclaringType + "." + test.Method
}

func failureMark(test *tests.Test) editor.Decoration {
	note, _, _ := strings.Cut(test.Message, "\n")
	if values := test.Comparison; values != nil {
		note = fmt.Sprintf("expected %s, actual %s", values.Expected, values.Actual)
	}
	mark := editor.Decoration{
		Line: test.FailureLine, Color: ui.Red, Band: true, Note: shorten(strings.ReplaceAll(note, "\n", " "), noteRunes),
		Tip: shorten(test.Name+"\n"+test.Message, tipRunes),
	}
	if test.Outdated {
		mark.Color, mark.Band = ui.Faint, false
	}
	return mark
}

func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return text
}

// clickMark runs the tests of a mark, or offers what else can be done with them.
func (p *panel) clickMark(click editor.GutterClick) {
	all := p.model.Get().Tests
	class, isClass := strings.CutPrefix(click.Action, classAction)
	chosen := host.Without(all, func(test *tests.Test) bool {
		if !isClass {
			return test.File != click.File || methodActionOf(test) != click.Action
		}
		inFile := slices.ContainsFunc(test.ClassPlaces, func(at roslyn.TestPlace) bool { return at.File == click.File })
		return !inFile || test.Type != class && !strings.HasPrefix(test.Type, class+"+")
	})
	switch {
	case len(chosen) == 0:
	case click.Secondary:
		p.ShowActions(append(p.runActions(chosen), ui.Action{Label: "Show in Tests", Run: func() {
			p.Bottom.Select(title)
			p.reveal(chosen[0].ID)
		}}), click.At)
	default:
		p.run(chosen, false)
	}
}
