package uiauto

import (
	"cmp"
	"context"
	"slices"
	"time"
)

const (
	// scrollWait is how long a list may take to move after a turn of the wheel. If it has not moved by then, it is at its end.
	scrollWait = 500 * time.Millisecond
	// longestWalk bounds the counting of a long list, which is done row by row.
	longestWalk = 90 * time.Second
	mostNotches = 256
)

type lookOnlyKey struct{}

// LookOnly makes the reading under a context leave the program exactly as it is. Otherwise a drop-down list may be
// opened for a moment, because it has no items while it is closed.
func LookOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, lookOnlyKey{}, true)
}

// rowWalk finds the items of a RowList by their indices. It scrolls to the top, and counts the rows from there.
type rowWalk struct {
	p    *Program
	list *Element
	rows RowList
	view rowView
	// scrolled says that the list has moved for the wheel.
	scrolled bool
}

func (p *Program) newRowWalk(ctx context.Context, list *Element) (*rowWalk, error) {
	w := &rowWalk{p: p, list: list, rows: list.node.(RowList)}
	return w, w.look(ctx)
}

// look reads the rows again. They keep their indices if they have not moved.
func (w *rowWalk) look(ctx context.Context) error {
	rows, err := w.rows.Rows(ctx)
	now := viewOf(rows)
	if counted := w.p.counted.Load(); counted != nil && !now.empty() && now.looksLike(*counted) {
		now.indices = counted.indices
	} else if now.untouched() && !w.scrolled {
		now = now.numbered(0, 0)
	}
	w.view = now
	return err
}

func (w *rowWalk) remember(counted rowView) {
	w.view = counted
	w.p.counted.Store(&counted)
}

// open opens a drop-down list, and returns the function that closes it again.
func (w *rowWalk) open(ctx context.Context) (closeAgain func(), err error) {
	if !w.view.Closed {
		return func() {}, nil
	}
	closeAgain = func() { _ = w.rows.Expand(ctx, false) } // a program that has stopped meanwhile cannot close it
	if err := w.rows.Expand(ctx, true); err != nil {
		return closeAgain, err
	}
	_, err = Poll(ctx, effectWait, func() (bool, error) {
		err := w.look(ctx)
		return !w.view.empty(), err
	})
	return closeAgain, err
}

// turn turns the wheel, and waits until the rows have come to rest.
func (w *rowWalk) turn(ctx context.Context, wheel Button, notches int) (moved bool, err error) {
	before := w.view
	at, err := w.p.reachRow(ctx, w.list, before.Frame.Intersect(before.first().Bounds.Union(before.last().Bounds)))
	if err == nil {
		err = w.p.mouse(ctx, at, clicks(wheel, notches)...)
	}
	if err != nil {
		return false, err
	}
	_, err = Poll(ctx, scrollWait, func() (bool, error) {
		last := w.view
		err := w.look(ctx)
		moved = !w.view.looksLike(before)
		return moved && w.view.looksLike(last), err
	})
	w.scrolled = w.scrolled || moved
	if err == nil && w.view.empty() {
		err = w.cannotCount("its rows have gone")
	}
	return moved, err
}

func (w *rowWalk) cannotCount(reason string) error {
	return Fail(CodeUnsupported, "%s offers only the rows that it has drawn, and they cannot be counted because %s. "+
		"Scroll with ui_scroll, and click the item by its name", w.list, reason)
}

// rewind scrolls to the first item.
func (w *rowWalk) rewind(ctx context.Context) error {
	if !w.view.untouched() { // a list that does not follow the wheel must not pass for one that is at its top
		if _, err := w.turn(ctx, WheelDown, 1); err != nil {
			return err
		}
	}
	for notches := 2; ; notches = min(2*notches, mostNotches) {
		moved, err := w.turn(ctx, WheelUp, notches)
		if err != nil {
			return err
		} else if !moved {
			break
		}
	}
	if !w.view.startsInView() || !w.scrolled && !w.view.untouched() {
		return w.cannotCount("the list does not scroll to its start with the mouse wheel")
	}
	above := w.view.first().Bounds.Min.Y - w.view.Frame.Min.Y
	w.remember(w.view.numbered(0, above/max(1, w.view.first().Bounds.Dy())))
	return nil
}

// seek scrolls down to an item, in steps that keep a row in common.
func (w *rowWalk) seek(ctx context.Context, index int) (Row, error) {
	for notches, deadline := 1, time.Now().Add(longestWalk); ; {
		if row, inView := w.view.row(index, w.scrolled); inView {
			return row, nil
		} else if time.Now().After(deadline) {
			return row, w.cannotCount("the item is too far down")
		}
		before := w.view
		moved, err := w.turn(ctx, WheelDown, notches)
		if err != nil {
			return Row{}, err
		} else if !moved && !w.scrolled && !before.whole() {
			return Row{}, w.cannotCount("the list does not scroll with the mouse wheel")
		} else if !moved {
			return Row{}, errNoItem(w.list, index, before.count())
		}
		now, distance := w.view.following(before)
		if now.indices == nil {
			return Row{}, w.cannotCount("one turn of the wheel has passed them all")
		}
		w.remember(now)
		spare := now.last().Bounds.Min.Y - now.first().Bounds.Max.Y // how far the rows can move with two of them left
		notches = min(max(1, spare*notches/max(1, distance)), 2*notches)
	}
}

func errNoItem(list *Element, index, items int) error {
	return Fail(CodeInvalid, "there is no item %d: %s has %d, counted from 0", index, list, items)
}

// choose selects a row, alone or beside those that are selected.
func (w *rowWalk) choose(ctx context.Context, row Row, add bool) (err error) {
	w.p.inputs.Add(1)
	switch {
	case add && row.Selected:
	case add && row.Node == nil:
		return w.cannotCount("the item's row is missing from the accessibility tree")
	case add: // the tree can only replace the selection
		err = w.p.Focus(ctx, &Element{Properties: w.list.Properties, Parent: w.list, node: row.Node, place: w.list.place})
		if err == nil {
			err = w.p.press(ctx, Stroke{Key: "SPACE", Modifiers: Control})
		}
	case row.Node == nil:
		at, err := w.p.reachRow(ctx, w.list, row.Bounds.Intersect(w.view.Frame))
		if err != nil {
			return err
		} else if err := w.p.click(ctx, at, LeftButton, 1); err != nil {
			return err
		}
	default:
		err = w.rows.Choose(ctx, row)
	}
	if err != nil {
		return err
	}
	return w.awaitSelected(ctx, row)
}

// awaitSelected checks that a row has been selected. Selecting it may have scrolled the list, or closed it.
func (w *rowWalk) awaitSelected(ctx context.Context, row Row) error {
	before := w.view
	selected, err := Poll(ctx, effectWait, func() (bool, error) {
		err := w.look(ctx)
		return w.view.Closed || slices.ContainsFunc(w.view.Rows.Rows, func(now Row) bool {
			return now.Selected && (now.ID == row.ID && now.Name == row.Name || row.Node == nil && centre(row.Bounds).In(now.Bounds))
		}), err
	})
	if err == nil && !selected {
		return Fail(CodeNoEffect, "%s has not selected the item: it may refuse that one", w.list)
	}
	if now, _ := w.view.following(before); now.indices != nil {
		w.remember(now)
	}
	return err
}

// selectRows is Select for a RowList. The indices are in order.
func (p *Program) selectRows(ctx context.Context, list *Element, indices []int, add bool) (Selection, error) {
	w, err := p.newRowWalk(ctx, list)
	if err = cmp.Or(err, p.usable(ctx, list)); err != nil {
		return Selection{}, err
	}
	if !w.view.Multiple && len(indices) > 1 {
		return Selection{}, Fail(CodeInvalid, "%s allows only one item at a time", list)
	}
	add = add && w.view.Multiple
	closeAgain, err := w.open(ctx)
	defer closeAgain()
	if err != nil {
		return Selection{}, err
	}
	if len(indices) == 0 {
		return w.selectNone(ctx, add)
	}
	// The last item is looked for first, so that nothing is selected if it is not there.
	for _, index := range slices.Compact(slices.Concat(indices[len(indices)-1:], indices[:1])) {
		if _, err := w.find(ctx, index); err != nil {
			return Selection{}, err
		}
	}
	for i, index := range indices {
		row, err := w.find(ctx, index)
		if err == nil {
			err = w.choose(ctx, row, add || i > 0)
		}
		if err != nil {
			return Selection{}, err
		}
	}
	selection := w.selection()
	selection.Indices = slices.Compact(slices.Sorted(slices.Values(slices.Concat(selection.Indices, indices))))
	selection.Items = max(selection.Items, indices[len(indices)-1]+1)
	return selection, nil
}

// find brings an item into view.
func (w *rowWalk) find(ctx context.Context, index int) (Row, error) {
	row, inView := w.view.row(index, false)
	switch counted := w.view.indices != nil; {
	case index < 0 || w.view.empty() || w.view.Fixed && !inView:
		return row, errNoItem(w.list, index, w.view.count())
	case counted && inView && (w.scrolled || w.view.whole()):
		return row, nil
	case !counted || !w.scrolled || index < w.view.indices[0]:
		if err := w.rewind(ctx); err != nil {
			return row, err
		}
	}
	return w.seek(ctx, index)
}

func (w *rowWalk) selectNone(ctx context.Context, add bool) (Selection, error) {
	if add || w.view.empty() {
		return w.selection(), nil
	}
	w.p.inputs.Add(1)
	var err error
	if !w.view.whole() { // only that takes the selection from the items that have no row
		err = w.rows.Choose(ctx, w.view.first())
	}
	err = cmp.Or(err, w.rows.Clear(ctx), w.look(ctx))
	if err == nil && slices.ContainsFunc(w.view.Rows.Rows, func(row Row) bool { return row.Selected }) {
		err = Fail(CodeNoEffect, "%s always has an item selected", w.list)
	}
	return w.selection(), err
}

// selection gives what is known of the selected items.
func (w *rowWalk) selection() Selection {
	selection := Selection{Items: w.view.count(), Partial: w.view.Closed || w.scrolled || !w.view.whole()}
	for i, row := range w.view.Rows.Rows {
		if row.Selected && w.view.indices != nil {
			selection.Indices = append(selection.Indices, w.view.indices[i])
		}
	}
	return selection
}

// rowSelection is Selection for a RowList. It never scrolls.
func (p *Program) rowSelection(ctx context.Context, list *Element) (Selection, error) {
	w, err := p.newRowWalk(ctx, list)
	value := w.view.Value
	if err == nil && ctx.Value(lookOnlyKey{}) == nil && p.usable(ctx, list) == nil {
		var closeAgain func()
		closeAgain, err = w.open(ctx)
		defer closeAgain()
	}
	if err != nil {
		return Selection{}, err
	}
	selection := w.selection()
	if i := slices.IndexFunc(w.view.Rows.Rows, func(row Row) bool { return row.Selected }); i >= 0 {
		selection.First, err = describeItem(ctx, list, w.view.Rows.Rows[i].Node)
	} else if value != "" {
		selection.First = &Element{Properties: Properties{Name: value, ControlType: "ListItem"}, Parent: list, place: list.place}
	}
	return selection, err
}
