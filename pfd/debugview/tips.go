package debugview

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const (
	// tipWidth has room for a name and a short line of members, and tipRows leaves most of the code in view.
	tipWidth = 440
	tipRows  = 12
	// The margins keep the pinned values clear of the editor's tabs and its scroll bar.
	pinnedMarginTop, pinnedMarginRight = 44, 20
)

var (
	pinIcon   = ui.NewIcon("pin", "M8 3h8v2h-1v6l3 3v2h-5v5l-1 1-1-1v-5H6v-2l3-3V5H8z")
	tableIcon = ui.NewIcon("table", "M3 5h18v14H3zm2 4v3h6V9zm8 0v3h6V9zm-8 5v3h6v-3zm8 0v3h6v-3z")
)

// dataTip is the value of the name under the pointer, as a part of the hover card. It opens like a variable.
type dataTip struct {
	view  *view
	value dap.Variable

	row     debug.VariableRow
	list    *ui.RowList[debug.VariableRow]
	resized func()
}

func (v *view) addDataTips() {
	v.Editors.Decorations.AddHover(v.hoverValue)
	ui.Watch(v.Surface, v.debugger.Inspector.Topic, func(seen debug.Inspection) {
		if v.tip != nil {
			v.tip.show(seen)
		}
	})
	v.addPinnedValues()
}

func (v *view) hoverValue(ctx context.Context, request editor.HoverRequest) editor.Hover {
	client, state, err := v.debugger.Current().Paused()
	if err != nil || request.Expression == "" || request.File != state.Frame.File {
		return editor.Hover{}
	}
	value, err := client.Evaluate(ctx, state.Frame.ID, request.Expression, dap.ForHover)
	if err != nil {
		return editor.Hover{}
	}
	return editor.Hover{Live: &dataTip{view: v, value: value}}
}

// Open implements editor.LiveHover.
func (t *dataTip) Open(changed, dismiss func()) fyne.CanvasObject {
	v, inspector := t.view, t.view.debugger.Inspector
	t.row, t.resized, v.tip = inspector.Hold(t.value), changed, t
	t.list = v.newValueTree("", v.valueActions)
	t.list.Passive = true
	t.list.SetItems([]debug.VariableRow{t.row})
	buttons := ui.Row(0)
	if isCollection(t.value) {
		buttons.Add(v.newTipButton(tableIcon, "View as Table", func() { v.viewTable(t.value) }))
	}
	buttons.Add(v.newTipButton(pinIcon, "Pin to the Editor", func() {
		inspector.Pin(t.value.Expression, t.row)
		dismiss()
	}))
	return ui.Row(0, ui.Grow(container.New(rowsLayout{t.list}, t.list.Content)), ui.Column(0, buttons))
}

// Close implements editor.LiveHover.
func (t *dataTip) Close() {
	t.view.debugger.Inspector.Release(t.row)
	t.view.tip = nil
}

func (t *dataTip) show(seen debug.Inspection) {
	if rows := seen.Rows(t.row); !slices.Equal(rows, t.list.Items()) {
		t.list.SetItems(rows)
		t.resized()
	}
}

func (v *view) newTipButton(icon fyne.Resource, tip string, tapped func()) *ui.Button {
	button := ui.NewIconButton(v.Surface, icon, ui.Muted, tapped)
	button.Tip = func() string { return tip }
	return button
}

// addPinnedValues shows the pinned values in a corner of the editor area for as long as a program is debugged.
func (v *view) addPinnedValues() {
	inspector := v.debugger.Inspector
	list := v.newValueTree("", func(row debug.VariableRow) []ui.Action {
		actions := append(v.valueActions(row), ui.Action{Key: fyne.KeyEscape, Run: v.Editors.Focus})
		if row.Depth == 0 {
			actions = append(actions, ui.Action{Label: "Unpin", Key: fyne.KeyDelete, Run: func() { inspector.Unpin(row.Name) }})
		}
		return actions
	})
	bar := ui.Row(0, ui.Grow(ui.Inset(ui.Gap, 0, ui.NewHeading("Pinned"))),
		ui.NewButton(v.Surface, "Unpin All", func() { inspector.Unpin(inspector.Pins.Get()...) }))
	card := ui.NewTappable(ui.Card(ui.Inset(2, 2, ui.Column(0, bar, container.New(rowsLayout{list}, list.Content)))), func() {})
	corner := container.New(cornerLayout{}, card)
	area := v.Editors.Content
	area.Objects = slices.Insert(area.Objects, slices.Index(area.Objects, fyne.CanvasObject(v.Editors.Overlay)),
		fyne.CanvasObject(corner))
	show := func() {
		list.SetItems(withPending(inspector.Get().Pins, inspector.Pins.Get()))
		isShown := len(inspector.Pins.Get()) > 0 && v.debugger.Get().Active()
		if !isShown && v.Canvas().Focused() == list.List {
			v.Editors.Focus()
		}
		ui.SetVisible(card, isShown)
		corner.Refresh()
	}
	ui.Watch(v.Surface, inspector.Topic, func(debug.Inspection) { show() })
	ui.Watch(v.Surface, inspector.Pins, func([]string) { show() })
	ui.Watch(v.Surface, v.debugger.Topic, func(debug.State) { show() })
	v.Add(ui.Command{ID: "debug.pinValue", Title: "Debug: Pin a Value to the Editor", Run: func() {
		v.Ask("Expression to pin", "", func(expression string) {
			inspector.Pin(expression, debug.VariableRow{})
			show()
			if card.Visible() {
				v.Focus(list.List)
				list.Select(len(list.Items()) - 1)
			}
		})
	}})
}

// rowsLayout makes a list as tall as its rows, up to tipRows of them.
type rowsLayout struct {
	list *ui.RowList[debug.VariableRow]
}

func (l rowsLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(tipWidth, l.list.Height*float32(min(max(len(l.list.Items()), 1), tipRows)))
}

func (rowsLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }

// cornerLayout puts an object into the top right corner, and takes no room itself.
type cornerLayout struct{}

func (cornerLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (cornerLayout) Layout(objects []fyne.CanvasObject, room fyne.Size) {
	size := objects[0].MinSize().Min(room.SubtractWidthHeight(pinnedMarginRight, pinnedMarginTop))
	ui.Place(objects[0], room.Width-size.Width-pinnedMarginRight, pinnedMarginTop, size.Width, size.Height)
}
