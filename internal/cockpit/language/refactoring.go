package language

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

// MoveFiles gives files the name of a renamed type. Without all, it moves only those that must move.
func (a *Analysis) MoveFiles(moves []roslyn.Move, all bool) (err error) {
	for _, move := range moves {
		if move.Required || all {
			err = errors.Join(err, a.explorer.Rename(a.host.Abs(move.From), filepath.Base(move.To)))
		}
	}
	return err
}

// ChangedLine is a line that a refactoring would remove or add. Line counts in the file as it is now.
type ChangedLine struct {
	File  string
	Line  int
	Text  string
	Added bool
}

// Preview lists what some edits would do, file by file.
func (a *Analysis) Preview(edits []roslyn.Edit) (changed []ChangedLine) {
	byFile := map[string][]roslyn.Edit{}
	var files []string
	for _, edit := range edits {
		byFile[edit.File], files = append(byFile[edit.File], edit), append(files, edit.File)
	}
	for _, file := range slices.Compact(files) {
		document, _ := a.documents.Read(file) // the edits may create the file
		before := document.Text
		after := before.Apply(documents.OffsetEdits(before, byFile[file]))
		for _, hunk := range text.DiffLines(text.SplitLines(before.String()), text.SplitLines(after.String())) {
			for line := hunk.Old; line < hunk.Old+hunk.OldCount; line++ {
				changed = append(changed, ChangedLine{file, line, before.Line(line), false})
			}
			for line := hunk.New; line < hunk.New+hunk.NewCount; line++ {
				changed = append(changed, ChangedLine{file, hunk.Old, after.Line(line), true})
			}
		}
	}
	return changed
}

// listed names the first few of some places.
func listed(places []string) string {
	const most = 10
	if len(places) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(places[:most], ", "), len(places)-most)
	}
	return strings.Join(places, ", ")
}
