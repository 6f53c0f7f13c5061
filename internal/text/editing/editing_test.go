package editing_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
	"flightdeck/internal/text/editorconfig"
	"flightdeck/internal/text/syntax"
)

type (
	state  = editing.State
	result = editing.Result
)

// parse reads a text in which "|" marks a caret, and "^" marks the anchor of the next caret.
func parse(file, marked string) state {
	s := state{Style: editorconfig.Default, Syntax: &syntax.Highlighter{Language: syntax.For(file)}}
	plain, anchor := "", -1
	for _, r := range marked {
		switch {
		case r == '^':
			anchor = len(plain)
		case r == '|' && anchor >= 0:
			s.Selections, anchor = append(s.Selections, text.Selection{Anchor: anchor, Caret: len(plain)}), -1
		case r == '|':
			s.Selections = append(s.Selections, text.Caret(len(plain)))
		default:
			plain += string(r)
		}
	}
	s.Text = text.New(plain)
	return s
}

func show(s state) string {
	var marks []text.Edit
	for _, o := range s.Selections {
		marks = append(marks, text.Edit{Start: o.Caret, End: o.Caret, Text: "|"})
		if !o.Empty() {
			marks = append(marks, text.Edit{Start: o.Anchor, End: o.Anchor, Text: "^"})
		}
	}
	return s.Text.Apply(text.Ordered(marks)).String()
}

func apply(s state, r result) state {
	s.Closers = slices.DeleteFunc(slices.Clone(s.Closers), r.Edits.Replaces)
	for i, closer := range s.Closers {
		s.Closers[i] = r.Edits.Map(closer)
	}
	s.Text, s.Selections, s.Closers = s.Text.Apply(r.Edits), r.Selections, append(s.Closers, r.Closers...)
	s.Syntax.Invalidate(1)
	return s
}

func selecting(choose func(state) []text.Selection) func(state) result {
	return func(s state) result { return result{Selections: choose(s)} }
}

func moving(motion editing.Motion) func(state) result {
	return selecting(func(s state) []text.Selection { return s.Move(motion, false) })
}

// keys are the actions that a test's script names by one character. Any other character is typed.
var keys = map[rune]func(state) result{
	'\n': state.Newline, '\t': state.Tab, '\b': state.Backspace, '¢': state.ToggleComment, '✂': state.Cut,
	'⌦': func(s state) result {
		return s.Delete(editing.Right)
	}, '⌫': func(s state) result { return s.Delete(editing.WordLeft) },
	'⇤': func(s state) result { return s.Indent(-1) }, '✗': state.DeleteLines, '↲': state.LineBelow, '↱': state.LineAbove,
	'↑': func(s state) result { return s.MoveLines(-1) }, '↓': func(s state) result { return s.MoveLines(1) },
	'⇈': func(s state) result { return s.DuplicateLines(false) }, '⇊': func(s state) result { return s.DuplicateLines(true) },
	'⇒': moving(editing.WordRight), '⇐': moving(editing.WordLeft), '⇱': moving(editing.Home), '⇲': moving(editing.End),
	'⊕': selecting(state.SelectNext), '⊛': selecting(state.SelectOccurrences), '≡': selecting(state.SelectLines),
	'⇄': selecting(func(s state) []text.Selection { return s.Move(s.ToBracket, false) }),
	'⎘': func(s state) result { return s.Paste(s.Copy()) }, '⎗': func(s state) result { return s.Paste("1\n2", false) },
}

func press(s state, key rune) result {
	if action, found := keys[key]; found {
		return action(s)
	}
	return s.Type(key)
}

func TestActions(t *testing.T) {
	for _, c := range []struct{ name, file, before, script, after string }{
		{"pairs are typed over", "a.cs", "|", `f("a", b[0]);`, `f("a", b[0]);|`},
		{"a semicolon steps over brackets", "a.cs", "|", "f(g[h(1;", "f(g[h(1)]);|"},
		{"and over a semicolon behind them", "a.cs", "f(1|); // x", ";", "f(1);| // x"},
		{"but not out of a for loop's head", "a.cs", "|", "for (i = f(1;;", "for (i = f(1);;|)"},
		{"nor out of a string, or into a chain", "a.cs", "f(\"a|\")\ng(|).h()", ";", "f(\"a;|\")\ng(;|).h()"},
		{"a tag is closed", "a.csproj", "|", `<A B="1 > 0">x`, `<A B="1 > 0">x|</A>`},
		{"a closing tag can be typed all the same", "a.razor", "|", "<p>x</p>", "<p>x</p>|"},
		{"an empty element is not closed", "a.html", "|", "<br><a/>", "<br><a/>|"},
		{"nor is a generic type", "a.razor", "|", "List<int>", "List<int>|"},
		{"Razor's code is indented and commented as C#", "a.razor", "@code {\n  if (a)|", "\nb();¢", "@code {\n  if (a)\n      // b();|"},
		{"SQL comments", "a.sql", "a|", "¢", "-- a|"},
		{"a Dockerfile's comments", "Dockerfile.dev", "a|", "¢", "# a|"},
		{"CSS comments", "a.css", "a|b", "¢", "/* a|b */"},
		{"no pair before a word", "a.cs", "|x", "(", "(|x"},
		{"a closer that was there stays", "a.cs", "f(g(|)", ")", "f(g()|)"},
		{"an apostrophe in a comment is single", "a.cs", "// a |", "'", "// a '|"},
		{"an empty pair goes together", "a.cs", "|", "(\b", "|"},
		{"a selection is wrapped", "a.cs", "^a|", `("`, `("^a|")`},
		{"a block under an if", "a.cs", "    |", "if (a)\n{\nb();", "    if (a)\n    {\n        b();|\n    }"},
		{"a lone statement under an if", "a.cs", "|", "if (a)\nb();\nc", "if (a)\n    b();\nc|"},
		{"a closing brace finds its line", "a.cs", "  {\n      \"}\";\n      |", "}", "  {\n      \"}\";\n  }|"},
		{"blank lines keep no spaces", "a.cs", "  a|", "\n\n", "  a\n\n  |"},
		{"new lines end as the file's do", "a.cs", "a|\r\nb", "\n", "a\r\n|\r\nb"},
		{"documentation goes on", "a.cs", "  /// a|", "\n", "  /// a\n  /// |"},
		{"finished documentation leaves room for its member", "a.cs", "  /// </summary>|\n}", "\n",
			"  /// </summary>\n  |\n}"},
		{"a colon opens a block in Python", "a.py", "|", "if a:\n", "if a:\n    |"},
		{"an element opens up", "a.xml", "<a>|</a>", "\n", "<a>\n    |\n</a>"},
		{"Tab goes to the next stop", "a.cs", "ab|", "\t", "ab  |"},
		{"Backspace goes to the last stop", "a.cs", "      |a", "\b", "    |a"},
		{"Tab indents lines", "a.cs", "^a\n\nb\n|c", "\t", "^    a\n\n    b\n|c"},
		{"outdent", "a.cs", "\t  a|", "⇤⇤", "a|"},
		{"whole characters are deleted", "a.cs", "e\u0301👩‍👩‍👧|\r\nx", "\b\b⌦", "|x"},
		{"words", "a.cs", "|order.Lines += 1", "⇒⇒_⇒_⇐⇐⇐", "order.|Lines_ +=_ 1"},
		{"deleting a word", "a.cs", "one two|", "⌫", "one |"},
		{"Home goes to the code, then the edge", "a.cs", "  ab|", "⇱x⇱⇱", "|  xab"},
		{"comments line up", "a.cs", "^  a\n\n    b|", "¢", "^  // a\n\n  //   b|"},
		{"comments come off", "a.toml", "^# a\n#b|", "¢", "^a\nb|"},
		{"XML comments", "a.csproj", "  <a|/>", "¢", "  <!-- <a|/> -->"},
		{"XML comments come off", "a.csproj", "  <a|/>", "¢¢", "  <a|/>"},
		{"a line moves to the end", "a.cs", "a|1\r\nb\r\nc", "↓↓↓", "b\r\nc\r\na|1"},
		{"lines move up", "a.cs", "a\n^b\nc\n|d", "↑", "^b\nc\n|a\nd"},
		{"duplicate down", "a.cs", "|a", "⇊", "a\n|a"},
		{"duplicate up", "a.cs", "a|", "⇈", "a|\na"},
		{"the last line is deleted", "a.cs", "abc\nd|", "✗", "a|bc"},
		{"lines above and below", "a.cs", "  a|b", "↲x↱", "  ab\n  |\n  x"},
		{"the next whole word joins", "a.cs", "a|b abc ab ab", "⊕⊕x", "x| abc x| ab"},
		{"all occurrences", "a.cs", "x x| x", "⊛yz\b", "y| y| y|"},
		{"carets that meet become one", "a.cs", "a|b|", "\b", "|"},
		{"a line is pasted above", "a.cs", "a|b\nc", "⎘", "ab\na|b\nc"},
		{"a line goes to each cursor", "a.cs", "a| b|", "⎗", "a1| b2|"},
		{"pasted lines end as the file's do", "a.cs", "|\r\n", "⎗", "1\r\n2|\r\n"},
		{"brackets in strings do not count", "a.cs", "f|(\")\" /* ) */\n)", "⇄", "f(\")\" /* ) */\n|)"},
	} {
		s := parse(c.file, c.before)
		for _, key := range c.script {
			s = apply(s, press(s, key))
		}
		if got := show(s); got != c.after {
			t.Errorf("%s: got %q, want %q", c.name, got, c.after)
		}
	}
}

func TestNoActionLeavesACaretOutsideTheText(t *testing.T) {
	script := []rune(`a ("{}`)
	for key := range keys {
		script = append(script, key)
	}
	slices.Sort(script)
	parts := []string{"a", "|", "^", "\n", "\r\n", "  ", "\t", "{", "}", "(", "\"", "// ", "<!--", "-->", "日", "if (a)"}
	rapid.Check(t, func(t *rapid.T) {
		s := parse(rapid.SampledFrom([]string{"a.cs", "a.xml"}).Draw(t, "file"),
			strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "text"), "")+"|")
		s.Selections = editing.Merge(s.Selections)
		for _, key := range rapid.SliceOf(rapid.SampledFrom(script)).Draw(t, "keys") {
			r := press(s, key)
			if !slices.Equal(r.Edits, text.Ordered(r.Edits)) {
				t.Fatalf("%q on %q: the edits overlap: %v", key, show(s), r.Edits)
			}
			before := show(s)
			s = apply(s, r)
			if slices.ContainsFunc(s.Selections, func(o text.Selection) bool {
				return o.Start() < 0 || o.End() > s.Text.Len()
			}) {
				t.Fatalf("%q on %q selects %v of %q", key, before, s.Selections, s.Text)
			}
		}
	})
}

func TestFolding(t *testing.T) {
	s := parse("a.cs", "class A\n{\n    void B()\n    {\n        c();\n\n    }\n    #region d\n    int e;\n    "+
		"#endregion\n}\nlast|")
	var all []editing.Fold
	for line := 1; line <= s.Text.Lines(); line++ {
		if s.Foldable(line) {
			all = append(all, editing.Fold{Head: line, Last: s.FoldEnd(line)})
		}
	}
	if want := []editing.Fold{{1, 11}, {3, 7}, {8, 10}}; !slices.Equal(all, want) {
		t.Fatalf("the folds are %v, want %v", all, want)
	}
	var folds editing.Folds
	expect := func(what string, want ...int) {
		t.Helper()
		for row, line := range want {
			if folds.Line(row) != line || folds.Row(line) != row {
				t.Fatalf("%s: row %d shows line %d, want %d", what, row, folds.Line(row), line)
			}
		}
	}
	follow := func(edit text.Edit) {
		before := s.Text
		s.Text = s.Text.Apply(text.Edits{edit})
		folds.Follow(text.Change{Before: before, After: s.Text, Edits: text.Edits{edit}})
	}
	folds.Add(all...)
	expect("all folded", 1, 12)
	folds.Reveal(3)
	expect("the class opened", 1, 2, 3, 8, 11, 12)
	follow(text.Edit{Text: "\n"})
	expect("a line added above", 1, 2, 3, 4, 9, 12, 13)
	follow(text.Edit{Start: s.Text.LineStart(10), End: s.Text.LineStart(10), Text: "x"})
	expect("an edit inside the region", 1, 2, 3, 4, 9, 10, 11, 12)
}
