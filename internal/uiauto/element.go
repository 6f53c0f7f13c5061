package uiauto

import (
	"fmt"
	"image"
	"iter"
	"slices"
)

// Element is a Node as it was when the tree was read, with its bounds in screen pixels.
type Element struct {
	Properties
	Parent   *Element // nil for a window
	Children []*Element
	// ChildCount is larger than the length of Children if a limit has cut some children off.
	ChildCount int

	node  Node
	place *placement
}

func (e *Element) String() string {
	text := e.ControlType
	if e.Name != "" {
		text += fmt.Sprintf(" %q", e.Name)
	}
	if e.AutomationID != "" {
		text += fmt.Sprintf(" (automation_id %s)", e.AutomationID)
	}
	return text
}

// Has reports whether the element supports a pattern.
func (e *Element) Has(pattern string) bool { return slices.Contains(e.Patterns, pattern) }

func (e *Element) is(controlTypes ...string) bool {
	return slices.Contains(controlTypes, e.ControlType)
}

// all yields elements and their descendants, each before its children.
func all(roots ...*Element) iter.Seq[*Element] {
	return func(yield func(*Element) bool) {
		var visit func([]*Element) bool
		visit = func(elements []*Element) bool {
			return !slices.ContainsFunc(elements, func(e *Element) bool { return !yield(e) || !visit(e.Children) })
		}
		visit(roots)
	}
}

func first(elements iter.Seq[*Element], suits func(*Element) bool) *Element {
	for e := range elements {
		if suits(e) {
			return e
		}
	}
	return nil
}

func (e *Element) ancestors() iter.Seq[*Element] {
	return func(yield func(*Element) bool) {
		for a := e.Parent; a != nil && yield(a); {
			a = a.Parent
		}
	}
}

func (e *Element) root() *Element {
	for e.Parent != nil {
		e = e.Parent
	}
	return e
}

// inMenu reports whether the element may be shown in a pop-up, and not in the window whose tree holds it.
func (e *Element) inMenu() bool {
	return e.place.window.popup() || first(e.ancestors(), func(a *Element) bool {
		return a.is("Menu", "MenuItem", "ComboBox")
	}) != nil
}

// Visible is the part of the element that is not scrolled or clipped away.
func (e *Element) Visible() image.Rectangle {
	if !e.Showing {
		return image.Rectangle{}
	}
	visible, inner := e.Bounds, e
	for a := range e.ancestors() {
		if inner.is("DataItem", "TreeItem") && len(a.Children) > 0 && a.Children[0].is("Header", "HeaderItem") &&
			a.Children[0].Showing {
			// The rows scroll under the table's header.
			visible.Min.Y = max(visible.Min.Y, a.Bounds.Min.Y+a.Children[0].Bounds.Dy())
		}
		inner = a
		if a.is("Menu", "MenuItem", "ComboBox") {
			return visible
		} else if a.is("Pane", "List", "DataGrid", "Table", "Tree") && !a.Bounds.Empty() {
			visible = visible.Intersect(a.Bounds)
		}
	}
	return visible.Intersect(e.place.window.Bounds)
}

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }
