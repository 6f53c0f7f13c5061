package ui

import (
	"sort"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
)

// telling is how many bytes of the part that differs are enough to tell two names apart.
const telling = 5

// EllipsizeStart is Ellipsize for a text whose first spare bytes matter least. If cutting the end would leave little else,
// it first gives up as many of those as it must, in whole words.
func EllipsizeStart(text string, spare int, width, size float32, style fyne.TextStyle) string {
	fits := func(s string) bool { return Ellipsize(s, width, size, style) == oneLine(s) }
	cut := Ellipsize(text, width, size, style)
	if spare <= 0 || fits(text) || len(cut)-len("…") >= spare+telling {
		return cut
	}
	starts := wordStarts(text, spare)
	if len(starts) > 0 {
		first := sort.Search(len(starts)-1, func(i int) bool { return fits("…" + text[starts[i]:]) })
		text = "…" + text[starts[first]:]
	}
	return Ellipsize(text, width, size, style)
}

// SharedStart counts the bytes of the whole words with which a name begins as one of the others does.
func SharedStart(name string, others ...string) int {
	longest := 0
	for _, other := range others {
		same := 0
		for same < min(len(name), len(other)) && name[same] == other[same] {
			same++
		}
		if other != name {
			longest = max(longest, same)
		}
	}
	if starts := wordStarts(name, longest); len(starts) > 0 {
		return starts[len(starts)-1]
	}
	return 0
}

// wordStarts lists where the words after the first begin, up to an offset. A capital after a small letter begins a word.
func wordStarts(text string, upTo int) (starts []int) {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at, r := range text {
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		if at > 0 && at <= upTo && inWord(r) && (!inWord(before) || unicode.IsUpper(r) && !unicode.IsUpper(before)) {
			starts = append(starts, at)
		}
	}
	return starts
}
