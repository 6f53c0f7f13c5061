package uiauto

import (
	"cmp"
	"context"
	"slices"
)

// usable fails for an element that a person could not use either.
func (p *Program) usable(ctx context.Context, e *Element) error {
	if !e.Enabled {
		return Fail(CodeDisabled, "%s is disabled", e)
	}
	tree, err := p.roots(ctx)
	if dialog := tree.blocking(e); dialog != nil {
		return Fail(CodeCovered, "%s is blocked by the program's dialog %q: answer that first", e, dialog.Name)
	}
	return err
}

// blocking returns the modal dialog that blocks input to an element, if there is one.
func (t Tree) blocking(e *Element) *Element {
	window := e.place.window
	return first(slices.Values(t.Windows), func(other *Element) bool {
		dialog := other.place.window
		if dialog.Kind != Dialog || dialog.ID == window.ID || window.popup() {
			return false
		}
		if dialog.Owner == window.ID && (window.RefusesInput || other.MayBeModal && !window.TakesInput) {
			return true
		}
		return other.Modal && (!e.root().Modal || other.place.rank < e.place.rank)
	})
}

func (p *Program) do(ctx context.Context, e *Element, action Action) error {
	err := e.node.Do(ctx, action)
	if !Is(err, CodeUnsupported) {
		p.inputs.Add(1)
	}
	return err
}

// Invoke performs an element's default action. If the element has none, Invoke clicks it.
func (p *Program) Invoke(ctx context.Context, e *Element) (clicked bool, err error) {
	if err := p.usable(ctx, e); err != nil {
		return false, err
	}
	if e.inMenu() {
		shielded, err := p.shielded(ctx)
		if err == nil && shielded { // such a menu has its items only while it is open, and a click closes it
			_, err = p.Click(ctx, e, LeftButton, 1)
			return true, err
		}
		if err = cmp.Or(err, p.closeMenus(ctx)); err != nil { // otherwise an open menu would stay open
			return false, err
		}
	}
	err = p.do(ctx, e, Invoke)
	if !Is(err, CodeUnsupported) {
		return false, err
	}
	_, err = p.Click(ctx, e, LeftButton, 1)
	return true, err
}

// Toggle flips a check box or a similar control, and returns its new state.
func (p *Program) Toggle(ctx context.Context, e *Element) (state string, err error) {
	if !e.Has(PatternToggle) {
		return "", e.lacks("cannot be toggled")
	} else if err := p.usable(ctx, e); err != nil {
		return "", err
	}
	err = p.do(ctx, e, Toggle)
	if Is(err, CodeUnsupported) {
		_, err = p.Click(ctx, e, LeftButton, 1)
	}
	if err != nil {
		return "", err
	}
	changed, err := Poll(ctx, effectWait, func() (bool, error) { // a switch changes its state only after its animation
		now, err := e.node.Describe(ctx)
		state = now.ToggleState
		return state != e.ToggleState || e.is("RadioButton") && state == "On", err
	})
	if err == nil && !changed {
		return state, Fail(CodeNoEffect, "%s is still %s: the program may have refused the change", e, state)
	}
	return state, unlessGone(err)
}

// Select selects items of a list, or of the list inside e, whether or not they are in view.
func (p *Program) Select(ctx context.Context, e *Element, indices []int, add bool) (Selection, error) {
	list, err := listIn(e)
	if err != nil {
		return Selection{}, err
	}
	indices = slices.Compact(slices.Sorted(slices.Values(indices)))
	if list.Rows {
		return p.selectRows(ctx, list, indices, add)
	}
	before, err := p.Selection(ctx, list)
	err = cmp.Or(err, p.usable(ctx, list))
	if err != nil {
		return before, err
	}
	for _, index := range indices {
		if index < 0 || index >= before.Items {
			return before, errNoItem(list, index, before.Items)
		}
	}
	p.inputs.Add(1)
	if err := list.node.Select(ctx, indices, add); err != nil {
		return before, err
	}
	after, err := p.Selection(ctx, list)
	if err == nil && slices.ContainsFunc(indices, func(i int) bool {
		_, found := slices.BinarySearch(after.Indices, i)
		return !found
	}) {
		err = Fail(CodeNoEffect, "%s now has %v selected: it may allow only one item at a time, or refuse these", list,
			after.Indices)
	}
	return after, err
}
