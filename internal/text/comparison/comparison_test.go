package comparison_test

import (
	"reflect"
	"strings"
	"testing"

	"flightdeck/internal/text"
	"flightdeck/internal/text/comparison"
)

func lay(old, now string) comparison.Layout {
	return comparison.Lay(old, now, text.DiffLines(text.SplitLines(old), text.SplitLines(now)))
}

func TestChangedWordsAreMarkedInTheirRows(t *testing.T) {
	l := lay("a\n😀 total += 1;\nz", "new\na\n😀 sum += 10;\nz\n")
	want := comparison.Side{
		Text: "\na\n😀 total += 1;\nz", Lines: []int{0, 1, 2, 3}, Words: []comparison.Span{{3, 4, 9}, {3, 13, 14}},
	}
	if !reflect.DeepEqual(l.Old, want) || !reflect.DeepEqual(l.New.Words, []comparison.Span{{3, 4, 7}, {3, 11, 13}}) {
		t.Errorf("the layout is %+v", l)
	}
	if unseen := lay("a\r\n", "a\n").Blocks[0].Unseen; unseen != "line ends" {
		t.Errorf("a changed line end is called %q", unseen)
	}
}

func FuzzBothSidesKeepTheirLinesInEquallyManyRows(f *testing.F) {
	f.Add("a\r\nb\rc", "b\n\n\xffc\n")
	f.Add("", "x")
	f.Fuzz(func(t *testing.T, old, now string) {
		l := lay(old, now)
		if len(l.Old.Lines) != len(l.New.Lines) {
			t.Fatalf("the sides are out of step: %+v", l)
		}
		for content, side := range map[string]comparison.Side{old: l.Old, now: l.New} {
			lines, rows, seen := text.SplitLines(content), strings.Split(side.Text, "\n"), 0
			for i, number := range side.Lines {
				if number == 0 {
					continue
				}
				seen++
				if number != seen || rows[i] != strings.TrimRight(lines[number-1], "\r\n") {
					t.Fatalf("row %d of %+v is wrong", i+1, side)
				}
			}
			if seen != len(lines) {
				t.Fatalf("%+v lacks lines of %q", side, content)
			}
		}
	})
}
