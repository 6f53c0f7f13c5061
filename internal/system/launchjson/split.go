package launchjson

import (
	"regexp"
	"strings"
	"unicode"
)

// Split divides a command line as a shell would, without expanding anything. A
// backslash escapes only a quote or a space, so that Windows paths stay whole.
func Split(line string) []string {
	words, started := []string{}, false
	var word strings.Builder
	var quote rune
	runes := []rune(line)
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == '\\' && i+1 < len(runes) &&
			(quote == 0 && strings.ContainsRune(`"' `, runes[i+1]) || quote == '"' && runes[i+1] == '"'):
			i++
			word.WriteRune(runes[i])
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && unicode.IsSpace(r):
			if started {
				words = append(words, word.String())
				word.Reset()
			}
			started = false
			continue
		default:
			word.WriteRune(r)
		}
		started = true
	}
	if started {
		words = append(words, word.String())
	}
	return words
}

var bareWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// Join writes words as a line that Split, or a POSIX shell, divides into them again.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !bareWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
