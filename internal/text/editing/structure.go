package editing

import (
	"slices"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/internal/text/syntax"
)

// These limit how many lines are searched for a matching bracket.
const (
	NearReach = 150    // on each keystroke, which is more than a screen
	FarReach  = 20_000 // on request
)

// Partner finds the bracket beside offset and the one that matches it.
func (s State) Partner(offset, reach int) (bracket, partner int, found bool) {
	for _, at := range []int{offset, offset - 1} {
		c := s.Text.Byte(at)
		opens, closes := strings.IndexByte(openers, c), strings.IndexByte(closers, c)
		switch {
		case opens < 0 && closes < 0 || s.Syntax.KindAt(s.Text, at).Prose():
			continue
		case opens >= 0:
			partner, found = s.enclosing(at+1, closers[opens], c, 1, reach)
		default:
			partner, found = s.enclosing(at, openers[closes], c, -1, reach)
		}
		return at, partner, found
	}
	return 0, 0, false
}

// enclosing finds the first bracket want that has no partner, going forward (1) or back (-1) from offset.
func (s State) enclosing(offset int, want, other byte, direction, reach int) (at int, found bool) {
	depth := 0
	for line := s.Text.LineAt(offset); reach > 0 && line >= 1 && line <= s.Text.Lines(); line, reach = line+direction,
		reach-1 {
		start, end := s.Text.LineStart(line), s.Text.LineEnd(line)
		if end-start > text.LongLine {
			break
		}
		for _, at := range s.brackets(line, s.Text.Slice(start, end), want, other, direction) {
			switch {
			case start+at >= offset != (direction > 0):
			case s.Text.Byte(start+at) == other:
				depth++
			case depth == 0:
				return start + at, true
			default:
				depth--
			}
		}
	}
	return 0, false
}

// brackets lists the places where the code of a line has either of two brackets.
func (s State) brackets(line int, content string, a, b byte, direction int) (places []int) {
	for i := range len(content) {
		if content[i] == a || content[i] == b {
			places = append(places, i)
		}
	}
	if places == nil {
		return nil
	}
	tokens := s.Syntax.Tokens(s.Text, line)
	places = slices.DeleteFunc(places, func(i int) bool {
		return slices.ContainsFunc(tokens, func(t syntax.Token) bool { return t.Kind.Prose() && t.Start <= i && i < t.End })
	})
	if direction < 0 {
		slices.Reverse(places)
	}
	return places
}

// ToBracket is the motion to the bracket that matches the one at the caret, or else to the end of the caret's block.
func (s State) ToBracket(_ text.Snapshot, offset int) int {
	if _, partner, found := s.Partner(offset, FarReach); found {
		return partner
	}
	if end, found := s.enclosing(offset, '}', '{', 1, FarReach); found {
		return end
	}
	return offset
}

func (s State) startsWith(line int, prefix string) bool {
	code := s.Text.IndentEnd(line)
	return s.Text.Slice(code, code+len(prefix)) == prefix
}

func (s State) loneBrace(line int) bool {
	return s.startsWith(line, "{") && s.Text.LineEnd(line) == s.Text.IndentEnd(line)+1
}

// Foldable reports whether a line heads a region or an indented block. A brace
// on a line of its own belongs to the line above.
func (s State) Foldable(line int) bool {
	if line >= s.Text.Lines() || s.blank(line) {
		return false
	}
	if s.loneBrace(line) && line > 1 && !s.blank(line-1) && s.depth(line-1) == s.depth(line) {
		return false
	}
	next := line + 1
	if s.blank(next) {
		next++
	}
	return s.startsWith(line, "#region") || s.loneBrace(next) && s.depth(next) == s.depth(line) && next == line+1 ||
		!s.blank(next) && s.depth(next) > s.depth(line)
}

// FoldEnd is the last line that folding a Foldable line hides.
func (s State) FoldEnd(line int) int {
	if s.startsWith(line, "#region") {
		return s.regionEnd(line)
	}
	last, depth := line, s.depth(line)
	if s.loneBrace(line + 1) {
		last++
	}
	for next := last + 1; next <= s.Text.Lines(); next++ {
		switch {
		case s.blank(next) || s.Syntax.Language == syntax.CSharp && s.Text.Byte(s.Text.LineStart(next)) == '#':
		case s.depth(next) > depth:
			last = next
		case s.loneBrace(line+1) && s.startsWith(next, "}"):
			return next
		default:
			return last
		}
	}
	return last
}

func (s State) regionEnd(line int) int {
	for next, depth := line+1, 1; next <= s.Text.Lines(); next++ {
		if s.startsWith(next, "#region") {
			depth++
		} else if s.startsWith(next, "#endregion") {
			depth--
			if depth == 0 {
				return next
			}
		}
	}
	return line
}
