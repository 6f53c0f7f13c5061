package solutionview

import (
	"context"
	"fmt"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/ui"
)

func (e *tree) delete() {
	e.askToRemove("Move %s to the trash", "It can be put back from there.", e.model.Trash)
}

func (e *tree) deleteForGood() {
	e.askToRemove("Delete %s for good", "This cannot be undone.", e.model.Delete)
}

// askToRemove puts the harmless answer first, so that a stray Enter removes nothing.
func (e *tree) askToRemove(action, consequence string, remove func(path string) error) {
	row := e.subject()
	if !e.onDisk(row) {
		return
	}
	what := row.Name
	if row.Kind == workspace.NodeFolder {
		what += " and all that is in it"
	}
	e.Pick(ui.Picker{Placeholder: "Delete " + e.Host.Rel(row.Path) + "?", Items: []ui.Item{
		{Label: "Keep it"},
		{Label: fmt.Sprintf(action, what), Detail: consequence, Run: e.Do(func(context.Context) error { return remove(row.Path) })},
	}})
}
