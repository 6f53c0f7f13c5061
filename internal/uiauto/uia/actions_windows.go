package uia

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"flightdeck/internal/uiauto"
)

// handlerWait is how long an action may take to return. The action of a WinForms button that opens a modal dialog
// returns only when the dialog closes.
const handlerWait = 2 * time.Second

func perform(ctx context.Context, work func() error) error {
	_, err := await(ctx, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// act calls a method of the first of these patterns that the element has.
func act(element *object, method int, patterns ...pattern) error {
	for _, p := range patterns {
		if found, err := patternOf(element, p); !uiauto.Is(err, uiauto.CodeUnsupported) {
			if err == nil {
				err = found.call(method)
			}
			return err
		}
	}
	return uiauto.ErrUnsupported
}

func (n *node) SetText(ctx context.Context, text string) error {
	return perform(ctx, func() error {
		value, err := patternOf(n.element, valuePattern)
		if err != nil {
			return err
		}
		return withString(text, func(bstr uintptr) error { return value.call(patternAct, bstr) })
	})
}

func (n *node) Do(ctx context.Context, action uiauto.Action) error {
	switch action {
	case uiauto.Focus:
		return perform(ctx, func() error { return n.element.call(elementSetFocus) })
	case uiauto.Reveal:
		return perform(ctx, func() error { return act(n.element, patternAct, scrollItemPattern) })
	case uiauto.Toggle:
		return perform(ctx, func() error { return act(n.element, patternAct, togglePattern, selectionItemPattern) })
	}
	// Such a handler would also block every other call, so the controls of WinForms and Win32 are clicked instead.
	if clickable, err := await(ctx, func() (bool, error) {
		window, _ := current[int](n.element, windowProperty)
		offScreen, err := current[bool](n.element, offScreenProperty)
		return window != 0 && !offScreen, err
	}); err != nil || clickable {
		return cmp.Or(err, uiauto.ErrUnsupported)
	}
	limited, cancel := context.WithTimeout(ctx, handlerWait)
	defer cancel()
	err := perform(limited, func() error {
		return act(n.element, patternAct, invokePattern, togglePattern, selectionItemPattern, expandPattern)
	})
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// items lists the items of a list, with placeholders for those that the list has not created yet.
func (n *node) items(ctx context.Context) (items []*object, err error) {
	container, err := patternOf(n.element, containerPattern)
	if uiauto.Is(err, uiauto.CodeUnsupported) {
		return n.realItems(ctx, 1)
	}
	var item *object
	for anything := new(variant); err == nil && ctx.Err() == nil &&
		len(items) < uiauto.MostElements; items = append(items, item) {
		// A search with no property finds the next item. On a 64-bit system, a variant that is passed by value is
		// passed by its address.
		item, err = container.get(patternAct, item.address(), 0, uintptr(unsafe.Pointer(anything)))
		if item == nil {
			break
		}
	}
	runtime.KeepAlive(items)
	return items, err
}

// realItems lists the items that exist. If there are none, it looks further down, as it must for the list of a combo
// box.
func (n *node) realItems(ctx context.Context, deeper int) ([]*object, error) {
	children, err := n.children(ctx, uiauto.MostElements)
	items := slices.DeleteFunc(slices.Clone(children), func(child *object) bool {
		selectable, _ := current[bool](child, hasSelectionItem)
		return !selectable
	})
	for i := 0; i < len(children) && len(items) == 0 && deeper > 0 && err == nil; i++ {
		items, err = (&node{n.tree, children[i], false}).realItems(ctx, deeper-1)
	}
	return items, err
}

func isSelected(item *object) bool {
	selected, _ := current[bool](item, selectedProperty) // a placeholder may not know whether it is selected
	return selected
}

func (n *node) Select(ctx context.Context, indices []int, add bool) error {
	return perform(ctx, func() error {
		items, err := n.items(ctx)
		for i, item := range items {
			method := selectionItemAdd
			switch {
			case err != nil || ctx.Err() != nil:
				return err
			case len(indices) == 0 && !add && isSelected(item):
				method = selectionItemDrop
			case !slices.Contains(indices, i):
				continue
			case !add && i == indices[0]:
				method = patternAct
			}
			err = optional(act(item, patternAct, virtualItemPattern))
			if err == nil {
				err = optional(act(item, method, selectionItemPattern))
			}
		}
		return err
	})
}

func (n *node) Selection(ctx context.Context) (indices []int, first uiauto.Node, count int, err error) {
	type found struct {
		items   []*object
		indices []int
	}
	f, err := await(ctx, func() (f found, err error) {
		f.items, err = n.items(ctx)
		for i, item := range f.items {
			if ctx.Err() == nil && isSelected(item) {
				f.indices = append(f.indices, i)
			}
		}
		return f, err
	})
	if len(f.indices) > 0 {
		first = &node{n.tree, f.items[f.indices[0]], false}
	}
	return f.indices, first, len(f.items), err
}
