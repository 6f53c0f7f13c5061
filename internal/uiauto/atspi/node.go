package atspi

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"

	"flightdeck/internal/uiauto"
)

const (
	// mostText limits how much of a document's text is read.
	mostText = 100000
	// nowhere is a coordinate beyond any screen. Toolkits give an element that has no place a coordinate at the end of
	// the integer range.
	nowhere = 1 << 24
	// askEach is the limit below which children are requested one by one, and not all at once.
	askEach = 100
)

// node implements uiauto.Node.
type node struct {
	object
	kind atomic.Pointer[kind]
	// inControl marks a part of the template of a button, a field or the like.
	inControl bool
}

// kind holds the facts about an object that never change.
type kind struct {
	role       uint32
	interfaces []string
}

func (k *kind) has(face string) bool { return slices.Contains(k.interfaces, prefix+face) }

// isGrid reports whether the object is a table whose children are its cells. We make up the rows of such a table.
func (k *kind) isGrid() bool {
	return k.has("Table") && (k.role == roleTable || k.role == roleTreeTable)
}

func (n *node) identify(ctx context.Context) (k *kind, err error) {
	k = n.kind.Load()
	if k != nil {
		return k, nil
	}
	k = n.app.kinds.get(n.path)
	if k != nil {
		n.kind.Store(k)
		return k, nil
	}
	k = &kind{}
	k.role, err = ask[uint32](ctx, n.object, "Accessible.GetRole")
	if err == nil {
		k.interfaces, err = ask[[]string](ctx, n.object, "Accessible.GetInterfaces")
	}
	if missing(err) {
		return nil, uiauto.ErrGone
	} else if err != nil {
		return nil, err
	}
	n.kind.Store(k)
	n.app.kinds.put(n.path, k)
	return k, nil
}

// kinds caches the kind of each object, which saves a search two of its five requests about the object. An object's
// path is never reused for another object.
type kinds struct {
	mu     sync.Mutex
	byPath map[dbus.ObjectPath]*kind
}

func (c *kinds) get(path dbus.ObjectPath) *kind {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byPath[path]
}

func (c *kinds) put(path dbus.ObjectPath, k *kind) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byPath == nil || len(c.byPath) > 2*uiauto.MostElements { // by now most entries belong to objects that are gone
		c.byPath = map[dbus.ObjectPath]*kind{}
	}
	c.byPath[path] = k
}

func (o object) states(ctx context.Context) (states, error) {
	words, err := ask[[]uint32](ctx, o, "Accessible.GetState")
	if missing(err) || err == nil && (len(words) < 2 || states(words[0]).any(stateDefunct)) {
		return 0, uiauto.ErrGone
	} else if err != nil {
		return 0, err
	}
	return states(words[0]) | states(words[1])<<32, nil
}

func (o object) bounds(ctx context.Context) (image.Rectangle, error) {
	const ofTheScreen = uint32(0)
	e, err := ask[struct{ X, Y, Width, Height int32 }](ctx, o, "Component.GetExtents", ofTheScreen)
	if err != nil || e.Width <= 0 || e.Height <= 0 || min(e.X, e.Y) < -nowhere || max(e.X, e.Y) > nowhere {
		return image.Rectangle{}, optional(err)
	}
	return image.Rect(0, 0, int(e.Width), int(e.Height)).Add(image.Pt(int(e.X), int(e.Y))), nil
}

// labels gives an object's name and id, and how many children it has.
func (o object) labels(ctx context.Context) (name, id string, children int32, err error) {
	var all map[string]dbus.Variant
	err = o.call(ctx, "org.freedesktop.DBus.Properties.GetAll", prefix+"Accessible").Store(&all)
	if err == nil && len(all) > 0 {
		name, _ = all["Name"].Value().(string)
		id, _ = all["AccessibleId"].Value().(string)
		children, _ = all["ChildCount"].Value().(int32)
		return name, id, children, nil
	}
	// Some toolkits give properties only one at a time.
	name, nameErr := property[string](ctx, o, "Accessible", "Name")
	id, idErr := property[string](ctx, o, "Accessible", "AccessibleId")
	children, err = property[int32](ctx, o, "Accessible", "ChildCount")
	return name, id, children, cmp.Or(optional(nameErr), optional(idErr), optional(err))
}

// Describe implements uiauto.Node.
func (n *node) Describe(ctx context.Context) (p uiauto.Properties, err error) {
	k, err := n.identify(ctx)
	if err != nil {
		return p, err
	}
	state, err := n.states(ctx)
	if err != nil {
		return p, err
	}
	r, children := roles[k.role], int32(0)
	p = uiauto.Properties{
		ControlType: cmp.Or(r.controlType, "Custom"), ClassName: r.name, Enabled: state.any(stateSensitive | stateEnabled),
		Showing: state.any(stateShowing), Focused: state.any(stateFocused), Modal: state.any(stateModal),
	}
	// The items of a closed menu, and the rows of a list that are out of view, can still be used.
	p.Absent = k.role == roleToolTip || !state.any(stateVisible|stateShowing) &&
		!slices.Contains([]string{"Menu", "MenuItem", "ListItem", "TreeItem", "DataItem"}, r.controlType) &&
		k.role != roleTableCell
	if p.Absent {
		return p, nil
	}
	p.Name, p.AutomationID, children, err = n.labels(ctx)
	if err != nil {
		return p, err
	}
	p.Leaf, p.Layout = children <= 0, p.ControlType == "Group" && p.Name == "" && p.AutomationID == ""
	if n.app.avalonia {
		if err := n.describeAvalonia(ctx, &p, k); err != nil {
			return p, err
		}
	}
	if k.has("Component") && !p.Layout {
		p.Bounds, err = n.bounds(ctx)
	}
	if err == nil {
		err = n.refine(ctx, &p, k, state)
	}
	return p, err
}

// refine adds the properties that do not follow from the role alone.
func (n *node) refine(ctx context.Context, p *uiauto.Properties, k *kind, state states) (err error) {
	toggles := roles[k.role].toggles || state.any(stateCheckable)
	switch {
	case k.role == roleMenu && k.has("Action") && !n.app.avalonia: // an item that opens a menu
		p.ControlType = "MenuItem"
	case k.role == roleText && !k.has("EditableText"):
		p.ControlType = "Text"
	case k.role == roleTableCell && k.has("Action") && !k.has("Text") && p.Leaf:
		action, err := n.findAction(ctx, "toggle")
		toggles = action >= 0
		if toggles {
			p.ControlType = "CheckBox"
		} else if err != nil {
			return optional(err)
		}
	}
	for _, pattern := range []struct {
		name string
		has  bool
	}{
		{uiauto.PatternInvoke, k.has("Action") && !k.has("EditableText")}, {uiauto.PatternToggle, toggles},
		{uiauto.PatternValue, k.has("EditableText")}, {uiauto.PatternText, k.has("Text")},
		{uiauto.PatternRange, k.has("Value")},
		{uiauto.PatternSelection, k.has("Selection") || k.isGrid()},
	} {
		if pattern.has {
			p.Patterns = append(p.Patterns, pattern.name)
		}
	}
	switch {
	case !toggles:
	case state.any(stateIndeterminate):
		p.ToggleState = "Indeterminate"
	case state.any(stateChecked | statePressed):
		p.ToggleState = "On"
	default:
		p.ToggleState = "Off"
	}
	if p.Name == "" && (k.has("EditableText") || k.has("Value") && k.role != roleScrollBar || k.has("Selection") || toggles) {
		p.Name, err = n.label(ctx)
	} else if p.Name == "" && !p.Leaf && (p.ControlType == "ListItem" || k.role == roleTableCell) {
		p.Name, err = n.innerName(ctx, 6)
	}
	return err
}

// innerName returns the first name within a number of levels below an object, such as that of the label in an item or
// beside an icon.
func (o object) innerName(ctx context.Context, levels int) (name string, err error) {
	parts, err := o.children(ctx)
	for i := 0; i < min(len(parts), askEach) && name == "" && err == nil; i++ {
		name, err = property[string](ctx, parts[i], "Accessible", "Name")
		if name == "" && err == nil && levels > 1 {
			name, err = parts[i].innerName(ctx, levels-1)
		}
	}
	return name, optional(err)
}

// label returns the name of the label that belongs to a field.
func (n *node) label(ctx context.Context) (string, error) {
	const labelledBy = 2
	relations, err := ask[[]struct {
		Type    uint32
		Targets []reference
	}](ctx, n.object, "Accessible.GetRelationSet")
	for _, relation := range relations {
		if labels := n.resolve(relation.Targets...); relation.Type == labelledBy && len(labels) > 0 {
			name, err := property[string](ctx, labels[0], "Accessible", "Name")
			return name, optional(err)
		}
	}
	return "", optional(err)
}

// Children implements uiauto.Node.
func (n *node) Children(ctx context.Context, limit int, inView bool) ([]uiauto.Node, int, error) {
	k, err := n.identify(ctx)
	if err != nil {
		return nil, 0, err
	} else if k.isGrid() {
		return n.rows(ctx, limit, inView)
	}
	if limit < askEach {
		count, err := property[int32](ctx, n.object, "Accessible", "ChildCount")
		if err != nil {
			return nil, 0, optional(err)
		} else if int(count) > limit {
			var children []object
			for i := range int32(limit) {
				if child, err := n.follow(ctx, "Accessible.GetChildAtIndex", i); err == nil {
					children = append(children, child)
				} else if !missing(err) {
					return nil, 0, err
				}
			}
			return n.asChildren(children, k), int(count), nil
		}
	}
	children, err := n.children(ctx)
	return n.asChildren(children[:min(limit, len(children))], k), len(children), optional(err)
}

func (n *node) asChildren(objects []object, k *kind) []uiauto.Node {
	children := make([]uiauto.Node, len(objects))
	for i, o := range objects {
		children[i] = &node{object: o, inControl: n.inControl || slices.Contains(templatedRoles, k.role)}
	}
	return children
}

// Text implements uiauto.Node.
func (n *node) Text(ctx context.Context) (text, source string, err error) {
	k, err := n.identify(ctx)
	switch {
	case err != nil:
		return "", "", err
	case k.has("Text"):
		length, err := property[int32](ctx, n.object, "Text", "CharacterCount")
		source = "TextPattern"
		if k.has("EditableText") {
			source = "ValuePattern"
		}
		if err == nil && length > 0 {
			text, err = ask[string](ctx, n.object, "Text.GetText", int32(0), min(length, mostText))
		}
		return text, source, err
	case k.has("Value"):
		value, err := property[float64](ctx, n.object, "Value", "CurrentValue")
		return strconv.FormatFloat(value, 'f', -1, 64), "RangeValuePattern", err
	case k.role == roleComboBox && k.has("Selection"):
		item, err := n.follow(ctx, "Selection.GetSelectedChild", int32(0))
		if err == nil {
			text, err = property[string](ctx, item, "Accessible", "Name")
		}
		return text, "ValuePattern", optional(err)
	}
	return "", "", uiauto.ErrUnsupported
}

// SetText implements uiauto.Node.
func (n *node) SetText(ctx context.Context, text string) error {
	if k, err := n.identify(ctx); err != nil || !k.has("EditableText") {
		return cmp.Or(err, uiauto.ErrUnsupported)
	}
	return tell(ctx, n.object, "EditableText.SetTextContents", text)
}
