package pfd

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"flightdeck/ui"
)

// rowList is a list of items that says what to do while it is empty.
type rowList[T any] struct {
	*ui.List
	content fyne.CanvasObject
	items   []T
	hint    *ui.Label
}

func newRowList[T any](hint string, cells func(T) []ui.Cell) *rowList[T] {
	l := &rowList[T]{hint: ui.NewLabel(hint, ui.Faint).Stretch()}
	l.List = ui.NewList(func() int { return len(l.items) }, func(index int) []ui.Cell { return cells(l.items[index]) })
	l.content = container.NewStack(l.List, ui.Column(0, ui.Sized(0, ui.RowHeight, ui.Inset(ui.Gap, 0, l.hint))))
	return l
}

func (l *rowList[T]) set(items []T) {
	l.items = items
	ui.SetVisible(l.hint, len(items) == 0)
	l.Refresh()
}

// selection is the selected item, if there is one.
func (l *rowList[T]) selection() (item T, ok bool) {
	if l.Selected() < 0 {
		return item, false
	}
	return l.items[l.Selected()], true
}

func (l *rowList[T]) onActivate(act func(T)) { l.OnActivate = func(index int) { act(l.items[index]) } }

// tip shows more of an item whose row is cut short.
func (l *rowList[T]) tip(v *view, text func(T) string) {
	l.Deck, l.Tip = v.Deck, func(index int) string { return text(l.items[index]) }
}

// action is something to do with a row, from its menu or by a key.
type action struct {
	label string
	key   fyne.KeyName
	run   func()
}

// offer gives the list a menu and keys: the actions of the selected item, and then those of the list.
func (l *rowList[T]) offer(v *view, ofItem func(T) []action, ofList ...action) {
	actions := func(onItem bool) []action {
		if item, ok := l.selection(); ok && onItem {
			return append(ofItem(item), ofList...)
		}
		return ofList
	}
	l.OnMenu = func(index int, at fyne.Position) { v.showActions(actions(index >= 0), at) }
	l.OnKey = func(key fyne.KeyName) bool {
		for _, a := range actions(true) {
			if a.key == key && key != "" {
				a.run()
				return true
			}
		}
		return false
	}
}

func (v *view) showActions(actions []action, at fyne.Position) {
	menu := fyne.NewMenu("")
	for _, a := range actions {
		if a.label != "" {
			menu.Items = append(menu.Items, fyne.NewMenuItem(a.label, a.run))
		}
	}
	if len(menu.Items) > 0 {
		widget.ShowPopUpMenuAtPosition(menu, v.Window.Canvas(), at)
	}
}

func copyAction(label, text string) action {
	return action{label: label, run: func() { fyne.CurrentApp().Clipboard().SetContent(text) }}
}
