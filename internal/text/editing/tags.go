package editing

import (
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/internal/text/syntax"
)

var (
	// unfinishedTag matches an opening tag that lacks only its ">", with the character before it.
	unfinishedTag = regexp.MustCompile(`(\w?)<([A-Za-z][\w:.-]*)(?:\s(?:[^<>"]|"[^"]*")*)?$`)
	closingTag    = regexp.MustCompile(`^</[\w:.-]+>`)
	anyTag        = regexp.MustCompile(`<(/?)([A-Za-z][\w:.-]*)(?:[^<>"]|"[^"]*")*>`)

	neverClosed = strings.Fields("area base br col embed hr img input link meta source track wbr")
)

// closerOfTag gives the closing tag for the element whose opening tag a ">" at an offset finishes, or "".
func (s State) closerOfTag(at int) string {
	language := s.Syntax.Language
	match := unfinishedTag.FindStringSubmatch(s.Text.Slice(at-contextReach, at))
	switch {
	case !language.Markup || match == nil || strings.ContainsAny(s.Text.Slice(at-1, at), "/=") || s.InProse(at):
		return ""
	case language == syntax.Razor && match[1] != "": // a generic type
		return ""
	case language != syntax.XML && slices.Contains(neverClosed, match[2]):
		return ""
	}
	closer := "</" + match[2] + ">"
	if strings.Contains(s.Text.Slice(at, min(End(s.Text, at), at+contextReach)), closer) && !slices.Contains(s.Closers, at+len(closer)-1) {
		return ""
	}
	return closer
}

// addedTag gives the length of the closing tag at an offset, if it was added automatically.
func (s State) addedTag(at int) int {
	size := len(closingTag.FindString(s.Text.Slice(at, at+contextReach)))
	if size == 0 || !slices.Contains(s.Closers, at+size-1) {
		return 0
	}
	return size
}

// EnclosingElement names the element that is open at an offset, as far as the text shortly before it tells.
func (s State) EnclosingElement(at int) string {
	var open []string
	for _, tag := range anyTag.FindAllStringSubmatch(s.Text.Slice(at-8*text.LongLine, at), -1) {
		if tag[1] != "" {
			open = open[:max(len(open)-1, 0)]
		} else if !strings.HasSuffix(tag[0], "/>") {
			open = append(open, tag[2])
		}
	}
	if len(open) == 0 {
		return ""
	}
	return open[len(open)-1]
}
