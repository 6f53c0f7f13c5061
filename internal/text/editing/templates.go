package editing

import (
	"regexp"
	"strings"

	"flightdeck/internal/text"
)

var typeHeader = regexp.MustCompile(`^(?:\w+ +)*?(?:record +)?(?:class|struct|record) +(\w+)`)

// Indented fits a text of several lines into the line of an offset. Each tab that starts one of its lines stands for one
// step of indentation.
func (s State) Indented(template string, at int) string {
	lines := strings.Split(strings.ReplaceAll(template, "\r\n", "\n"), "\n")
	depth := s.depth(s.Text.LineAt(at))
	for i, line := range lines {
		if code := strings.TrimLeft(line, "\t"); i > 0 && line != "" {
			lines[i] = s.indentation(depth+(len(line)-len(code))*s.Style.Indent) + code
		}
	}
	return strings.Join(lines, s.eol())
}

// EnclosingType names the class, struct or record around an offset, going by indentation. It is "" if there is none.
func (s State) EnclosingType(at int) string {
	from := s.Text.LineAt(at)
	for line, depth := from-1, s.depth(from); line >= max(from-FarReach, 1); line-- {
		if s.blank(line) || s.startsWith(line, "{") || s.depth(line) >= depth {
			continue
		}
		if match := typeHeader.FindStringSubmatch(s.codeBefore(s.Text.LineEnd(line))); match != nil {
			return match[1]
		}
	}
	return ""
}

// StartsDocumentation reports whether the caret ends a line of three slashes, above code that has no such comment yet.
func (s State) StartsDocumentation() bool {
	caret := s.Primary().Caret
	line := s.Text.LineAt(caret)
	return len(s.Selections) == 1 && caret == s.Text.LineEnd(line) && s.codeBefore(caret) == "///" &&
		(line == 1 || !s.startsWith(line-1, "///")) && line < s.Text.Lines() &&
		(text.IsWord(rune(s.Text.Byte(s.Text.IndentEnd(line+1)))) || s.startsWith(line+1, "["))
}
