package debug

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"flightdeck/dap"
	"flightdeck/dap/inspect"
)

// tableRowsPerPage is enough rows to fill the table's window a few times. Each row costs a request.
const tableRowsPerPage = 100

// Hold lets a value that has already been evaluated be opened like a variable, and returns its row. The value is not
// evaluated again. Inspection.Rows gives the value's rows until Release. Once the stop is over, those rows no longer
// change.
func (i *Inspector) Hold(value dap.Variable) VariableRow {
	row := VariableRow{Variable: value}
	if value.Reference != 0 {
		row.Path = fmt.Sprint("held\x00", value.Reference)
		i.change(func() { i.held[row.Path] = row })
	}
	return row
}

// Release forgets a value that Hold returned.
func (i *Inspector) Release(row VariableRow) {
	if row.Path != "" {
		i.change(func() {
			delete(i.held, row.Path)
			delete(i.shown, row.Path)
		})
	}
}

// Rows returns the row of a held value, followed by those of whatever is open below it.
func (seen Inspection) Rows(held VariableRow) []VariableRow {
	if rows, ok := seen.held[held.Path]; ok {
		return rows
	}
	return []VariableRow{held}
}

// readHeld reads the held values that belong to the tree's stop, and freezes the others. tree is nil if there is no stop.
func (i *Inspector) readHeld(ctx context.Context, tree *variableTree) map[string][]VariableRow {
	i.mu.Lock()
	held := maps.Clone(i.held)
	i.mu.Unlock()
	before, now := i.Get(), map[string][]VariableRow{}
	for path, row := range held {
		if tree != nil && tree.has(row.Reference) {
			now[path] = tree.add(ctx, nil, row)
		} else {
			now[path] = frozen(before.Rows(row))
		}
	}
	return now
}

// frozen returns rows that can no longer be opened, closed or changed.
func frozen(rows []VariableRow) []VariableRow {
	if rows[0].Past {
		return rows
	}
	rows = slices.Clone(rows)
	for at := range rows {
		rows[at].Past, rows[at].Reference, rows[at].More = true, 0, false
	}
	return rows
}

// Tabulate returns a table of a collection with one more page of rows. Start with the zero Table.
func (i *Inspector) Tabulate(ctx context.Context, collection dap.Variable, table inspect.Table) (inspect.Table, error) {
	client, _, err := i.debugger.Current().Paused()
	if err != nil {
		return table, err
	}
	return inspect.Tabulate(ctx, client, collection.Reference, table, tableRowsPerPage)
}
