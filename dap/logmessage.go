package dap

import (
	"regexp"
	"strconv"
	"strings"
)

// interpolate replaces each {expression} of a log message. Braces nest, those in
// quotes do not count, and \{ is a brace itself.
func interpolate(text string, value func(expression string) string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (text[i+1] == '{' || text[i+1] == '}') {
			i++
		} else if end := closingBrace(text[i:]); end > 0 {
			out.WriteString(value(text[i+1 : i+end]))
			i += end
			continue
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// closingBrace finds the partner of the brace that text starts with, or gives 0.
func closingBrace(text string) int {
	if text[0] != '{' {
		return 0
	}
	depth, quote := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return 0
}

var escape = regexp.MustCompile(`\\(u[0-9A-Fa-f]{4}|.)`)

// Unquote gives the text of a value that is shown as a string literal, and any other value as it is.
func Unquote(value string) string {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return value
	}
	return escape.ReplaceAllStringFunc(value[1:len(value)-1], func(sequence string) string {
		if sequence == `\0` {
			return "\x00"
		} else if text, err := strconv.Unquote(`"` + sequence + `"`); err == nil {
			return text
		}
		return sequence
	})
}
