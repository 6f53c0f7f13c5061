package text_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"flightdeck/internal/text"
)

// pieces are the texts that make positions hard to get right. They are halves of line ends and of runes, wide
// characters, and runs that are long enough to span several leaves of the tree.
var pieces = []string{
	"a", "word ", "\n", "\r", "\r\n", "\t", "é", "e\u0301", "日本", "😀", "\xff", "\xe6", "\x97\xa5", "\xf0\x9f",
	strings.Repeat("x", 700), strings.Repeat("\r\n", 400), strings.Repeat("語😀", 200),
}

var anyText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 10), func(parts []string) string {
	return strings.Join(parts, "")
})

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func anyEdits(t *rapid.T, size int) text.Edits {
	return text.Ordered(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) text.Edit {
		start := rapid.IntRange(0, size).Draw(t, "start")
		return text.Edit{Start: start, End: rapid.IntRange(start, min(size, start+1500)).Draw(t, "end"),
			Text: anyText.Draw(t, "text")}
	}), 1, 3).Draw(t, "edits"))
}

func naiveApply(model string, edits text.Edits) string {
	for _, edit := range slices.Backward(edits) {
		model = model[:edit.Start] + edit.Text + model[edit.End:]
	}
	return model
}

func agree(t *rapid.T, got text.Snapshot, model string) {
	lines := strings.Split(lineEnds.Replace(model), "\n")
	if got.String() != model || got.Len() != len(model) || got.Lines() != len(lines) {
		t.Fatalf("%d lines %q, want %d lines %q", got.Lines(), got, len(lines), model)
	}
	line, start := rapid.IntRange(1, len(lines)).Draw(t, "line"), 0
	for _, before := range lines[:line-1] {
		start += len(before) + 1
		if strings.HasPrefix(model[start-1:], "\r\n") {
			start++
		}
	}
	if got.Line(line) != lines[line-1] || got.LineStart(line) != start {
		t.Fatalf("line %d is %q at %d, want %q at %d", line, got.Line(line), got.LineStart(line), lines[line-1], start)
	}
	var boundaries []int
	for at := range lines[line-1] + "." {
		boundaries = append(boundaries, at)
	}
	at := rapid.SampledFrom(boundaries).Draw(t, "boundary")
	want := text.Position{Line: line, Column: len(utf16.Encode([]rune(lines[line-1][:at]))) + 1}
	if got.Position(start+at) != want || got.Offset(want) != start+at {
		t.Fatalf("offset %d is %v, and %v is offset %d", start+at, got.Position(start+at), want, got.Offset(want))
	}
}

// The seed of a failure is printed, and -rapid.seed repeats it.
func TestBufferAgreesWithANaiveModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		history, at := []string{anyText.Draw(t, "first")}, 0
		buffer := text.NewBuffer(text.New(history[0]), nil)
		first := buffer.Current()
		t.Repeat(map[string]func(*rapid.T){
			"edit": func(t *rapid.T) {
				edits := anyEdits(t, len(history[at]))
				buffer.Apply(buffer.Current(), text.Transaction{Edits: edits})
				history, at = append(history[:at+1], naiveApply(history[at], edits)), at+1
			},
			"undo": func(*rapid.T) { buffer.Undo(); at = max(at-1, 0) },
			"redo": func(*rapid.T) { buffer.Redo(); at = min(at+1, len(history)-1) },
			"": func(t *rapid.T) {
				agree(t, buffer.Current().Text, history[at])
				if (buffer.Current().State == first.State) != (at == 0) {
					t.Fatalf("the state is wrong %d steps from the start", at)
				}
			},
		})
		replayed := first.Text.String()
		for _, change := range first.Later() {
			replayed = naiveApply(replayed, change.Edits)
		}
		if replayed != history[at] || first.Text.String() != history[0] {
			t.Fatal("the first revision and its changes do not lead to the text")
		}
	})
}

func TestAPlaceOutsideTheTextIsClamped(t *testing.T) {
	for _, content := range append([]string{""}, pieces...) {
		in := text.New(content)
		for _, n := range []int{-50, -1, 0, 1, 2, in.Len(), in.Len() + 1, in.Len() + 500} {
			for i, offset := range []int{
				in.Next(n), in.Previous(n), in.Snap(n), in.LineStart(n), in.LineEnd(n), in.IndentEnd(n), in.AtCell(n, n, 4),
				in.Offset(text.Position{Line: n, Column: n}), in.Offset(in.Position(n)),
			} {
				if offset < 0 || offset > in.Len() {
					t.Errorf("lookup %d of %d in %.20q gives %d", i, n, content, offset)
				}
			}
		}
	}
}

func TestAnEditForAnOldRevisionIsRefusedAndCanBeRebased(t *testing.T) {
	buffer := text.NewBuffer(text.New("one two"), nil)
	old, late := buffer.Current(), text.Edits{{Start: 4, End: 7, Text: "2"}}
	buffer.Apply(old, text.Transaction{Edits: text.Edits{{Text: "zero "}}})
	if buffer.Apply(old, text.Transaction{Edits: late}) != nil {
		t.Fatal("a stale edit was applied")
	}
	now, rebased := old.Rebase(late)
	if got := buffer.Apply(now, text.Transaction{Edits: rebased}).Text.String(); got != "zero one 2" {
		t.Fatalf("got %q", got)
	}
}

func TestDiffAndTrimmingKeepTheResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := text.New(anyText.Draw(t, "old"))
		edits := anyEdits(t, old.Len())
		want := old.Apply(edits).String()
		if got := old.Apply(text.Diff(old, want)).String(); got != want {
			t.Fatalf("the diff gives %q, want %q", got, want)
		}
		if one := edits[:1]; old.Apply(text.Edits{one[0].Trimmed(old)}).String() != old.Apply(one).String() {
			t.Fatal("trimming changed the result")
		}
	})
}

func TestDiffLinesFindsTheFewestChanges(t *testing.T) {
	got := text.DiffLines(strings.Fields("a b c d e f"), strings.Fields("a X c e f g h"))
	if want := []text.Hunk{{2, 1, 2, 1}, {4, 1, 4, 0}, {7, 0, 6, 2}}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestDiffLinesLeavesEqualLinesAloneAmongManyChanges(t *testing.T) {
	for name, c := range map[string]struct{ every, removed, added int }{
		"scattered edits":       {every: 7, removed: 1, added: 1},
		"scattered insertions":  {every: 5, added: 2},
		"a few large additions": {every: 500, added: 300},
		"a few large rewrites":  {every: 500, removed: 120, added: 150},
	} {
		var old, now []string
		var want []text.Hunk
		for line := range 1500 {
			if line%c.every == c.every/2 {
				want = append(want, text.Hunk{len(old) + 1, c.removed, len(now) + 1, c.added})
				old = append(old, slices.Repeat([]string{fmt.Sprint("old ", line)}, c.removed)...)
				now = append(now, slices.Repeat([]string{fmt.Sprint("new ", line)}, c.added)...)
			}
			old, now = append(old, fmt.Sprint(line)), append(now, fmt.Sprint(line))
		}
		if got := text.DiffLines(old, now); !slices.Equal(got, want) {
			t.Errorf("%s: %d hunks instead of %d: %v", name, len(got), len(want), got[:min(len(got), 5)])
		}
	}
}

func TestALineFollowsItsCode(t *testing.T) {
	before := text.New("a\n  b\nc\n")
	for name, c := range map[string]struct {
		edit text.Edit
		line int
		kept bool
	}{
		"a line above":           {text.Edit{Text: "x\n"}, 3, true},
		"Enter before the code":  {text.Edit{Start: 4, End: 4, Text: "\n  "}, 3, true},
		"Enter after the code":   {text.Edit{Start: 5, End: 5, Text: "\n  "}, 2, true},
		"joined to the previous": {text.Edit{Start: 1, End: 4}, 1, true},
		"rewritten":              {text.Edit{Start: 2, End: 6, Text: "B\n"}, 2, true},
		"deleted":                {text.Edit{Start: 2, End: 6}, 2, false},
	} {
		edits := text.Edits{c.edit}
		if line, kept := (text.Change{Before: before, After: before.Apply(edits),
			Edits: edits}).MapLine(2); line != c.line || kept != c.kept {
			t.Errorf("%s: line %d, kept %t", name, line, kept)
		}
	}
}

func TestTheCaretStopsBetweenWholeCharacters(t *testing.T) {
	clusters := []string{"a", "\t", "日", "e\u0301", "👩‍👩‍👧", "🇳🇱", "\xff", "\u200b", "\r\n"}
	cells := []int{0, 1, 4, 6, 7, 9, 11, 12, 13}
	in, at := text.New(strings.Join(clusters, "")), 0
	for i, cluster := range clusters {
		next := at + len(cluster)
		if in.Next(at) != next || in.Previous(next) != at || in.Snap(next-1) != at || in.Cell(at, 4) != cells[i] ||
			in.AtCell(1, cells[i], 4) != at {
			t.Errorf("%q at %d: next %d, previous %d, cell %d", cluster, at, in.Next(at), in.Previous(next), in.Cell(at, 4))
		}
		at = next
	}
}

var encoded = []struct{ bytes, text, name string }{
	{"", "", "UTF-8"},
	{"\xef\xbb\xbfé\r\n", "é\r\n", "UTF-8 with BOM"},
	{"é \xff\xc3\n", "é \xff\xc3\n", "UTF-8"},
	{"caf\xe9 \x80", "café €", "Windows-1252"},
	{"\xff\xfea\x00\x3d\xd8\x00\xde", "a😀", "UTF-16 LE"},
	{"\xfe\xff\x00a", "a", "UTF-16 BE"},
}

func TestEncodingsAreRecognised(t *testing.T) {
	for _, c := range encoded {
		if got, encoding, err := text.Decode([]byte(c.bytes)); err != nil || got != c.text || encoding.String() != c.name {
			t.Errorf("%q is %q in %v (%v)", c.bytes, got, encoding, err)
		}
	}
	for _, binary := range []string{"MZ\x90\x00\x03\x00\x00\x00", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"} {
		if _, _, err := text.Decode([]byte(binary)); !errors.Is(err, text.ErrBinary) {
			t.Errorf("%q: %v", binary, err)
		}
	}
}

func TestAChosenCharsetOpensWhatLooksBinary(t *testing.T) {
	const data = "\xff\xfe\x00\x00a\x00\x00\x00"
	got, encoding, err := text.DecodeAs([]byte(data), "UTF-32 LE")
	if again, _ := encoding.Encode(text.New(got)); err != nil || got != "a" || string(again) != data {
		t.Fatalf("got %q (%v), which is saved as %q", got, err, again)
	}
}

func FuzzDecodingLosesNoByte(f *testing.F) {
	for _, c := range encoded {
		f.Add([]byte(c.bytes))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		decoded, encoding, err := text.Decode(data)
		if err != nil {
			return
		}
		if again, err := encoding.Encode(text.New(decoded)); err != nil || !bytes.Equal(again, data) {
			t.Fatalf("%v gives %q back (%v)", encoding, again, err)
		}
	})
}
