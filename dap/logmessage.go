package dap

import (
	"regexp"
	"strconv"
	"strings"
)

// interpolate replaces each {expression} in a log message with its value. Braces may nest, braces in quotes do not
// count, and \{ stands for a literal brace.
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

// closingBrace finds the brace that closes the one at the start of text. It returns 0 if there is none.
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
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return 0
}

var escape = regexp.MustCompile(`\\(u[0-9A-Fa-f]{4}|.)`)

// Unquote returns the content of a value that is shown as a string literal. It returns any other value unchanged.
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
