package store

import (
	"bytes"
	"fmt"
)

// MaxDepth is how deeply a configuration file may nest. Real files stay under ten levels. The limit keeps a wrong file
// from exhausting a parser's stack.
const MaxDepth = 200

// TooDeep is the Problem for a file that nests past MaxDepth at line.
func TooDeep(file string, line int) *Problem {
	return &Problem{file, line, fmt.Sprintf("is nested too deeply: the limit is %d levels", MaxDepth)}
}

// ConflictMessage is the cause to give for a line that ConflictAt finds.
const ConflictMessage = "it holds a merge conflict marker; resolve the conflict"

// ConflictAt reports whether a line, counted from 1, is one of git's merge conflict markers.
func ConflictAt(text []byte, line int) bool {
	for content := range bytes.Lines(text) {
		line--
		if line == 0 {
			return bytes.HasPrefix(content, []byte("<<<<<<<")) || bytes.HasPrefix(content, []byte(">>>>>>>"))
		}
	}
	return false
}
