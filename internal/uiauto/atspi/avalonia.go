package atspi

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"

	"flightdeck/internal/uiauto"
)

// Avalonia offers its whole visual tree, with every part of each control's template. A part that has no name is named
// after its class. Its lists offer only the rows that they have drawn.

// templatedRoles are the controls whose inner panels only make up their looks.
var templatedRoles = []uint32{
	roleCheckBox, roleComboBox, roleMenuItem, roleButton, roleRadioButton, roleScrollBar, roleSlider, roleSpinButton,
	roleToggleButton, roleEntry, rolePassword, roleProgressBar, rolePageTab,
}

// describeAvalonia corrects the properties that mean something else in Avalonia.
func (n *node) describeAvalonia(ctx context.Context, p *uiauto.Properties, k *kind) error {
	attributes, err := ask[map[string]string](ctx, n.object, "Accessible.GetAttributes")
	if attributes["explicit-name"] != "true" {
		p.Name, p.ClassName = "", cmp.Or(p.Name, p.ClassName)
	}
	part := strings.HasPrefix(p.AutomationID, "PART_")
	switch k.role {
	case rolePanel, roleUnknown:
		p.Shield = p.ClassName == "LightDismissOverlayLayer"
		p.Layout = !p.Shield && p.Name == "" && (p.AutomationID == "" || part || n.inControl) ||
			p.AutomationID == "AvaloniaWindowChrome"
	case roleScrollPane, roleWindow: // such a window is a pop-up, which is also among the roots
		p.Layout = n.inControl
	case roleLabel:
		p.Absent = part && p.Name == ""
	case roleFrame:
		p.MayBeModal = true
	}
	p.Rows = k.has("Selection")
	return optional(err)
}

// Rows implements uiauto.RowList.
func (n *node) Rows(ctx context.Context) (rows uiauto.Rows, err error) {
	k, err := n.identify(ctx)
	if err != nil {
		return rows, err
	}
	state, stateErr := n.states(ctx)
	own, err := n.bounds(ctx)
	if err = cmp.Or(stateErr, err); err != nil {
		return rows, err
	}
	rows = uiauto.Rows{
		Origin: own.Min, Frame: own, Multiple: state.any(stateMultiSelectable), Fixed: k.role == rolePageTabList || k.role == roleTree,
		Closed: k.role == roleComboBox && !state.any(stateExpanded),
	}
	if rows.Closed {
		rows.Value, _, err = n.Text(ctx)
		if rows.Value == "" {
			rows.Value, err = n.selectedName(ctx)
		}
		return rows, optional(err)
	}
	holder, items, err := n.findItems(ctx, uiauto.MostDepth)
	if err != nil || len(items) == 0 {
		return rows, err
	}
	rows.Frame, err = holder.bounds(ctx)
	for _, item := range slices.Concat(items, n.selectedBesides(ctx, items)) {
		row, drawn, rowErr := rowOf(ctx, item)
		err = cmp.Or(err, optional(rowErr))
		if drawn {
			rows.Rows = append(rows.Rows, row)
		}
		rows.Recycled = rows.Recycled || !drawn && slices.Contains(items, item)
	}
	return rows, err
}

func (n *node) selectedName(ctx context.Context) (string, error) {
	item, err := n.follow(ctx, "Selection.GetSelectedChild", int32(0))
	if err != nil {
		return "", err
	}
	return property[string](ctx, item, "Accessible", "Name")
}

// findItems finds the items of a list, which may lie deep in its template, and the object that holds them.
func (o object) findItems(ctx context.Context, depth int) (holder object, items []object, err error) {
	children, err := o.children(ctx)
	var containers []object
	for _, child := range children {
		k, err := (&node{object: child}).identify(ctx)
		switch {
		case err != nil && !missing(err):
			return o, nil, err
		case err != nil:
		case slices.Contains([]uint32{roleListItem, rolePageTab, roleTableRow, roleTreeItem}, k.role):
			items = append(items, child)
		case !k.has("Selection") && depth > 0:
			containers = append(containers, child)
		}
	}
	holder = o
	for i := 0; i < len(containers) && len(items) == 0 && err == nil; i++ {
		holder, items, err = containers[i].findItems(ctx, depth-1)
	}
	return holder, items, optional(err)
}

// selectedBesides gives the selected rows that a list has left out of its children, as it does with some after scrolling.
func (n *node) selectedBesides(ctx context.Context, items []object) (others []object) {
	count, _ := property[int32](ctx, n.object, "Selection", "NSelectedChildren")
	for i := range min(count, askEach) {
		if item, err := n.follow(ctx, "Selection.GetSelectedChild", i); err == nil && !slices.Contains(items, item) {
			others = append(others, item)
		}
	}
	return others
}

func rowOf(ctx context.Context, item object) (row uiauto.Row, drawn bool, err error) {
	state, err := item.states(ctx)
	var bounds image.Rectangle
	if err == nil {
		bounds, err = item.bounds(ctx)
	}
	if err != nil || bounds.Empty() || !state.any(stateVisible|stateShowing) {
		return row, false, err
	}
	row = uiauto.Row{Node: &node{object: item}, ID: string(item.path), Bounds: bounds, Selected: state.any(stateSelected)}
	row.Name, err = property[string](ctx, item, "Accessible", "Name")
	return row, err == nil, err
}

// Expand implements uiauto.RowList.
func (n *node) Expand(ctx context.Context, open bool) error {
	state, err := n.states(ctx)
	if err != nil || state.any(stateExpanded) == open {
		return err
	}
	return n.perform(ctx, "expand or collapse")
}

// Choose implements uiauto.RowList.
func (n *node) Choose(ctx context.Context, row uiauto.Row) error {
	item := row.Node.(*node)
	if err := item.perform(ctx, "select"); !uiauto.Is(err, uiauto.CodeUnsupported) {
		return err
	}
	return item.selectInParent(ctx)
}

// Clear implements uiauto.RowList.
func (n *node) Clear(ctx context.Context) error {
	return optional(tell(ctx, n.object, "Selection.ClearSelection"))
}
