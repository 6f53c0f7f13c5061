package debug

import (
	"regexp"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/text"
)

// inlineReach is about a tall screen of code above the execution point.
const inlineReach = 80

// InlineValue is a local to show at the end of a line.
type InlineValue struct {
	Line        int
	Name, Value string
	Changed     bool
}

// A name, with what makes it no variable: a dot before it, or being in a comment or a plain string.
var codeWord = regexp.MustCompile(`//.*|\$"|"(?:[^"\\]|\\.)*"|\.?[\pL_][\pL\pN_]*`)

// inlineValues puts each local beside its last mention at or above the frame's
// line. It goes by words, not by Roslyn, so that it is there at once and in any language.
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
