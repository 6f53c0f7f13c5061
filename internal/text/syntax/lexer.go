package syntax

import (
	"strings"
	"unicode/utf8"

	"flightdeck/internal/text"
)

// Kind decides a token's colour.
type Kind uint8

// The kinds of token.
const (
	Text Kind = iota
	Keyword
	Control
	Type
	Function
	Property
	String
	Number
	Comment
	Kinds // the number of kinds
)

// Token is a stretch of a line, in bytes. Text between tokens is of kind Text.
type Token struct {
	Start, End int
	Kind       Kind
}

// State records the string, comment or block that a line leaves open for the next line.
type State struct {
	region *region
	quotes uint8 // how many quotes close the open raw string
	inTag  bool
	depth  uint8 // how many braces are open in code inside markup
}

// maxHoleDepth keeps a line of nested interpolations from taking quadratic time.
const maxHoleDepth = 4

type lexer struct {
	*Language
	State
	line   string
	at     int
	holes  int
	tokens []Token
}

// Lex appends a line's tokens, in order, and returns the state after it.
func (l *Language) Lex(line string, state State, tokens []Token) ([]Token, State) {
	if l == Plain || l.Library != "" && !l.Markup {
		return tokens, state
	}
	x := lexer{Language: l, State: state, line: line, tokens: tokens}
	if x.region != nil {
		x.finishRegion(0)
	}
	if l.Markup {
		x.markup()
	} else {
		x.directiveLine()
		x.code(len(line))
	}
	return x.tokens, x.State
}

func (x *lexer) rest() string { return x.line[x.at:] }

// take makes a token of the next size bytes.
func (x *lexer) take(size int, kind Kind) {
	start := x.at
	x.at = min(x.at+size, len(x.line))
	x.emit(start, kind)
}

func (x *lexer) emit(start int, kind Kind) {
	if kind != Text && start < x.at {
		x.tokens = append(x.tokens, Token{start, x.at, kind})
	}
}

// span is the length of the run at the start of s whose runes match.
func span(s string, match func(rune) bool) int {
	return len(s) - len(strings.TrimLeftFunc(s, match))
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' }

func (x *lexer) directiveLine() {
	indent := span(x.line, isSpace)
	if x.at > 0 || x.directive == 0 || indent == len(x.line) || x.line[indent] != x.directive {
		return
	}
	x.at = indent
	if x.directive == '[' {
		x.take(strings.LastIndexByte(x.rest(), ']')+1, Type)
	} else {
		x.take(1+span(x.rest()[1:], text.IsWord), Control)
	}
}

func (x *lexer) code(end int) {
	for x.at < end {
		x.codeToken()
	}
}

func (x *lexer) codeToken() {
	r, size := utf8.DecodeRuneInString(x.rest())
	switch {
	case r >= '0' && r <= '9':
		x.number()
	case text.IsWord(r):
		x.word()
	case isSpace(r) || !x.startRegion():
		x.at += size
	}
}

func (x *lexer) number() {
	size := span(x.rest(), text.IsWord)
	if after := x.rest()[size:]; len(after) > 1 && after[0] == '.' && after[1] >= '0' && after[1] <= '9' {
		size += 1 + span(after[1:], text.IsWord)
	}
	x.take(size, Number)
}

func (x *lexer) word() {
	size := span(x.rest(), text.IsWord)
	if x.keyMark != 0 {
		size = span(x.rest(), func(r rune) bool { return text.IsWord(r) || r == '-' || r == '.' })
	}
	word, after := x.rest()[:size], x.rest()[size:]
	kind := x.words[word]
	switch {
	case x.isKey(after):
		kind = Property
	case kind != Text && (x.at == 0 || x.line[x.at-1] != '.' && x.line[x.at-1] != '@'):
	case x.keyMark != 0:
		kind = Text
	case strings.HasSuffix(x.line[:x.at], "new "):
		kind = Type
	case strings.HasPrefix(after, "("):
		kind = Function
	case word[0] >= 'A' && word[0] <= 'Z' && declares(after):
		kind = Type
	default:
		kind = Text
	}
	x.take(size, kind)
}

// declares guesses whether a capitalised word is a type, from the text that follows the word.
func declares(after string) bool {
	after = strings.TrimPrefix(after, "?")
	return strings.HasPrefix(after, "<") || strings.HasPrefix(after, "[]") || strings.HasPrefix(after, ">") ||
		strings.HasPrefix(after, " ") && span(after[1:], text.IsWord) > 0
}

func (x *lexer) isKey(after string) bool {
	after = after[span(after, isSpace):]
	return x.keyMark != 0 && after != "" && after[0] == x.keyMark
}

func (x *lexer) startRegion() bool {
	for i := range x.regions {
		region := &x.regions[i]
		if !strings.HasPrefix(x.rest(), region.open) ||
			region.character && region.kind == String && !holdsCharacter(x.rest()) {
			continue
		}
		start := x.at
		x.at += len(region.open)
		if region.kind == Text {
			return true
		}
		if region.raw {
			extra := span(x.rest(), func(r rune) bool { return r == '"' })
			x.at, x.quotes = x.at+extra, uint8(min(len(`"""`)+extra, 255))
		}
		x.region = region
		x.finishRegion(start)
		return true
	}
	return false
}

// holdsCharacter tells a character literal from the apostrophes in F#'s type parameters and names.
func holdsCharacter(s string) bool {
	r, size := utf8.DecodeRuneInString(s[1:])
	return r == '\\' || strings.HasPrefix(s[1+size:], "'")
}

func (x *lexer) finishRegion(start int) {
	region, closer := x.region, x.region.close
	if region.raw {
		closer = strings.Repeat(closer, int(x.quotes))
	}
	closed := false
	for closer != "" && !closed && x.at < len(x.line) {
		switch rest := x.rest(); {
		case region.escapes && rest[0] == '\\', region.doubled && strings.HasPrefix(rest, `""`), region.hole == "{" &&
			strings.HasPrefix(rest, "{{"):
			x.at = min(x.at+2, len(x.line))
		case strings.HasPrefix(rest, closer):
			x.at, closed = x.at+len(closer), true
		case region.hole != "" && strings.HasPrefix(rest, region.hole) && x.holes < maxHoleDepth:
			start = x.hole(start)
		default:
			x.at++
		}
	}
	if closer == "" {
		x.at = len(x.line)
	}
	if region.kind == String && x.isKey(x.rest()) {
		x.emit(start, Property)
	} else {
		x.emit(start, region.kind)
	}
	if closed || !region.multiline {
		x.region, x.quotes = nil, 0
	}
}

// hole lexes the code inside an interpolated string, and returns the offset at which the string continues.
func (x *lexer) hole(start int) int {
	x.at += len(x.region.hole)
	size := balanced(x.rest(), '{', '}')
	if size < 0 {
		return start
	}
	x.emit(start, String)
	inner := lexer{Language: x.Language, line: x.line[:x.at+size], at: x.at, holes: x.holes + 1, tokens: x.tokens}
	inner.code(len(inner.line))
	x.tokens, x.at = inner.tokens, len(inner.line)
	return x.at
}

// balanced finds the bracket that closes one that was opened just before s. It returns -1 if there is none.
func balanced(s string, opener, closer byte) int {
	depth := 1
	for i := range len(s) {
		switch s[i] {
		case opener:
			depth++
		case closer:
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}
