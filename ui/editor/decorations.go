// Package editor is the code editor widget. It draws only the rows in view, so
// its cost does not depend on the size of the file. Everything here belongs to
// the UI thread.
package editor

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/text"
)

// Mark is a shape in the gutter.
type Mark int

// The marks. Those before MarkArrow stand left of the line number, and the rest right of it.
const (
	NoMark      Mark = iota
	MarkDot          // a breakpoint
	MarkRing         // a breakpoint that is disabled or not bound
	MarkBarred       // a dot with a bar: a breakpoint with a condition
	MarkDiamond      // an outline: a probe
	MarkLozenge      // a filled diamond: a logpoint
	MarkPlay         // a triangle: a test that can be run
	MarkCheck        // a test that has passed
	MarkCross        // one that has failed
	MarkDash         // one that was skipped
	MarkArrow        // the execution point
	MarkBulb         // the line has quick fixes
	MarkBar          // changed lines, up to EndLine
	MarkWedge        // lines were deleted above

	// These stand at the gutter's left edge, beside any other mark.
	MarkStrip     // a line's coverage
	MarkHalfStrip // covers the right half of a strip
)

// Decoration adds to how text is drawn. It follows its text through edits until
// its layer is set again.
type Decoration struct {
	// A Mark, Band or Note needs only Line. Squiggle, Fill and Ink use the whole range, and an empty range stands for the
	// word at that place.
	Line, Column       int
	EndLine, EndColumn int

	Color    fyne.ThemeColorName
	Mark     Mark
	Band     bool   // tints the whole line
	Squiggle bool   // underlines the range
	Fill     bool   // tints the range
	Ink      bool   // colours the range's text
	Note     string // follows the end of the line
	// Inlay is shown in the text before Column, although it is no part of it. A layer with inlays holds nothing else.
	Inlay string
	// Scope marks a declaration, whose first line stays in view while any line up to EndLine is at the top.
	Scope bool
	// Lane, if set, also shows the decoration in the scroll bar.
	Lane Lane
	// Tip shows while the pointer rests on the range or the mark.
	Tip string
	// Action, if set, makes the mark a button. It gives way to any other mark left of the line number.
	Action string
}

// GutterClick is a click left of the text.
type GutterClick struct {
	File      string
	Line      int
	Secondary bool
	At        fyne.Position // on the canvas, for a menu
	Action    string        // that of the mark which was clicked
}

// HoverRequest asks what to show about a place.
type HoverRequest struct {
	File string
	At   text.Position
	Text text.Snapshot
	// Expression is the dotted name that ends with the word at the place, such as "order.Lines".
	Expression string
}

// Hover is one section of the hover card. An empty one is left out.
type Hover struct {
	Code  string // highlighted, in the editor's font
	Prose string // wrapped
	// Live, if set, is shown in place of the texts. The card then stays open while the pointer moves onto it.
	Live LiveHover
}

// LiveHover is an interactive section of the hover card. Its methods run on the UI thread.
type LiveHover interface {
	// Open makes the section. The section calls changed when its size may have changed, and dismiss to close the card.
	Open(changed, dismiss func()) fyne.CanvasObject
	Close()
}

// Decorations are shared by all editors of a window. A layer belongs to one
// feature, which replaces its content as a whole. The zero value is ready to use.
type Decorations struct {
	// OnGutter is called for a click on the marks or the line numbers.
	OnGutter func(GutterClick)
	// OnAction is called in its place for a click on a mark that has an action.
	OnAction func(GutterClick)

	layers map[string]map[string][]Decoration
	hovers []func(context.Context, HoverRequest) Hover
	views  map[*View]struct{}
}

// Set replaces a layer with decorations by absolute file name; nil clears it.
// The files need not be open. The caller does not change byFile afterwards.
func (d *Decorations) Set(layer string, byFile map[string][]Decoration) {
	if d.layers == nil {
		d.layers = map[string]map[string][]Decoration{}
	}
	old := d.layers[layer]
	d.layers[layer] = byFile
	for view := range d.views {
		// Decorations that have not changed have been following their text through edits, so they are left in place.
		if !slices.Equal(old[view.file], byFile[view.file]) {
			view.Decorate(layer, view.buffer.Current(), byFile[view.file])
		}
	}
}

// AddHover adds a source of hover sections. It is called off the UI thread, and
// may block until ctx ends.
func (d *Decorations) AddHover(source func(ctx context.Context, request HoverRequest) Hover) {
	d.hovers = append(d.hovers, source)
}

// HoverSources lists what AddHover has added, the latest first.
func (d *Decorations) HoverSources() []func(context.Context, HoverRequest) Hover {
	sources := slices.Clone(d.hovers)
	slices.Reverse(sources)
	return sources
}
