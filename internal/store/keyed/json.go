package keyed

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"flightdeck/internal/store"
)

// ReadJSON reads a file with store.ReadText, and parses it.
func ReadJSON(file string) (Value, error) {
	text, err := store.ReadText(file)
	if err != nil {
		return Value{}, err
	}
	return ParseJSON(file, text)
}

// ParseJSON parses UTF-8 text, which may have comments and trailing commas. Every error is a store.Problem in file.
func ParseJSON(file string, text []byte) (Value, error) {
	root, err := ParseJSONSyntax(file, text)
	if err != nil {
		return Value{}, err
	}
	lines := lineCounter{text: string(text), line: 1}
	return convert(root, &lines), nil
}

// ParseJSONSyntax is ParseJSON for a caller that changes the file and writes it back.
// It returns the syntax tree, which keeps the comments and the white space.
func ParseJSONSyntax(file string, text []byte) (hujson.Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return hujson.Value{}, &store.Problem{File: file, Line: 1, Message: "the file is empty"}
	}
	if offset := tooDeep(text); offset >= 0 {
		return hujson.Value{}, store.TooDeep(file, store.LineAt(text, offset))
	}
	// The library requires a line end after a comment on the last line.
	root, err := hujson.Parse(append(slices.Clip(text), '\n'))
	if err != nil {
		return hujson.Value{}, syntaxProblem(file, text, err)
	}
	return root, nil
}

// tooDeep finds the bracket that exceeds the nesting limit, or returns -1. It must run before the parser, which
// recurses without a limit.
func tooDeep(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case bytes.HasPrefix(rest, []byte("//")):
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			i += len(comment)
		case bytes.HasPrefix(rest, []byte("/*")):
			comment, _, _ := bytes.Cut(rest[2:], []byte("*/"))
			i += len(comment) + len("/**/") - 1
		case rest[0] == '{', rest[0] == '[':
			depth++
			if depth > store.MaxDepth {
				return i
			}
		case rest[0] == '}', rest[0] == ']':
			depth--
		}
	}
	return -1
}

var libraryError = regexp.MustCompile(`(?s)^hujson: line (\d+), column \d+: (.*)$`)

func syntaxProblem(file string, text []byte, err error) *store.Problem {
	match := libraryError.FindStringSubmatch(err.Error())
	if match == nil {
		return store.AsProblem(file, err)
	}
	line, _ := strconv.Atoi(match[1])
	line = min(line, store.LineAt(text, len(bytes.TrimRight(text, " \t\r\n"))))
	cause, _, _ := strings.Cut(match[2], "\n")
	switch {
	case store.ConflictAt(text, line):
		cause = store.ConflictMessage
	case strings.Contains(cause, "unexpected EOF"):
		cause = "unexpected end of the file: a closing brace, bracket or quote is missing"
	case strings.HasPrefix(cause, `invalid literal: "`):
		cause = fmt.Sprintf(`%.80s: a string ends on its own line, and a backslash in it is written \\`, cause)
	}
	return &store.Problem{File: file, Line: line, Message: fmt.Sprintf("not valid JSON: %.200s", cause)}
}

func convert(from hujson.Value, lines *lineCounter) Value {
	value := Value{Line: lines.at(from.StartOffset)}
	switch parsed := from.Value.(type) {
	case *hujson.Object:
		value.Kind = Object
		for _, member := range parsed.Members {
			name, item := convert(member.Name, lines), convert(member.Value, lines)
			item.Key, item.Line = name.Text, name.Line
			value.Items = append(value.Items, item)
		}
	case *hujson.Array:
		value.Kind = Array
		for _, element := range parsed.Elements {
			value.Items = append(value.Items, convert(element, lines))
		}
	case hujson.Literal:
		switch parsed.Kind() {
		case 'n':
			value.Kind = Null
		case 't', 'f':
			value.Kind, value.Text = Boolean, string(parsed)
		case '"':
			value.Kind, value.Text = String, parsed.String()
		default:
			value.Kind, value.Text = Number, string(parsed)
		}
	}
	return value
}
