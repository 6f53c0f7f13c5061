package syntax

import "flightdeck/internal/text"

// lookBack is how many earlier lines are lexed to learn the state after a jump. Only a string or a comment that is
// longer than this can get the wrong colour.
const lookBack = 1000

// maxStates bounds the memory used while paging through a huge file.
const maxStates = 20 * lookBack

// Highlighter returns the tokens of any line of a changing text. It remembers the lexer's state at the lines around
// that line.
type Highlighter struct {
	Language *Language

	first   int     // states[0] is the state before this line
	states  []State // the state before each line
	scratch []Token
}

// Invalidate says that the text may have changed at a line and anywhere after it.
func (h *Highlighter) Invalidate(line int) {
	h.states = h.states[:min(max(line-h.first+1, 0), len(h.states))]
}

// Tokens gives a line's tokens, which are valid until the next call.
func (h *Highlighter) Tokens(in text.Snapshot, line int) []Token {
	if len(h.states) == 0 || line < h.first || line > h.first+len(h.states)+lookBack {
		h.first, h.states = max(line-lookBack, 1), append(h.states[:0], State{})
	}
	if line-h.first > maxStates && len(h.states) > maxStates/2 {
		h.first, h.states = h.first+maxStates/2, append(h.states[:0], h.states[maxStates/2:]...)
	}
	for last := h.first + len(h.states) - 1; last < line; last++ {
		h.lex(in, last)
	}
	h.lex(in, line)
	return h.scratch
}

func (h *Highlighter) lex(in text.Snapshot, line int) {
	state := h.states[line-h.first]
	h.scratch = h.scratch[:0]
	if start, end := in.LineStart(line), in.LineEnd(line); end-start <= text.LongLine {
		h.scratch, state = h.Language.Lex(in.Slice(start, end), state, h.scratch)
	}
	if line-h.first == len(h.states)-1 {
		h.states = append(h.states, state)
	}
}

// KindAt is the kind of the byte at offset.
func (h *Highlighter) KindAt(in text.Snapshot, offset int) Kind {
	line := in.LineAt(offset)
	offset -= in.LineStart(line)
	for _, token := range h.Tokens(in, line) {
		if token.Start <= offset && offset < token.End {
			return token.Kind
		}
	}
	return Text
}

// Prose reports whether a kind is a string or a comment, where brackets and names mean nothing.
func (k Kind) Prose() bool { return k == String || k == Comment }

// LanguageOf gives the language in which a line starts. That is C# inside a code block of Razor, unless a tag starts the line.
func (h *Highlighter) LanguageOf(in text.Snapshot, line int) *Language {
	if h.Language.embedded == nil || in.Byte(in.IndentEnd(line)) == '<' {
		return h.Language
	}
	h.Tokens(in, line)
	if h.states[line-h.first].depth > 0 {
		return h.Language.embedded
	}
	return h.Language
}
