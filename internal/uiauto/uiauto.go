// Package uiauto reads and operates the windows of one running program.
//
// What differs between platforms is behind Desktop, which package native opens.
// All else is here: searching, the key syntax, screenshots, and the checks that
// keep input from reaching any other program. Every call that waits for the
// program ends with its context, since a debugger may pause it at any moment.
package uiauto

import (
	"context"
	"image"
)

// Desktop is a platform's view of one process.
type Desktop interface {
	Screen
	// Roots gives the accessibility tree of each window. It is empty, or fails
	// with CodeNoTree, for a program that has none.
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
	// Raise asks for a window to be shown in front, with the keyboard.
	Raise(w Window) error
	// Capture gives a window's own pixels, in screen coordinates. A program that
	// is paused cannot paint, so what other windows cover of it is Veil.
	Capture(ctx context.Context, w Window, paused bool) (*image.RGBA, error)
	// Mouse moves the pointer and works its buttons. It presses none, and fails
	// with CodeCovered, unless the process is at p at that very moment.
	Mouse(p image.Point, events ...ButtonEvent) error
	// Press types a stroke. It fails with CodeCovered unless the process has the keyboard.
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
}

// WindowKind tells windows that stay from those that pop up.
type WindowKind int

// The kinds of window. Tooltips are not listed at all.
const (
	Frame WindowKind = iota
	Dialog
	Menu    // Escape closes it
	Overlay // any other that the window manager leaves alone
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

// Node is an element of an accessibility tree. What it cannot do fails with
// CodeUnsupported, and everything with CodeGone once it has been destroyed.
type Node interface {
	Describe(ctx context.Context) (Properties, error)
	// Children gives up to limit children of a node that has been described, and
	// how many there are. With inView, a long list may give only its rows in view.
	Children(ctx context.Context, limit int, inView bool) (children []Node, total int, err error)
	// Text is what the element holds, as against its name, and the pattern that gave it.
	Text(ctx context.Context) (text, source string, err error)
	SetText(ctx context.Context, text string) error
	Do(ctx context.Context, action Action) error
	// Select selects items by index, in place of the selection unless add is set.
	Select(ctx context.Context, indices []int, add bool) error
	// Selection gives the selected items' indices in order, the first such item, and how many items there are.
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
	Bounds                                     image.Rectangle // empty if it has no place on the screen
	Enabled, Showing, Focused, Modal           bool
	Patterns                                   []string
	ToggleState                                string // On, Off or Indeterminate, with PatternToggle
	// Layout marks a container that only arranges others. Its children stand in its place.
	Layout bool
	// Absent marks an element that the program has hidden. It is left out, with its children.
	Absent bool
	// Leaf spares the question for its children.
	Leaf bool
}

// The patterns that are acted on.
const (
	PatternInvoke    = "Invoke"
	PatternToggle    = "Toggle"
	PatternValue     = "Value"
	PatternRange     = "RangeValue"
	PatternText      = "Text"
	PatternSelection = "Selection"
)
