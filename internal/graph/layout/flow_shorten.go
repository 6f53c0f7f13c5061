package layout

import (
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/graph"
)

// widestNote is the width of a statement or of a returned value beside a line.
const widestNote = 220

var dottedName = regexp.MustCompile(`\b[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+`)

// vagueNames say nothing without what they belong to.
var vagueNames = strings.Fields("Any Contains ContainsKey Count EndsWith Equals HasValue Id IsEmpty Key Length Name None " +
	"StartsWith ToString TryGetValue Type Value")

// shortened wraps code to at most some lines. It first leaves out what qualifies the names, the names of types before
// the others, and then the end. Hovering shows the whole.
func (p pen) shortened(code string, width float64, most int) []string {
	short, lines := code, p.font.Wrap(code, noteStyle, width)
	for _, variablesToo := range []bool{false, true} {
		// Without its variables, an assignment such as a.Name = b.Name would say nothing.
		if len(lines) > most && (!variablesToo || most > 1) {
			short = dottedName.ReplaceAllStringFunc(code, func(name string) string { return unqualified(name, variablesToo) })
			lines = p.font.Wrap(short, noteStyle, width)
		}
	}
	if len(lines) > most {
		lines = append(lines[:most-1], p.cutOff(lastFrom(short, lines[:most-1]), width))
	}
	return lines
}

// lastFrom gives what follows the first lines of a wrapped text.
func lastFrom(text string, lines []string) string {
	text = strings.Join(strings.Fields(text), " ")
	for _, line := range lines {
		text = strings.TrimSpace(strings.TrimPrefix(text, line))
	}
	return text
}

// cutOff ends a line with an ellipsis where the width is used up.
func (p pen) cutOff(line string, width float64) string {
	width -= p.font.Width("…", noteStyle)
	for i, char := range line {
		width -= p.font.Width(string(char), noteStyle)
		if width < 0 {
			return strings.TrimSpace(line[:i]) + "…"
		}
	}
	return line
}

func (p pen) shortNote(code string) string { return strings.Join(p.shortened(code, widestNote, 1), "") }

// arguments gives the code of a call without its method's name, unless a variable comes before that. It is empty for
// a call that has neither.
func (p pen) arguments(call graph.Node) string {
	before, after, found := strings.Cut(call.Detail, "(")
	switch {
	case call.Changes && strings.Contains(before, "."):
		return strings.Join(p.shortened(call.Detail, widestLabel, 1), "")
	case !found || after == ")":
		return ""
	}
	return strings.Join(p.shortened("("+after, widestLabel, 1), "")
}

func unqualified(name string, variablesToo bool) string {
	parts := strings.Split(name, ".")
	if isType := name[0] >= 'A' && name[0] <= 'Z'; !isType && !variablesToo {
		return name
	}
	first := len(parts) - 1
	for first > 0 && slices.Contains(vagueNames, strings.TrimSuffix(parts[first], "?")) {
		first--
	}
	return strings.Join(parts[first:], ".")
}
