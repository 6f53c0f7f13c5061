package editor

import (
	"slices"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
	"flightdeck/internal/text/snippet"
)

// tabStops are the places of a snippet that is being filled in. The zero value means that there is none.
type tabStops struct {
	all     [][]text.Selection // each stop has one range, or several that are typed together
	current int
}

func (t *tabStops) follow(edits text.Edits) {
	for i, stop := range t.all {
		for j, place := range stop {
			// Only the current stop grows by what is typed at its edges.
			stop[j] = text.Selection{Anchor: edits.MapBefore(place.Anchor), Caret: edits.Map(place.Caret)}
			if i > t.current {
				stop[j].Anchor = edits.Map(place.Anchor)
			} else if i < t.current {
				stop[j].Caret = edits.MapBefore(place.Caret)
			}
		}
	}
}

// leave ends the snippet once the caret is outside the current stop.
func (t *tabStops) leave(caret int) {
	inside := func(place text.Selection) bool { return place.Start() <= caret && caret <= place.End() }
	if t.all != nil && !slices.ContainsFunc(t.all[t.current], inside) {
		*t = tabStops{}
	}
}

// InSnippet reports whether Tab leads to the next stop of a snippet.
func (v *View) InSnippet() bool { return v.stops.all != nil }

// Expand replaces the text from an offset up to the primary caret with a snippet, and goes to its first stop.
func (e *Editor) Expand(start int, body string) {
	var expanded snippet.Expanded
	e.Do(func(s editing.State) editing.Result {
		expanded = snippet.Expand(s.Indented(body, start), snippet.Variables(e.view.file, s.EnclosingType(start)))
		edits := text.Edits{{Start: start, End: s.Primary().End(), Text: expanded.Text}}
		return editing.Result{Edits: edits, Selections: []text.Selection{text.Caret(start)}}
	})
	for _, stop := range expanded.Stops {
		for i, place := range stop {
			stop[i] = text.Selection{Anchor: start + place.Anchor, Caret: start + place.Caret}
		}
	}
	e.view.stops = tabStops{all: expanded.Stops}
	e.StepStop(0)
}

// StepStop goes to the next (1) or the previous (-1) stop of the snippet. The last stop ends the snippet.
func (e *Editor) StepStop(by int) {
	e.view.Revision()
	t := &e.view.stops
	if t.all == nil {
		return
	}
	t.current = max(t.current+by, 0)
	places := slices.Clone(t.all[t.current])
	slices.Reverse(places) // the first place is the primary one
	if t.current == len(t.all)-1 {
		*t = tabStops{}
	}
	e.Select(editing.Merge(places)...)
}

// tab moves between the stops of a snippet, and does its usual work outside one.
func tab(by int, usual func(*Editor)) func(*Editor) {
	return func(e *Editor) {
		if e.view.InSnippet() {
			e.StepStop(by)
		} else {
			usual(e)
		}
	}
}
