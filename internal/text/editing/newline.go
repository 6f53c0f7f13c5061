package editing

import (
	"regexp"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/internal/text/syntax"
)

// contextReach is how many bytes of a line are read to choose the indentation of the next line.
const contextReach = 1024

var (
	// header matches a statement whose body is the next line, unless a brace follows.
	header = regexp.MustCompile(`^(?:(?:\} *)?(?:else +)?(?:if|for|foreach|while|await foreach) *\(.*\)|(?:\} *)?else)$`)
	// openTag matches a line that ends with an element that is not closed yet.
	openTag   = regexp.MustCompile(`<[\w:.-]+(?:\s[^<>]*[^<>/])?\s*>$`)
	caseLabel = regexp.MustCompile(`^(?:case\b.*|default):$`)
)

// codeBefore returns a line's text up to an offset, without the white space around it.
func (s State) codeBefore(offset int) string {
	return strings.TrimSpace(s.Text.Slice(max(s.Text.LineStart(s.Text.LineAt(offset)), offset-contextReach), offset))
}

func (s State) governsNext(line int) bool {
	code := s.codeBefore(s.Text.LineEnd(line))
	return s.languageOf(line).LineComment == "//" && header.MatchString(code) &&
		strings.Count(code, "(") == strings.Count(code, ")")
}

// Newline breaks the line, and indents the new one.
func (s State) Newline() Result {
	return s.each("", func(o text.Selection) outcome {
		start, line := o.Start(), s.Text.LineAt(o.Start())
		lineStart := s.Text.LineStart(line)
		if start <= s.Text.IndentEnd(line) && !s.blank(line) {
			return replace(lineStart, o.End(), s.eol()+s.Text.Slice(lineStart, start))
		}
		end, indent := s.Text.SkipForward(o.End(), isBlank), s.Text.Slice(lineStart, min(start, s.Text.IndentEnd(line)))
		if s.blank(line) {
			return replace(lineStart, end, s.eol()+indent)
		}
		inner := s.eol() + s.indentAfter(start)
		if s.splitsPair(start, end) {
			return around(start, end, inner, s.eol()+indent)
		}
		return replace(start, end, inner)
	})
}

func (s State) splitsPair(start, end int) bool {
	code := s.codeBefore(start)
	if s.Syntax.Language.Markup && openTag.MatchString(code) {
		return s.Text.Slice(end, end+2) == "</"
	}
	i := strings.IndexByte(closers, s.Text.Byte(end))
	return i >= 0 && strings.HasSuffix(code, openers[i:i+1]) && !s.InProse(start)
}

// indentAfter returns the text with which a new line starts after a line break at offset.
func (s State) indentAfter(offset int) string {
	line, code := s.Text.LineAt(offset), s.codeBefore(offset)
	language := s.languageOf(line)
	switch {
	case code == "":
	case language == syntax.CSharp && strings.HasPrefix(code, "///") && !s.endsDocumentation(line, code):
		return s.indentOf(line) + "/// "
	case s.InProse(offset):
	case strings.ContainsAny(code[len(code)-1:], openers), language.ColonIndents && strings.HasSuffix(code, ":"),
		language.Markup && openTag.MatchString(code), caseLabel.MatchString(code),
		offset == s.Text.LineEnd(line) && s.governsNext(line):
		return s.indentation(s.depth(line) + s.Style.Indent)
	case strings.HasSuffix(code, ";"):
		for line > 1 && s.governsNext(line-1) {
			line--
		}
	}
	return s.indentOf(line)
}

// endsDocumentation reports whether a documentation comment is complete, and its member is still to be written.
func (s State) endsDocumentation(line int, code string) bool {
	return strings.HasSuffix(code, "</summary>") && (s.blank(line+1) || s.startsWith(line+1, "}"))
}

// LineBelow opens a new line below the line of each caret.
func (s State) LineBelow() Result {
	return s.each("", func(o text.Selection) outcome {
		end := End(s.Text, o.End())
		return replace(end, end, s.eol()+s.indentAfter(end))
	})
}

// LineAbove opens a new line above the line of each caret.
func (s State) LineAbove() Result {
	return s.each("", func(o text.Selection) outcome {
		line := s.Text.LineAt(o.Start())
		indent, start := s.indentOf(line), s.Text.LineStart(line)
		if strings.IndexByte(closers, s.Text.Byte(s.Text.IndentEnd(line))) >= 0 {
			indent = s.indentation(s.depth(line) + s.Style.Indent)
		}
		return around(start, start, indent, s.eol())
	})
}
