// Package uiauto reads and operates the windows of one running program.
//
// The parts that differ between platforms are behind the interface Desktop, which package native opens. This package
// has everything else: searching, the key syntax, screenshots, and the checks that keep input from reaching any other
// program. Every call that waits for the program returns when its context ends, because a debugger may pause the
// program at any moment.
package uiauto

import (
	"context"
	"image"
)

// Desktop is a platform's view of one process.
type Desktop interface {
	Screen
	// Roots returns the accessibility tree of each window. If the program has no tree, the result is empty or the error
	// has CodeNoTree.
	Roots(ctx context.Context) ([]Node, error)
	Close()
}

// Screen is the part of a Desktop that needs no accessibility tree.
type Screen interface {
	// Windows lists the process's own windows, the topmost first.
	Windows() ([]Window, error)
	// WindowAt is the process's own window that a click at p would reach, or 0.
	WindowAt(p image.Point) (WindowID, error)
	// Focused is the process's own window that keys would reach, or 0.
	Focused() (WindowID, error)
	// Raise asks for a window to be shown in front, and to get the keyboard focus.
	Raise(w Window) error
	// Capture returns a window's own pixels, in screen coordinates. A paused program cannot paint, so the parts that
	// other windows cover have HiddenColor.
	Capture(ctx context.Context, w Window, paused bool) (*image.RGBA, error)
	// Mouse moves the pointer, and presses and releases its buttons. If the process's window is not at p at that very
	// moment, Mouse presses nothing and fails with CodeCovered.
	Mouse(p image.Point, events ...ButtonEvent) error
	// Press types a stroke. It fails with CodeCovered unless the process has the keyboard focus.
	Press(ctx context.Context, s Stroke) error
	// Settle returns once the process has handled the input so far.
	Settle(ctx context.Context) error
}

// WindowID is the window system's name for a window.
type WindowID uint64

// Window is a top-level window.
type Window struct {
	ID     WindowID
	Title  string
	Bounds image.Rectangle
	Kind   WindowKind
	// Hidden means minimised, or on another desktop.
	Hidden bool
	// Owner is the window that a dialog belongs to, or 0.
	Owner WindowID
	// TakesInput and RefusesInput say what the window has told the window manager. Most toolkits tell it neither.
	TakesInput, RefusesInput bool
}

// WindowKind tells windows that stay from those that pop up.
type WindowKind int

// The kinds of window. Tooltips are not listed at all.
const (
	Frame WindowKind = iota
	Dialog
	Menu    // Escape closes it
	Overlay // any other window that the window manager does not manage
)

func (w Window) popup() bool { return w.Kind == Menu || w.Kind == Overlay }

// Button is a mouse button. A notch of the wheel is a press and a release.
type Button int

// The buttons.
const (
	LeftButton Button = iota
	RightButton
	WheelUp
	WheelDown
	WheelLeft
	WheelRight
)

// ButtonEvent is a button going down or up.
type ButtonEvent struct {
	Button Button
	Down   bool
}

// Node is an element of an accessibility tree. A method that the element does not support fails with CodeUnsupported.
// Once the element has been destroyed, every method fails with CodeGone.
type Node interface {
	Describe(ctx context.Context) (Properties, error)
	// Children returns up to limit children of a node that has been described, and their total number. If inView is
	// set, a long list may return only the rows that are in view.
	Children(ctx context.Context, limit int, inView bool) (children []Node, total int, err error)
	// Text returns the content of the element, as opposed to its name, and the pattern that supplied the content.
	Text(ctx context.Context) (text, source string, err error)
	SetText(ctx context.Context, text string) error
	Do(ctx context.Context, action Action) error
	// Select selects items by their indices. They replace the current selection unless add is set.
	Select(ctx context.Context, indices []int, add bool) error
	// Selection returns the indices of the selected items in order, the first selected item, and the number of items in
	// the list.
	Selection(ctx context.Context) (indices []int, first Node, items int, err error)
}

// Action is what a Node can be asked to do.
type Action int

// The actions.
const (
	Focus Action = iota
	Invoke
	Toggle
	Reveal // scroll into view
)

// Properties describe an element, in UI Automation's words on every platform.
type Properties struct {
	AutomationID, Name, ControlType, ClassName string
	Bounds                                     image.Rectangle // empty if the element has no place on the screen
	Enabled, Showing, Focused, Modal           bool
	Patterns                                   []string
	ToggleState                                string // On, Off or Indeterminate, with PatternToggle
	// Layout marks a container that only arranges other elements. Its children take its place in the tree.
	Layout bool
	// Absent marks an element that the program has hidden. It is left out, with its children.
	Absent bool
	// Leaf says that the element has no children, which saves asking for them.
	Leaf bool
	// MayBeModal marks a window whose toolkit never says whether it is modal.
	MayBeModal bool
	// Shield marks a layer that takes the next click in order to close a pop-up.
	Shield bool
	// Rows says that the Node is a RowList.
	Rows bool
}

// The patterns that this package uses.
const (
	PatternInvoke    = "Invoke"
	PatternToggle    = "Toggle"
	PatternValue     = "Value"
	PatternRange     = "RangeValue"
	PatternText      = "Text"
	PatternSelection = "Selection"
)
