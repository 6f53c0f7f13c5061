package editor_test

import (
	"image"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flightdeck/internal/text"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

func (s *fixture) caret() int { return s.View().State().Primary().Caret }

func TestEveryPlaceOfWrappedTextWithInlaysCanBeClickedAndReached(t *testing.T) {
	s := newFixture(t, "")
	s.SetWrap(true)
	words := rapid.SampledFrom([]string{"a", "word ", "  ", "\t", "日本語", "\n", strings.Repeat("long", 20), strings.Repeat("b ", 50)})
	rapid.Check(t, func(t *rapid.T) {
		in := text.New(strings.Join(rapid.SliceOfN(words, 1, 40).Draw(t, "words"), ""))
		s.SetView(editor.NewView("a.txt", text.NewBuffer(in, nil), s.decorations))
		offset := in.Snap(rapid.IntRange(0, in.Len()).Draw(t, "offset"))
		at := in.Position(in.Snap(rapid.IntRange(0, in.Len()).Draw(t, "inlay")))
		s.View().Decorate("inlays", s.View().Revision(), []editor.Decoration{{Line: at.Line, Column: at.Column, Inlay: "name:"}})
		s.Place(text.Caret(offset))
		point := s.at(offset)
		s.press("Ctrl+A")
		s.mouse(0, point)
		if selected := s.View().State().Primary(); selected.Start() > offset || selected.End() < offset {
			t.Fatalf("a click on %d selects %v", offset, selected)
		}
		s.press("Ctrl+Home")
		for s.caret() < in.Len() {
			before := s.caret()
			s.press("Down")
			s.at(s.caret())
			if s.caret() <= before {
				t.Fatalf("Down leads from %d to %d", before, s.caret())
			}
		}
		s.press(strings.Repeat("PageUp ", 12))
		if s.caret() != 0 {
			t.Fatalf("PageUp ends at %d", s.caret())
		}
	})
}

func TestAWrappedLineBreaksBetweenWords(t *testing.T) {
	s := newFixture(t, strings.Repeat("word ", 30))
	s.SetWrap(true)
	s.press("Down")
	if s.caret() == 0 || s.caret() > 60 || s.caret()%len("word ") != 0 || s.at(s.caret()).Y <= s.at(0).Y {
		t.Errorf("the second row starts at %d", s.caret())
	}
}

func TestAnInlayMovesTheTextButIsNoPartOfIt(t *testing.T) {
	s := newFixture(t, "f(1)")
	before := s.at(2)
	s.View().Decorate("inlays", s.View().Revision(), []editor.Decoration{{Line: 1, Column: 3, Inlay: "count:", Color: ui.Green}})
	if drawn := s.drawn(ui.Green); drawn.Empty() || drawn.Min.X < int(before.X)-2 || drawn.Max.X > int(s.at(2).X) {
		t.Errorf("the inlay is drawn in %v, and the 1 has moved from %v to %v", drawn, before, s.at(2))
	}
	s.press("Ctrl+A")
	s.expectSelected("f(1)")
}

func TestHeadingsStayInViewAndTheScrollBarHasMarks(t *testing.T) {
	s := newFixture(t, "class A\n  void B()\n"+strings.Repeat("    x;\n", 200))
	s.View().Decorate("all", s.View().Revision(), []editor.Decoration{
		{Line: 1, EndLine: 202, Scope: true}, {Line: 2, EndLine: 150, Scope: true},
		{Line: 190, Column: 5, Squiggle: true, Color: ui.Red, Lane: editor.LaneProblems},
	})
	if mark := s.drawn(ui.Red); !mark.In(image.Rect(490, 240, 501, 290)) || mark.Empty() {
		t.Errorf("the error of line 190 is marked in %v", mark)
	}
	secondRow, in := s.at(len("class A\n")), s.View().Revision().Text
	for from, want := range map[int]int{100: 2, 180: 0} {
		s.Place(text.Caret(in.LineStart(from)))
		if want == 0 { // B has ended, so the row shows its own line
			want = s.View().Top() + 1
		}
		s.mouse(0, secondRow)
		if line := s.View().Caret().Line; line != want {
			t.Errorf("from line %d, a click on the second row leads to line %d, want %d", from, line, want)
		}
	}
}

func TestTabVisitsTheStopsOfASnippet(t *testing.T) {
	s := newFixture(t, "  loop")
	s.press("End")
	s.Expand(2, "for (${1:i}; $1 < ${2:n})\n\t$0;")
	s.TypedRune('r')
	s.TypedRune('w')
	s.press("Tab")
	s.expectSelected("n")
	s.press("Shift+Tab")
	s.TypedRune('k')
	s.press("Tab Tab")
	s.TypedRune('f')
	s.press("Tab")
	s.expectText("  for (k; k < n)\n      f ;")
}
