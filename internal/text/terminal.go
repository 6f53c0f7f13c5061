package text

import "strings"

// StripTerminalCodes removes colour codes, window titles and other codes that mean nothing outside a terminal. An
// incomplete code stays. A regular expression would be too slow for a program that floods its output.
func StripTerminalCodes(output string) string {
	var plain strings.Builder
	for {
		at := strings.IndexByte(output, '\x1b')
		if at < 0 && plain.Cap() == 0 {
			return output
		} else if at < 0 {
			plain.WriteString(output)
			return plain.String()
		}
		plain.Grow(len(output))
		if length := codeLength(output[at:]); length > 0 {
			plain.WriteString(output[:at])
			output = output[at+length:]
		} else {
			plain.WriteString(output[:at+1])
			output = output[at+1:]
		}
	}
}

// codeLength returns the length of the terminal code that code starts with, or 0 if that code is incomplete.
func codeLength(code string) int {
	if len(code) < 2 {
		return 0
	}
	switch code[1] {
	case '[':
		for i := 2; i < len(code) && code[i] >= ' ' && code[i] <= '~'; i++ {
			if code[i] >= '@' {
				return i + 1
			}
		}
	case ']':
		if end := 2 + strings.IndexAny(code[2:], "\a\x1b"); end > 1 && code[end] == '\a' {
			return end + 1
		} else if end > 1 && strings.HasPrefix(code[end:], "\x1b\\") {
			return end + 2
		}
	case '(', ')':
		if len(code) > 2 && code[2] >= '0' {
			return 3
		}
	case '=', '>', '7', '8', 'c':
		return 2
	}
	return 0
}
