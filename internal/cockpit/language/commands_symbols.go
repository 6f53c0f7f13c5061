package language

import (
	"context"
	"fmt"
	"slices"

	"flightdeck/internal/cockpit/host"
	"flightdeck/manager/roslyn"
)

func (a *Analysis) declareSymbolCommands() {
	host.Declare(a.host.Commands, host.Command[symbolArguments]{
		Tool: "find_references", Access: host.Reads, Run: a.findReferences,
		Description: "Every declaration and use of the symbol at a position, each with its source line and the member that holds it.",
	})
	host.Declare(a.host.Commands, host.Command[renameArguments]{
		Tool: "rename_symbol", Access: host.Destroys, Run: a.renameSymbol,
		Description: "Renames the symbol at a position throughout the solution, or changes nothing if that would break the code. " +
			"The files stay unsaved until save_file. A component's files are renamed with it.",
	})
}

type symbolArguments struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty" jsonschema:"by default the name that the line declares"`
}

type renameArguments struct {
	symbolArguments
	NewName string `json:"new_name"`
	Partly  bool   `json:"allow_unreached,omitempty" jsonschema:"go on although lines in XAML or other languages keep the old name"`
}

func (a *Analysis) symbolAt(ctx context.Context, call host.Call, in symbolArguments) (roslyn.Position, error) {
	file, err := call.Path(in.File)
	if err != nil {
		return roslyn.Position{}, err
	}
	return a.Position(ctx, file, in.Line, in.Column)
}

func (a *Analysis) findReferences(ctx context.Context, call host.Call, in symbolArguments) (host.Result, error) {
	at, err := a.symbolAt(ctx, call, in)
	if err != nil {
		return host.Result{}, err
	}
	found, err := a.References(ctx, at)
	message := fmt.Sprintf("References: %d.", len(found))
	if len(found) == 0 {
		message = fmt.Sprintf("No symbol was found at %s:%d:%d.", a.host.Rel(at.File), at.Line, at.Column)
	}
	return host.Result{
		Message: message, Data: host.Object{"references": append([]roslyn.Reference{}, found...)},
		Next: []string{"get_semantic_map", "apply_edit", "rename_symbol"},
	}, err
}

func (a *Analysis) renameSymbol(ctx context.Context, call host.Call, in renameArguments) (host.Result, error) {
	at, err := a.symbolAt(ctx, call, in.symbolArguments)
	if err != nil {
		return host.Result{}, err
	}
	var plan roslyn.Renamed
	places, err := a.documents.RefactorFor(ctx, call, func(ctx context.Context) (_ []roslyn.Edit, err error) {
		plan, err = a.Rename(ctx, at, in.NewName)
		if len(plan.Unreached) > 0 && !in.Partly {
			return nil, host.Fail("unreached_uses", "nothing was changed, because the name also stands where a rename cannot "+
				"follow it: %s. Call again with allow_unreached, and edit those lines yourself", listed(plan.Unreached))
		}
		for _, move := range plan.Moves {
			if _, err := call.Path(move.From); err != nil && move.Required {
				return nil, err
			}
		}
		return plan.Edits, err
	})
	if err == nil {
		err = a.MoveFiles(plan.Moves, false)
	}
	if err != nil {
		return host.Result{}, err
	}
	files := []string{}
	for _, move := range plan.Moves {
		if move.Required {
			files = append(files, move.To)
		}
	}
	for i, place := range places {
		places[i] = a.documents.Locate(place)
		files = append(files, a.host.Rel(places[i].File))
	}
	slices.Sort(files)
	files = slices.Compact(files)
	return host.Result{
		Message: fmt.Sprintf("Files changed: %d. They are not saved yet.", len(files)) + a.documents.Protect(),
		Data:    host.Object{"files": files}, Edited: places, Next: []string{"get_diagnostics", "save_file"},
	}, nil
}
