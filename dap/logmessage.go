package dap

import "strings"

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
