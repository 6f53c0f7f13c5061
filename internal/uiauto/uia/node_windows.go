package uia

import (
	"cmp"
	"context"
	"image"
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"

	"flightdeck/internal/uiauto"
)

// mostText limits how much of a document's text is read.
const mostText = 100000

// described lists the properties that are fetched in one request to the program.
var described = []uintptr{
	boundsProperty, processProperty, typeProperty, nameProperty, focusedProperty, enabledProperty, idProperty,
	classProperty, windowProperty,
	offScreenProperty, modalProperty, toggleStateProperty, selectedProperty,
	hasExpand, hasInvoke, hasRange, hasSelectionItem, hasSelection, hasText, hasToggle, hasValue,
}

var patternNames = []struct {
	property uintptr
	name     string
}{
	{hasInvoke, uiauto.PatternInvoke}, {hasToggle, uiauto.PatternToggle}, {hasValue, uiauto.PatternValue},
	{hasText, uiauto.PatternText},
	{hasRange, uiauto.PatternRange}, {hasSelection, uiauto.PatternSelection}, {hasSelectionItem, "SelectionItem"},
	{hasExpand, "ExpandCollapse"},
}

// node implements uiauto.Node.
type node struct {
	*tree
	element *object
	root    bool
}

// read gives the zero value for a property that the element lacks.
func read[T any](element *object, method int, property uintptr) (T, error) {
	v := new(variant)
	err := element.call(method, property, uintptr(unsafe.Pointer(v)))
	value, _ := v.take().(T)
	return value, err
}

func current[T any](element *object, property uintptr) (T, error) {
	return read[T](element, elementCurrentProperty, property)
}

func cached[T any](element *object, property uintptr) T {
	value, _ := read[T](element, elementCachedProperty, property)
	return value
}

// patternOf returns a control pattern of an element. It fails with CodeUnsupported if the element lacks the pattern.
func patternOf(element *object, p pattern) (*object, error) {
	face, err := windows.GUIDFromString(p.face)
	if err != nil {
		return nil, err
	}
	found, err := element.get(elementPatternAs, p.id, uintptr(unsafe.Pointer(&face)))
	if err == nil && found == nil {
		err = uiauto.ErrUnsupported
	}
	return found, err
}

func (n *node) Describe(ctx context.Context) (uiauto.Properties, error) {
	return await(ctx, func() (p uiauto.Properties, err error) {
		e, err := n.element.get(elementBuildUpdatedCache, n.description.address())
		if err != nil || e == nil {
			if err == nil || uiauto.Is(err, uiauto.CodeUnsupported) {
				err = uiauto.ErrGone
			}
			return p, err
		}
		// Each of the program's windows is a tree of its own. Elements that another process has embedded are not read.
		pid, window := cached[int](e, processProperty), uiauto.WindowID(uint32(cached[int](e, windowProperty)))
		if pid != 0 && pid != n.pid || !n.root &&
			slices.ContainsFunc(n.windows, func(w uiauto.Window) bool { return w.ID == window }) {
			return uiauto.Properties{Absent: true}, nil
		}
		p = uiauto.Properties{
			AutomationID: cached[string](e, idProperty), Name: cached[string](e, nameProperty), ControlType: "Custom",
			ClassName: cached[string](e, classProperty),
			Enabled:   cached[bool](e, enabledProperty), Showing: !cached[bool](e, offScreenProperty),
			Focused: cached[bool](e, focusedProperty),
			Modal:   cached[bool](e, modalProperty),
		}
		if i := cached[int](e, typeProperty) - firstControlType; i >= 0 && i < len(controlTypes) {
			p.ControlType = controlTypes[i]
		}
		if r := cached[[]float64](e, boundsProperty); len(r) == 4 && r[2] > 0 && r[3] > 0 {
			p.Bounds = image.Rect(int(r[0]), int(r[1]), int(r[0]+r[2]), int(r[1]+r[3]))
		}
		for _, pattern := range patternNames {
			if cached[bool](e, pattern.property) {
				p.Patterns = append(p.Patterns, pattern.name)
			}
		}
		if cached[bool](e, hasToggle) {
			p.ToggleState = cmp.Or(map[int]string{0: "Off", 1: "On"}[cached[int](e, toggleStateProperty)], "Indeterminate")
		} else if p.ControlType == "RadioButton" {
			p.Patterns, p.ToggleState = append(p.Patterns, uiauto.PatternToggle),
				map[bool]string{false: "Off", true: "On"}[cached[bool](e, selectedProperty)]
		}
		return p, nil
	})
}

// Children counts only one child beyond the limit, because each child costs a request. A virtualised list has children
// only for its rows in view.
func (n *node) Children(ctx context.Context, limit int, _ bool) (children []uiauto.Node, total int, err error) {
	elements, err := await(ctx, func() ([]*object, error) { return n.children(ctx, limit+1) })
	for _, element := range elements[:min(limit, len(elements))] {
		children = append(children, &node{n.tree, element, false})
	}
	return children, len(elements), err
}

func (n *node) children(ctx context.Context, limit int) (elements []*object, err error) {
	child, err := n.walker.get(walkerFirstChild, n.element.address())
	for child != nil && ctx.Err() == nil {
		elements = append(elements, child)
		if len(elements) == limit {
			break
		}
		child, err = n.walker.get(walkerNextSibling, child.address())
	}
	runtime.KeepAlive(n)
	return elements, optional(err)
}

func optional(err error) error {
	if uiauto.Is(err, uiauto.CodeUnsupported) {
		return nil
	}
	return err
}

func (n *node) Text(ctx context.Context) (text, source string, err error) {
	found, err := await(ctx, func() ([2]string, error) {
		has := func(pattern uintptr) bool { available, _ := current[bool](n.element, pattern); return available }
		switch {
		case has(hasValue):
			text, err := current[string](n.element, valueProperty)
			return [2]string{text, "ValuePattern"}, err
		case has(hasText):
			text, err := n.document()
			return [2]string{text, "TextPattern"}, err
		case has(hasRange):
			value, err := current[float64](n.element, rangeProperty)
			return [2]string{strconv.FormatFloat(value, 'f', -1, 64), "RangeValuePattern"}, err
		}
		text, err := current[string](n.element, legacyValueProperty)
		if err == nil && text == "" {
			err = uiauto.ErrUnsupported
		}
		return [2]string{text, "LegacyIAccessible.Value"}, err
	})
	return found[0], found[1], err
}

func (n *node) document() (string, error) {
	text, err := patternOf(n.element, textPattern)
	if err != nil {
		return "", err
	}
	whole, err := text.get(textDocumentRange)
	var content *uint16
	if err == nil {
		err = whole.call(rangeText, mostText, uintptr(unsafe.Pointer(&content)))
	}
	return takeString(content), err
}
