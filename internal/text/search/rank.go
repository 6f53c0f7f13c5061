package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Rank keeps the items whose name a partly typed word could mean, and puts the likeliest first. Equally likely items
// keep their order.
func Rank[T any](items []T, word string, name func(T) string) []T {
	if word == "" {
		return items
	}
	var ranks [5][]T
	lower := strings.ToLower(word)
	for _, item := range items {
		rank := 0
		switch full := name(item); {
		case full == word:
		case strings.HasPrefix(full, word):
			rank = 1
		case len(full) >= len(word) && strings.EqualFold(full[:len(word)], word):
			rank = 2
		case humps(full, lower, true):
			rank = 3
		case humps(full, lower, false):
			rank = 4
		default:
			continue
		}
		ranks[rank] = append(ranks[rank], item)
	}
	return slices.Concat(ranks[:]...)
}

// humps reports whether word, which is in lower case, consists of the beginnings of the parts of name, as "wrl" does
// for WriteLine. If anchored is set, word must start with the first part.
func humps(name, word string, anchored bool) bool {
	const maxLetters = 63
	letters := []rune(word)
	if len(letters) > maxLetters {
		return false
	}
	// Bit n is set if n letters of word can be matched. In the mask ever, the match may end anywhere so far. In the mask
	// running, it must end at the previous rune.
	ever, running, previous := uint64(1), uint64(0), utf8.RuneError
	for at, r := range name {
		from := running
		if at == 0 || unicode.IsUpper(r) || previous == '_' {
			from = ever
		}
		running, previous = 0, r
		for n, letter := range letters {
			if from&(1<<n) != 0 && letter == unicode.ToLower(r) {
				running |= 1 << (n + 1)
			}
		}
		ever |= running
		if anchored {
			ever &^= 1
		}
	}
	return ever&(1<<len(letters)) != 0
}
