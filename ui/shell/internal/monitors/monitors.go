// Package monitors finds the monitors, and decides where the two windows go.
package monitors

import (
	"fmt"
	"image"
	"slices"
)

// Layout lists the monitors' rectangles in pixels, the primary one first.
type Layout []image.Rectangle

// Key names a layout, so that placement can be remembered for each.
func (l Layout) Key() string { return fmt.Sprint([]image.Rectangle(l)) }

// Placement is where the windows are, with their frames.
type Placement struct {
	PFD image.Rectangle
	MFD image.Rectangle
	// Docked means that the MFD is a tab of the PFD's window.
	Docked bool
}

// distinct drops mirrors, and any monitor that only spans others.
func (l Layout) distinct() Layout {
	var kept Layout
	for _, m := range l {
		spanned := 0
		for _, other := range l {
			if other != m && other.In(m) {
				spanned++
			}
		}
		if !m.Empty() && spanned < 2 {
			kept = append(kept, m)
		}
	}
	var apart Layout
	for _, m := range kept {
		if !slices.ContainsFunc(apart, m.Overlaps) {
			apart = append(apart, m)
		}
	}
	return apart
}

// Place gives the remembered placement if its windows are still in view. Otherwise each window fills a monitor, and if
// there is only one monitor, the MFD is docked.
func (l Layout) Place(remembered *Placement) Placement {
	const inset = 60 // leaves the PFD visible behind an MFD that is torn off
	p := Placement{PFD: l[0], MFD: l[0].Inset(inset), Docked: len(l) == 1}
	if remembered != nil && l.holding(remembered.PFD) >= 0 {
		p.PFD, p.Docked = remembered.PFD, remembered.Docked
	}
	if len(l) > 1 {
		p.MFD = l[0]
		if l.holding(p.PFD) == 0 {
			p.MFD = l[1]
		}
	}
	if remembered != nil && l.holding(remembered.MFD) >= 0 {
		p.MFD = remembered.MFD
	}
	return p
}

// Swap exchanges the windows' places.
func (p Placement) Swap() Placement { return Placement{PFD: p.MFD, MFD: p.PFD, Docked: p.Docked} }

// holding returns the index of the monitor that shows the middle of a window, or -1.
func (l Layout) holding(window image.Rectangle) int {
	if window.Empty() {
		return -1
	}
	return slices.IndexFunc(l, window.Min.Add(window.Max).Div(2).In)
}
