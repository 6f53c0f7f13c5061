package ui

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// Count writes a number of things, as in "1 file" and "2 files".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// ShortPlace writes a place without its folder, as in "Pricing.cs:31". It leaves out a line of 0.
func ShortPlace(file string, line int) string {
	switch {
	case file == "":
		return ""
	case line == 0:
		return filepath.Base(file)
	}
	return fmt.Sprintf("%s:%d", filepath.Base(file), line)
}

// Sentence starts a message with a capital letter.
func Sentence(message string) string {
	_, size := utf8.DecodeRuneInString(message)
	return strings.ToUpper(message[:size]) + message[size:]
}
