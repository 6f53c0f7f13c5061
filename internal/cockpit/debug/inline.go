package debug

import (
	"regexp"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/text"
)

// inlineReach is how many lines above the execution point get inline values, which is about one tall screen.
const inlineReach = 80

// InlineValue is a local to show at the end of a line.
type InlineValue struct {
	Line        int
	Name, Value string
	Changed     bool
}

// codeWord matches a name. It also matches a dot before a name, comments and plain strings, so that the names in those
// are not taken for variables.
var codeWord = regexp.MustCompile(`//.*|\$"|"(?:[^"\\]|\\.)*"|\.?[\pL_][\pL\pN_]*`)

// inlineValues puts each local beside its last mention at or above the frame's line. It matches words instead of asking
// Roslyn, so that the values appear at once and in any language.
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
	for line := frame.Line; line >= max(1, frame.Line-inlineReach) && len(waiting) > 0; line-- {
		header := false
		for _, word := range codeWord.FindAllString(source.Line(line), -1) {
			header = header || word == function && indent(line) < indent(frame.Line)
			if row, ok := waiting[word]; ok {
				values = append(values, InlineValue{line, row.Name, row.Value, row.Changed})
				delete(waiting, word)
			}
		}
		if header {
			break
		}
	}
	return values
}
