package atspi

import (
	"cmp"
	"context"
	"slices"

	"flightdeck/internal/uiauto"
)

// Select implements uiauto.Node.
func (n *node) Select(ctx context.Context, indices []int, add bool) error {
	k, err := n.identify(ctx)
	if err != nil {
		return err
	}
	before, _, _, err := n.Selection(ctx)
	choose, drop := "Selection.SelectChild", "Selection.DeselectChild"
	if k.isGrid() {
		choose, drop = "Table.AddRowSelection", "Table.RemoveRowSelection"
	}
	// The new items are selected first, so that the program never sees an empty selection in between.
	for _, index := range indices {
		if err == nil && !slices.Contains(before, index) {
			err = optional(tell(ctx, n.object, choose, int32(index)))
		}
	}
	if err != nil || add {
		return err
	} else if len(indices) == 0 && k.has("Selection") {
		return optional(tell(ctx, n.object, "Selection.ClearSelection"))
	}
	now, _, _, err := n.Selection(ctx)
	for _, index := range now {
		if err != nil || slices.Contains(indices, index) {
			continue
		}
		err = tell(ctx, n.object, drop, int32(index))
		if missing(err) && k.has("Selection") { // this toolkit can only deselect all items at once
			return cmp.Or(optional(tell(ctx, n.object, "Selection.ClearSelection")), n.Select(ctx, indices, true))
		}
	}
	return optional(err)
}

// Selection implements uiauto.Node.
func (n *node) Selection(ctx context.Context) (indices []int, first uiauto.Node, items int, err error) {
	k, err := n.identify(ctx)
	if err != nil {
		return nil, nil, 0, err
	} else if k.isGrid() {
		return n.selectedRows(ctx, k)
	}
	holder := n.object
	if k.role == roleComboBox { // a combo box keeps its items in a menu, which is its first child
		holder, err = n.follow(ctx, "Accessible.GetChildAtIndex", int32(0))
		if err != nil {
			return nil, nil, 0, err
		}
	}
	count, countErr := property[int32](ctx, holder, "Accessible", "ChildCount")
	selected, err := property[int32](ctx, n.object, "Selection", "NSelectedChildren")
	for i := int32(0); i < min(selected, uiauto.MostElements) && err == nil; i++ {
		var child object
		var index int32
		child, err = n.follow(ctx, "Selection.GetSelectedChild", i)
		if err == nil {
			index, err = ask[int32](ctx, child, "Accessible.GetIndexInParent")
		}
		if err == nil && (first == nil || int(index) < slices.Min(indices)) {
			first = &node{object: child}
		}
		if err == nil {
			indices = append(indices, int(index))
		}
	}
	slices.Sort(indices)
	return indices, first, int(count), cmp.Or(countErr, optional(err))
}

func (n *node) selectedRows(ctx context.Context, k *kind) (indices []int, first uiauto.Node, items int, err error) {
	table, err := n.grid(ctx, k)
	if err != nil {
		return nil, nil, 0, err
	}
	rows, err := ask[[]int32](ctx, n.object, "Table.GetSelectedRows")
	for _, row := range rows {
		indices = append(indices, int(row))
	}
	slices.Sort(indices)
	if len(indices) > 0 {
		first = &row{grid: table, index: int32(indices[0])}
	}
	return indices, first, table.rows, err
}
