package terminal

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// Link is a part of the output that names a web page, or may name a file.
type Link struct {
	Range
	// Address is set for a web page, and File otherwise. Line and Column are zero if the output gives none.
	Address, File string
	Line, Column  int
}

// linkReach is how many bytes on each side of the pointer are searched for a link.
const linkReach = 1024

var (
	webAddress = regexp.MustCompile("https?://[^\\s<>\"'`]*[^\\s<>\"'`.,;:!?)\\]]")
	// fileEnd matches the end of a file's name, with a line as the compiler, .NET, Python and most other tools print it.
	fileEnd = regexp.MustCompile(
		`(\.\w+)+(?:\((\d+)(?:, ?(\d+))?[\d,]*\)|:line (\d+)|", line (\d+)|:(\d+)(?::(\d+))?)?|\w():(\d+)(?::(\d+))?`)
)

// Links gives what the text at a place may be a link to, likeliest first. A file's name can hold spaces, so only the disk
// can tell where it starts.
func (f *Frame) Links(at Place) (links []Link) {
	l := f.lineOf(at.Row)
	if at.Column >= f.Row(at.Row).Width() {
		return nil
	}
	offset := l.offset(at)
	skipped := max(offset-linkReach, 0)
	text, offset := l.text[skipped:min(offset+linkReach, len(l.text))], offset-skipped
	for _, match := range webAddress.FindAllStringIndex(text, -1) {
		if match[0] <= offset && offset < match[1] {
			return []Link{{Range: l.between(skipped+match[0], skipped+match[1]), Address: text[match[0]:match[1]]}}
		}
	}
	for _, match := range fileEnd.FindAllStringSubmatchIndex(text, -1) {
		if match[1] <= offset {
			continue
		}
		number := func(groups ...int) (value int) {
			for _, group := range groups {
				if match[2*group] >= 0 {
					value, _ = strconv.Atoi(text[match[2*group]:match[2*group+1]])
				}
			}
			return value
		}
		nameEnd := cmp.Or(max(match[3], 0), match[17])
		for start := range min(offset+1, nameEnd) {
			if text[start] != ' ' && (start == 0 || strings.IndexByte(" \"'`([<=:", text[start-1]) >= 0) {
				links = append(links, Link{
					Range: l.between(skipped+start, skipped+match[1]), File: text[start:nameEnd],
					Line: number(2, 4, 5, 6, 9), Column: number(3, 7, 10),
				})
			}
		}
		if len(links) > maxLinks {
			break
		}
	}
	return links
}

// maxLinks bounds the names that are looked for on the disk.
const maxLinks = 100
