package editing

import (
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/internal/text/syntax"
)

const (
	openers = "([{"
	closers = ")]}"
	// pairsBefore lists the characters before which a typed bracket gets its closing bracket.
	pairsBefore = " \t\r\n)]};,.:=>\x00"
)

// Undo takes back one word at a time. A space starts an undo group, and the word after it joins that group.
const (
	groupTyping   = "typing"
	groupDeleting = "deleting"
)

var forHead = regexp.MustCompile(`\bfor$`)

// StartsWord reports whether typing r should begin a new undo group.
func (s State) StartsWord(r rune) bool {
	return r == ' ' && s.Text.Byte(s.Primary().Start()-1) != ' '
}

// Type types a character, pairing brackets and quotes.
func (s State) Type(r rune) Result {
	typed, closer := string(r), s.closerOf(r)
	return s.each(groupTyping, func(o text.Selection) outcome {
		switch start, end := o.Start(), o.End(); {
		case o.Empty() && slices.Contains(s.Closers, end) && rune(s.Text.Byte(end)) == r:
			return replace(end+1, end+1, "")
		case closer != "" && !o.Empty():
			wrapped := replace(start, end, typed+s.Text.Slice(start, end)+closer)
			wrapped.anchor, wrapped.caret = o.Anchor-start+1, o.Caret-start+1
			return wrapped
		case closer != "" && s.wantsPair(end, typed == closer):
			pair := around(end, end, typed, closer)
			pair.Start, pair.closes = s.outdentBrace(&pair, r), true
			return pair
		case r == ';' && o.Empty() && s.pastBrackets(end) > end:
			return s.endStatement(s.pastBrackets(end))
		case r == '>' && o.Empty() && s.closerOfTag(end) != "":
			pair := around(end, end, typed, s.closerOfTag(end))
			pair.closes = true
			return pair
		case r == '/' && o.Empty() && s.Text.Byte(end-1) == '<': // the person writes the closing tag after all
			return replace(end, end+s.addedTag(end), typed)
		case r == '}' && o.Empty():
			return s.closeBrace(end)
		default:
			return replace(start, end, typed)
		}
	})
}

// pastBrackets gives the offset after the closing brackets at an offset, where a semicolon belongs. In the head of a for
// loop, it stops before the head's own bracket.
func (s State) pastBrackets(at int) int {
	if language := s.Syntax.Language; language != syntax.CSharp && language != syntax.Razor || s.InProse(at) {
		return at
	}
	end := at
	for ; s.Text.Byte(end) == ')' || s.Text.Byte(end) == ']'; end++ {
		opener, found := s.enclosing(end, '(', ')', -1, NearReach)
		if found && s.Text.Byte(end) == ')' && forHead.MatchString(s.codeBefore(opener)) {
			return end
		}
	}
	if after := s.Text.SkipForward(end, isBlank); after == End(s.Text, end) || strings.IndexByte(";}/", s.Text.Byte(after)) >= 0 {
		return end
	}
	return at
}

func (s State) endStatement(at int) outcome {
	if s.Text.Byte(at) == ';' {
		return replace(at+1, at+1, "")
	}
	return replace(at, at, ";")
}

func (s State) closerOf(r rune) string {
	if i := strings.IndexRune(openers, r); i >= 0 {
		return closers[i : i+1]
	}
	if strings.ContainsRune(s.Syntax.Language.Quotes, r) {
		return string(r)
	}
	return ""
}

func (s State) wantsPair(at int, quote bool) bool {
	if strings.IndexByte(pairsBefore, s.Text.Byte(at)) < 0 {
		return false
	}
	before, _ := s.Text.RuneBefore(at)
	return !quote || !text.IsWord(before) && before != '"' && before != '\\' && !s.InProse(at)
}

// InProse reports whether a caret at offset is inside a string or comment.
func (s State) InProse(offset int) bool {
	if offset == 0 {
		return false
	}
	before := s.Syntax.KindAt(s.Text, offset-1)
	if !before.Prose() || s.Syntax.KindAt(s.Text, offset) == before {
		return before.Prose()
	}
	last := s.Text.Byte(offset - 1)
	return before == syntax.Comment && s.Text.Slice(offset-2, offset) != "*/" ||
		before == syntax.String && strings.IndexByte("\"'`{", last) < 0
}

// outdentBrace moves a "{" at the start of a line back under the "if" that it belongs to.
func (s State) outdentBrace(o *outcome, typed rune) (start int) {
	line := s.Text.LineAt(o.Start)
	if typed != '{' || line == 1 || !s.blank(line) || !s.governsNext(line-1) {
		return o.Start
	}
	indent := s.indentOf(line - 1)
	o.Text, o.anchor, o.caret = indent+o.Text, o.anchor+len(indent), o.caret+len(indent)
	return s.Text.LineStart(line)
}

// closeBrace aligns a "}" at the start of a line with the line that opened its block.
func (s State) closeBrace(at int) outcome {
	line := s.Text.LineAt(at)
	if at <= s.Text.IndentEnd(line) {
		if opener, found := s.enclosing(at, '{', '}', -1, FarReach); found {
			return replace(s.Text.LineStart(line), at, s.indentOf(s.Text.LineAt(opener))+"}")
		}
	}
	return replace(at, at, "}")
}

// Insert replaces every selection with the same text, verbatim.
func (s State) Insert(inserted string) Result {
	return s.each("", func(o text.Selection) outcome { return replace(o.Start(), o.End(), inserted) })
}

// Backspace deletes the selection. Without one, it deletes a character, an empty pair of brackets or quotes, or one
// step of indentation.
func (s State) Backspace() Result {
	return s.each(groupDeleting, func(o text.Selection) outcome {
		at := o.Caret
		line := s.Text.LineAt(at)
		switch before := s.Text.Byte(at - 1); {
		case !o.Empty():
			return replace(o.Start(), o.End(), "")
		case slices.Contains(s.Closers, at) && s.closerOf(rune(before)) == s.Text.Slice(at, at+1):
			return replace(at-1, at+1, "")
		case before == ' ' && at <= s.Text.IndentEnd(line):
			surplus := (s.Text.Cell(at, s.Style.TabWidth)-1)%s.Style.Indent + 1
			return replace(max(at-surplus, s.Text.SkipBack(at, func(r rune) bool { return r == ' ' })), at, "")
		}
		return replace(s.Text.Previous(at), at, "")
	})
}

// Delete deletes the selection. Without one, it deletes from the caret to where a motion leads.
func (s State) Delete(motion Motion) Result {
	return s.each(groupDeleting, func(o text.Selection) outcome {
		if o.Empty() {
			o.Caret = motion(s.Text, o.Caret)
		}
		return replace(o.Start(), o.End(), "")
	})
}

// Complete replaces the word before every caret. It is for a completion that changes nothing else in the file.
func (s State) Complete(word string) Result {
	return s.each("", func(o text.Selection) outcome {
		return replace(s.Text.SkipBack(o.Start(), text.IsWord), o.End(), word)
	})
}
