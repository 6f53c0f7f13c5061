package debug

import (
	"regexp"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/text"
)

// inlineReach is how many lines above the execution point get inline values, which is about one tall screen.
const inlineReach = 80

// inlineWidth is how long a line may be with its values, and still show whole in a narrow editor.
const inlineWidth = 72

// InlineValue is a local to show at the end of a line.
type InlineValue struct {
	Line        int
	Name, Value string
	Changed     bool
}

// codeWord matches a name. It also matches a dot before a name, comments and plain strings, so that the names in those
// are not taken for variables.
var codeWord = regexp.MustCompile(`//.*|\$"|"(?:[^"\\]|\\.)*"|\.?[\pL_][\pL\pN_]*`)

// inlineValues puts each local beside its last mention at or above the frame's line that has room for it, or else beside
// the one that has most. It matches words instead of asking Roslyn,
// so that the values appear at once and in any language.
func inlineValues(source text.Snapshot, frame dap.Frame, locals []VariableRow) (values []InlineValue) {
	waiting := map[string]VariableRow{}
	for _, row := range locals {
		if row.Depth == 0 && !row.Failed && row.Name != "this" {
			waiting[row.Name] = row
		}
	}
	function, _, _ := strings.Cut(frame.Name, "(")
	function = function[strings.LastIndexByte(function, '.')+1:]
	function, _, _ = strings.Cut(function, "<")
	indent := func(line int) int { return source.IndentEnd(line) - source.LineStart(line) }
	body, here := indent(frame.Line), strings.TrimSpace(source.Line(frame.Line))
	if here == "{" || here == "}" || strings.Contains(here, "=>") { // these may be no deeper than the function's header
		body++
	}
	var names []string
	mentions := map[string][]int{}
	for line := frame.Line; line >= max(1, frame.Line-inlineReach); line-- {
		header := false
		for _, word := range codeWord.FindAllString(source.Line(line), -1) {
			header = header || word == function && indent(line) < body
			if _, isLocal := waiting[word]; isLocal {
				if mentions[word] == nil {
					names = append(names, word)
				}
				mentions[word] = append(mentions[word], line)
			}
		}
		if header {
			break
		}
	}
	taken := map[int]int{}
	for _, name := range names {
		row := waiting[name]
		width := len("   = ") + len(name) + len(row.Value)
		overflow := func(line int) int { return max(len(source.Line(line))+taken[line]+width-inlineWidth, 0) }
		line := slices.MinFunc(mentions[name], func(a, b int) int { return overflow(a) - overflow(b) })
		taken[line] += width
		values = append(values, InlineValue{line, row.Name, row.Value, row.Changed})
	}
	return values
}
