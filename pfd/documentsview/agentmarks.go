package documentsview

import (
	"flightdeck/internal/cockpit/documents"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// markAgentEdits tints the lines that agents have written, because their edits do not move the editor there.
func (a *Editors) markAgentEdits(edits []documents.AgentEdit) {
	const note = "edited by an agent"
	byFile := map[string][]editor.Decoration{}
	type place struct {
		file string
		line int
	}
	marked := map[place]bool{}
	for _, edit := range edits {
		for line := edit.Line; line <= edit.EndLine; line++ {
			if marked[place{edit.File, line}] {
				continue
			}
			marked[place{edit.File, line}] = true
			mark := editor.Decoration{Line: line, Color: ui.CodeKeyword, Band: true}
			if line == edit.Line {
				mark.Note = note
			}
			byFile[edit.File] = append(byFile[edit.File], mark)
		}
	}
	a.Editors.Decorations.Set("agent", byFile)
}
