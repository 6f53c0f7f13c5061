package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// RowList is a List of items of one type. While it is empty, it shows a hint that says what to do.
type RowList[T any] struct {
	*List
	// Content is the list together with its hint.
	Content fyne.CanvasObject

	items []T
	hint  *Label
}

// NewRowList makes an empty RowList, which draws each item as the given cells.
func NewRowList[T any](s *Surface, hint string, cells func(T) []Cell) *RowList[T] {
	l := &RowList[T]{hint: NewLabel(hint, Faint).Stretch()}
	l.List = NewList(func() int { return len(l.items) }, func(index int) []Cell { return cells(l.items[index]) })
	l.Surface = s
	l.Content = container.NewStack(l.List, Column(0, Sized(0, RowHeight, Inset(Gap, 0, l.hint))))
	return l
}

// Items returns the items that the list shows.
func (l *RowList[T]) Items() []T { return l.items }

// SetItems replaces the items.
func (l *RowList[T]) SetItems(items []T) {
	l.items = items
	SetVisible(l.hint, len(items) == 0)
	l.Refresh()
}

// OnActivateItem sets what a click on an item, or Enter, does.
func (l *RowList[T]) OnActivateItem(activate func(T)) {
	l.OnActivate = func(index int) { activate(l.items[index]) }
}

// SetTip sets the text that shows while the pointer rests on a row that is cut short.
func (l *RowList[T]) SetTip(text func(T) string) {
	l.Tip = func(index int) string { return text(l.items[index]) }
}

// Action is something to do with a row. One with a Label is in the row's menu, and one with a Key has that key.
type Action struct {
	Label string
	Key   fyne.KeyName
	Run   func()
}

// SetActions gives the list a menu and keys: first the actions of the selected item, and then those of the list.
func (l *RowList[T]) SetActions(ofItem func(T) []Action, ofList ...Action) {
	actions := func(index int) []Action {
		if index < 0 {
			return ofList
		}
		return append(ofItem(l.items[index]), ofList...)
	}
	l.OnMenu = func(index int, at fyne.Position) { l.Surface.ShowActions(actions(index), at) }
	l.OnKey = func(key fyne.KeyName) bool {
		for _, action := range actions(l.Selected()) {
			if action.Key == key && key != "" {
				action.Run()
				return true
			}
		}
		return false
	}
}

// ShowActions opens a menu of the actions that have a label.
func (s *Surface) ShowActions(actions []Action, at fyne.Position) {
	var items []*fyne.MenuItem
	for _, action := range actions {
		if action.Label != "" {
			items = append(items, fyne.NewMenuItem(action.Label, action.Run))
		}
	}
	s.ShowMenu(at, items...)
}

// CopyAction makes an Action that puts text on the clipboard.
func CopyAction(label, text string) Action { return Action{Label: label, Run: func() { Copy(text) }} }
