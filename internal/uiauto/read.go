package uiauto

import (
	"cmp"
	"context"
	"regexp"
	"strings"
)

// typeName matches the name that a list shows for an item whose class has no ToString.
var typeName = regexp.MustCompile(`^\p{Lu}\w*([.+]\p{Lu}\w*)+$`)

// Text returns the text of an element, and says where the text was found.
func (p *Program) Text(ctx context.Context, e *Element) (text, source string, err error) {
	text, source, err = e.node.Text(ctx)
	if err != nil && !Is(err, CodeUnsupported) {
		return "", "", err
	}
	// An empty field has no text, and its label must not stand in.
	if text != "" || err == nil && e.is("Edit", "Document") {
		return text, source, nil
	}
	var parts []string
	for inner := range all(e.Children...) {
		if inner.is("Text") && inner.Name != "" {
			parts = append(parts, inner.Name)
		}
	}
	switch wholeRow := e.is("DataItem", "TreeItem") && len(parts) > 1 && parts[0] == e.Name; {
	case len(parts) > 0 && (e.Name == "" || wholeRow || typeName.MatchString(e.Name)):
		return strings.Join(parts, " "), "TextDescendants", nil
	case e.Name != "":
		return e.Name, "Name", nil
	}
	return "", "None", nil
}

// Focused returns the element of the program that has the keyboard focus, and its value. The element may be nil.
func (p *Program) Focused(ctx context.Context) (focused *Element, value string, err error) {
	tree, err := p.read(ctx, everyday)
	if err != nil {
		return nil, "", err
	}
	focused = focusedIn(tree.Windows...)
	if focused != nil {
		value, _, err = focused.node.Text(ctx)
		if Is(err, CodeUnsupported) {
			err = nil
		}
	}
	return focused, value, err
}

// focusedIn finds the focused element. It prefers the front window, and prefers a list to that list's current row.
func focusedIn(windows ...*Element) (focused *Element) {
	for e := range all(windows...) {
		if e.Focused && (focused == nil || e.place.rank < focused.place.rank ||
			focused.Parent == nil && e.place == focused.place) {
			focused = e
		}
	}
	return focused
}

// Selection is what is selected in a list.
type Selection struct {
	Indices []int
	First   *Element // nil if nothing is selected
	Items   int      // how many items the list has
	// Partial means that the list offers only some of its items. Items is then only a lower limit, more may be selected
	// than Indices says, and the index of First may be unknown.
	Partial bool
}

// Selection reads the selection of a list, or of the list inside e.
func (p *Program) Selection(ctx context.Context, e *Element) (Selection, error) {
	list, err := listIn(e)
	if err != nil {
		return Selection{}, err
	}
	if list.Rows {
		return p.rowSelection(ctx, list)
	}
	indices, node, items, err := list.node.Selection(ctx)
	selection := Selection{Indices: indices, Items: items}
	if err != nil || node == nil {
		return selection, err
	}
	selection.First, err = describeItem(ctx, list, node)
	return selection, err
}

// describeItem reads an item of a list, and names it after its first text.
func describeItem(ctx context.Context, list *Element, node Node) (item *Element, err error) {
	item = &Element{Parent: list, node: node, place: list.place}
	item.Properties, err = node.Describe(ctx)
	if err == nil {
		_, err = expand(ctx, everyday, item)
	}
	if label := first(all(item), func(e *Element) bool {
		return e.Name != "" && !typeName.MatchString(e.Name)
	}); label != nil {
		item.Name = label.Name
	}
	item.Bounds = item.place.onScreen(item.Bounds)
	return item, err
}

func listIn(e *Element) (*Element, error) {
	if list := first(all(e), func(e *Element) bool { return e.Has(PatternSelection) }); list != nil {
		return list, nil
	}
	return nil, e.lacks("has no items to select")
}

func (e *Element) lacks(what string) error {
	return Fail(CodeUnsupported, "%s %s. Its patterns: %s", e, what, cmp.Or(strings.Join(e.Patterns, ", "), "none"))
}
