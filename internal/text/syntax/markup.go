package syntax

import (
	"strings"

	"flightdeck/internal/text"
)

// razorLines are the words after "@" that turn the rest of the line into code.
var razorLines = words("addTagHelper attribute implements inherits inject layout model namespace page rendermode "+
	"section typeparam using",
	"do for foreach if lock switch try while")

func isName(r rune) bool { return text.IsWord(r) || r == '-' || r == ':' || r == '.' }

func (x *lexer) markup() {
	for x.at < len(x.line) {
		switch rest := x.rest(); {
		case x.inTag:
			x.tagToken()
		case x.depth > 0 && !strings.HasPrefix(strings.TrimSpace(x.line), "<"):
			x.codeBlock()
		case x.startRegion():
		case rest[0] == '<' && len(rest) > 1 && rest[1] != ' ':
			x.at += 1 + span(rest[1:], func(r rune) bool { return r == '/' || r == '?' || r == '!' })
			x.take(span(x.rest(), isName), Keyword)
			x.inTag = true
		case rest[0] == '@' && x.embedded != nil:
			x.transition()
		default:
			x.at += max(span(rest, text.IsWord), 1)
		}
	}
}

func (x *lexer) tagToken() {
	switch rest := x.rest(); rest[0] {
	case '>':
		x.at, x.inTag = x.at+1, false
	case '"', '\'':
		size := strings.IndexByte(rest[1:], rest[0])
		if size < 0 {
			size = len(rest)
		}
		x.take(size+2, String)
	default:
		if size := span(rest, isName); size > 0 {
			x.take(size, Property)
		} else {
			x.at++
		}
	}
}

// transition lexes what follows an "@" in Razor.
func (x *lexer) transition() {
	// An escaped "@", or an e-mail address.
	if strings.HasPrefix(x.rest(), "@@") || x.at > 0 && text.IsWord(rune(x.line[x.at-1])) {
		x.at = min(x.at+2, len(x.line))
		return
	}
	word := x.rest()[1:][:span(x.rest()[1:], text.IsWord)]
	switch {
	case word == "code" || word == "functions" || strings.HasPrefix(x.rest(), "@{"):
		x.take(1+len(word), Control)
		x.depth = 1
	case razorLines[word] != Text:
		x.take(1+len(word), Control)
		x.embed(len(x.line))
	default:
		x.take(1, Control)
		end := x.at + span(x.rest(), func(r rune) bool { return text.IsWord(r) || r == '.' })
		if strings.HasPrefix(x.line[end:], "(") {
			end += balanced(x.line[end+1:], '(', ')') + 2
		}
		x.embed(end)
	}
}

func (x *lexer) embed(end int) {
	inner := lexer{Language: x.embedded, line: x.line[:end], at: x.at, tokens: x.tokens}
	inner.code(end)
	x.tokens, x.at = inner.tokens, end
}

// codeBlock lexes code up to the brace that ends it. The depth is 1 until the opening brace has been seen.
func (x *lexer) codeBlock() {
	markup := x.Language
	x.Language = x.embedded
	for x.depth > 0 && x.at < len(x.line) {
		switch c := x.line[x.at]; {
		case c == '{' && x.depth < 255:
			x.depth++
		case c == '}' && x.depth > 2:
			x.depth--
		case c == '}':
			x.depth = 0
		}
		x.codeToken()
	}
	x.Language = markup
}
