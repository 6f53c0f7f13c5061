package roslyn

import (
	"fmt"
	"unicode/utf16"

	"flightdeck/internal/dotnet/librarysource"
)

// Position is a place in a file. Lines and columns count from 1, columns in
// UTF-16 units. File is absolute, or relative to the workspace.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Span is a range of a file, whose end is exclusive. In answers, a File inside the workspace is relative to the
// workspace, with forward slashes.
type Span struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

// Start is where the span begins.
func (s Span) Start() Position { return Position{File: s.File, Line: s.Line, Column: s.Column} }

// Edit replaces a span with text. The edits of one answer do not overlap, and refer to the text as it was before any of
// them. Within each file the last edit comes first, so they can be applied one by one in order.
type Edit struct {
	Span
	Text string `json:"text"`
	// Basis is the [Fingerprint] of the whole text that the server saw in the file.
	// The edit must not be applied to any other text.
	Basis string `json:"basis"`
}

// Fingerprint is the server's digest of a text: FNV-1a over its UTF-16 units and a final line feed.
// A byte that is not UTF-8 counts as U+FFFD, which is how the server receives it.
func Fingerprint(text string) string {
	const offset, prime = 14695981039346656037, 1099511628211
	hash := uint64(offset)
	var units [2]uint16
	for _, character := range text + "\n" {
		for _, unit := range utf16.AppendRune(units[:0], character) {
			hash = (hash ^ uint64(unit)) * prime
		}
	}
	return fmt.Sprintf("%016x", hash)
}

// Diagnostic is one message of the compiler.
type Diagnostic struct {
	ID       string `json:"id"`
	Severity string `json:"severity"` // error or warning
	Message  string `json:"message"`
	Span
}

// Symbol is a declaration.
type Symbol struct {
	Name string `json:"name"`
	// Kind is namespace, class, struct, interface, enum, record, delegate, method,
	// constructor, property, field, constant, event, local or parameter.
	Kind string `json:"kind"`
	// Symbol is the full name, such as Shop.Pricing.Total.
	Symbol    string `json:"symbol"`
	Signature string `json:"signature"`
	// External is set for a symbol of a library or a source generator.
	External bool `json:"external,omitempty"`
	// Listed is set when there is no source, and the span lies in a generated listing of the type's declarations.
	Listed bool `json:"listed,omitempty"`
	// Needs are the files that would each lead to better source, best first. See [Client.FetchDefinition].
	Needs []librarysource.Need `json:"needs,omitempty"`
	// Span covers the name.
	Span
}

// String gives the signature and where it is.
func (s Symbol) String() string {
	return fmt.Sprintf("%s at %s:%d:%d", s.Signature, s.File, s.Line, s.Column)
}

// Reference is one use of a symbol.
type Reference struct {
	Span
	// Text is the source line, trimmed.
	Text string `json:"text"`
	// From is the member or type that holds the use, and To the one it names.
	From string `json:"from"`
	To   string `json:"to"`
	// Declaration is set where the symbol is declared rather than used.
	Declaration bool `json:"declaration,omitempty"`
}
