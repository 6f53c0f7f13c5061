package uiauto

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"
)

// RowList is a Node whose items have no indices of their own, as in Avalonia. Such a list offers only the rows that it has
// drawn, in no order, and uses them again for other items as it scrolls. A drop-down list has no rows while it is closed.
// A node says that it is one with Properties.Rows.
type RowList interface {
	Rows(ctx context.Context) (Rows, error)
	// Expand opens or closes a drop-down list.
	Expand(ctx context.Context, open bool) error
	// Choose makes a row the only one that is selected.
	Choose(ctx context.Context, row Row) error
	// Clear deselects the rows that are drawn.
	Clear(ctx context.Context) error
}

// Rows is what a RowList offers at one moment. Its places are in the coordinates of the tree.
type Rows struct {
	Rows []Row
	// Origin is the corner of the list, and Frame is the place of whatever holds the rows.
	Origin image.Point
	Frame  image.Rectangle
	// Closed marks a closed drop-down list, and Value is then the text of its selected item.
	Closed bool
	Value  string
	// Multiple says that several items can be selected. Recycled says that the list has rows that stand for no item now.
	Multiple, Recycled bool
	// Fixed says that every item has a row, in the order of Rows, as in a set of tabs.
	Fixed bool
}

// Row is one row of a RowList.
type Row struct {
	Node     Node // nil for a row that is drawn but missing from the tree
	ID, Name string
	Bounds   image.Rectangle
	Selected bool
}

// rowView is Rows in the order in which they are drawn.
type rowView struct {
	Rows
	// inOrder says that the list has offered its rows in this order, as it does until it has been scrolled.
	inOrder bool
	// indices holds each row's index among the items, or is nil if those are not known.
	indices []int
}

func viewOf(rows Rows) rowView {
	byPlace := func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Bounds.Min.Y, b.Bounds.Min.Y), cmp.Compare(a.Bounds.Min.X, b.Bounds.Min.X))
	}
	v := rowView{Rows: rows, inOrder: rows.Fixed || !rows.Recycled && slices.IsSortedFunc(rows.Rows, byPlace)}
	if !rows.Fixed {
		slices.SortStableFunc(rows.Rows, byPlace)
	}
	return v
}

func (v rowView) first() Row  { return v.Rows.Rows[0] }
func (v rowView) last() Row   { return v.Rows.Rows[len(v.Rows.Rows)-1] }
func (v rowView) empty() bool { return len(v.Rows.Rows) == 0 }

// rowsIn gives the number of rows like one that fit into a height.
func rowsIn(height int, like Row) int {
	return max(0, int(math.Round(float64(height)/float64(max(1, like.Bounds.Dy())))))
}

// startsInView reports whether the first row is not scrolled out of its frame, not even in part.
func (v rowView) startsInView() bool {
	return v.Fixed || v.empty() || v.first().Bounds.Min.In(v.Frame)
}

// untouched reports whether the list shows its first items, and has never been scrolled as far as we can tell.
func (v rowView) untouched() bool {
	return v.inOrder && v.startsInView() &&
		(v.Fixed || v.empty() || v.first().Bounds.Min.Y-v.Frame.Min.Y < v.first().Bounds.Dy()/2)
}

// whole reports whether every item has a row.
func (v rowView) whole() bool {
	return v.untouched() && (v.Fixed || v.empty() || v.last().Bounds.In(v.Frame))
}

// numbered counts the rows, given the index of the row at a position. A gap between rows holds items too.
func (v rowView) numbered(position, index int) rowView {
	rows := v.Rows.Rows
	v.indices = make([]int, len(rows))
	for i := 1; i < len(rows); i++ {
		v.indices[i] = v.indices[i-1] + 1
		if gap := rows[i].Bounds.Min.Y - rows[i-1].Bounds.Max.Y; !v.Fixed && gap >= rows[i].Bounds.Dy() {
			v.indices[i] += rowsIn(gap, rows[i])
		}
	}
	if len(rows) > 0 {
		shift := index - v.indices[position]
		for i := range v.indices {
			v.indices[i] += shift
		}
	}
	return v
}

// top gives the place of a row below the list's own top, which stays the same if the whole list moves.
func (v rowView) top(row Row) int { return row.Bounds.Min.Y - v.Origin.Y }

// looksLike reports whether two views have the same rows in the same places.
func (v rowView) looksLike(other rowView) bool {
	return slices.EqualFunc(v.Rows.Rows, other.Rows.Rows, func(a, b Row) bool {
		return a.ID == b.ID && a.Name == b.Name && v.top(a) == other.top(b)
	})
}

// following numbers a view that has scrolled down from before, by a row that both have. It also returns how far the rows
// have moved. A row that has been used again for another item has moved down instead.
func (v rowView) following(before rowView) (_ rowView, moved int) {
	for i, row := range v.Rows.Rows {
		j := slices.IndexFunc(before.Rows.Rows, func(old Row) bool { return old.ID == row.ID && old.Name == row.Name })
		if j >= 0 && v.top(row) <= before.top(before.Rows.Rows[j]) {
			return v.numbered(i, before.indices[j]), before.top(before.Rows.Rows[j]) - v.top(row)
		}
	}
	return v, 0
}

// row gives the row of an item. For an item that is in view but missing from the tree, it gives only the place.
func (v rowView) row(index int, mayFollowLast bool) (row Row, inView bool) {
	position, listed := slices.BinarySearch(v.indices, index)
	if listed {
		return v.Rows.Rows[position], true
	}
	if v.empty() || position == len(v.indices) && !mayFollowLast {
		return row, false
	}
	position = min(position, len(v.indices)-1)
	near := v.Rows.Rows[position].Bounds
	row.Bounds = near.Add(image.Pt(0, (index-v.indices[position])*near.Dy()))
	return row, centre(row.Bounds).In(v.Frame)
}

// count gives the number of items up to the last row.
func (v rowView) count() int {
	if len(v.indices) == 0 {
		return 0
	}
	return v.indices[len(v.indices)-1] + 1
}
