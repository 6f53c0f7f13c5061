package inspect

import (
	"context"
	"slices"

	"flightdeck/dap"
)

// MaxColumns is the number of members that a table shows of its items.
const MaxColumns = 40

// valueColumn holds the items that have no members, such as numbers and nulls.
const valueColumn = "Value"

// Table holds the first items of a collection, with a column for each member that any of them has.
type Table struct {
	// Total is the number of items in the collection, which is more than the number of rows until all are read.
	Total int
	// GoesOn means that the collection is a lazy sequence which was enumerated only as far as Total.
	GoesOn  bool
	Columns []string
	// ColumnsCut means that the items have more members than MaxColumns.
	ColumnsCut bool
	Rows       []TableRow
}

// TableRow is one item. Cells holds its members' values by column, and lacks the members that the item does not have.
type TableRow struct {
	Name  string
	Cells map[string]string
}

// Tabulate returns a table with up to count more rows of a collection. Start with the zero Table.
func Tabulate(ctx context.Context, s *dap.Session, reference int, table Table, count int) (Table, error) {
	parent, err := s.Parent(reference)
	if err != nil {
		return table, err
	}
	run, err := itemsOf(ctx, s, parent)
	if err != nil {
		return table, err
	}
	items, err := read(ctx, s, run, len(table.Rows), min(len(table.Rows)+count, run.count))
	if err != nil {
		return table, err
	}
	table.Total, table.GoesOn = run.count, run.goesOn
	table.Columns, table.Rows = slices.Clone(table.Columns), slices.Clone(table.Rows)
	for _, item := range items {
		members, err := membersOf(ctx, s, item)
		if err != nil {
			return table, err
		}
		table.add(item.Name, members)
	}
	return table, nil
}

func membersOf(ctx context.Context, s *dap.Session, item dap.Variable) (members []dap.Variable, err error) {
	if item.Reference != 0 && item.Indexed == 0 {
		members, err = s.Variables(ctx, item.Reference, dap.Page{})
		members = slices.DeleteFunc(members, dap.Variable.IsView)
	}
	if len(members) == 0 {
		members = []dap.Variable{{Name: valueColumn, Value: item.Value}}
	}
	return members, err
}

func (t *Table) add(name string, members []dap.Variable) {
	row := TableRow{Name: name, Cells: map[string]string{}}
	for _, member := range members {
		switch {
		case slices.Contains(t.Columns, member.Name):
		case len(t.Columns) == MaxColumns:
			t.ColumnsCut = true
			continue
		default:
			t.Columns = append(t.Columns, member.Name)
		}
		row.Cells[member.Name] = member.Value
	}
	t.Rows = append(t.Rows, row)
}
