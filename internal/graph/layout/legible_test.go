package layout_test

import (
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/graph/draw"
)

var font = draw.PlainFont()

func inside(inner, outer draw.Rect) bool { return outer.Holds(inner.Min) && outer.Holds(inner.Max) }

// bodies gives the nodes of a drawing that are more than a point.
func bodies(d *draw.Drawing) []draw.Spot {
	shapes := slices.Concat(d.Shapes, d.Frames)
	return slices.DeleteFunc(slices.Clone(d.Spots), func(spot draw.Spot) bool {
		return spot.Part != draw.Body || !slices.ContainsFunc(shapes, func(s draw.Shape) bool { return s.Rect == spot.Rect })
	})
}

// illegible says why a drawing is hard to read, such as that something overlaps, is cut off, or has a line through it.
// The function holds says whether one node may contain another.
func illegible(d *draw.Drawing, holds func(outer, inner string) bool) error {
	nodes := bodies(d)
	for i, node := range nodes {
		if !inside(node.Rect, d.Bounds) {
			return fmt.Errorf("%s is out of bounds", node.ID)
		}
		for _, earlier := range nodes[:i] {
			if holds(earlier.ID, node.ID) != node.Overlaps(earlier.Rect) ||
				holds(earlier.ID, node.ID) && !inside(node.Rect, earlier.Rect) {
				return fmt.Errorf("%s and %s overlap, or one is not within the other", earlier.ID, node.ID)
			}
		}
		for _, wire := range d.Wires {
			ownCentre := wire.From == node.ID && wire.Points[0] == node.Centre()
			if !ownCentre && !holds(node.ID, wire.From) && node.Grow(-1).Crossed(wire.Points) {
				return fmt.Errorf("the line from %s to %s runs through %s", wire.From, wire.To, node.ID)
			}
		}
	}
	for i, text := range d.Texts {
		if err := obscured(text, d.Texts[:i], nodes, d); err != nil {
			return fmt.Errorf("%q %w", text.Text, err)
		}
	}
	return nil
}

func obscured(text draw.Text, others []draw.Text, nodes []draw.Spot, d *draw.Drawing) error {
	if !inside(text.Rect, d.Bounds) || text.W() < font.Width(text.Text, text.Style)-0.01 {
		return fmt.Errorf("is cut off")
	}
	if i := slices.IndexFunc(others, func(o draw.Text) bool { return o.Grow(-0.5).Overlaps(text.Rect) }); i >= 0 {
		return fmt.Errorf("overlaps %q", others[i].Text)
	}
	if i := slices.IndexFunc(nodes, func(n draw.Spot) bool {
		return n.Overlaps(text.Rect) && !inside(text.Rect, n.Rect)
	}); i >= 0 {
		return fmt.Errorf("sticks out of %s", nodes[i].ID)
	}
	if i := slices.IndexFunc(d.Wires, func(w draw.Wire) bool { return text.Crossed(w.Points) }); i >= 0 {
		return fmt.Errorf("is crossed by the line from %s to %s", d.Wires[i].From, d.Wires[i].To)
	}
	return nil
}

// written returns the text within an area. It leaves out spaces, because wrapping drops some of them.
func written(d *draw.Drawing, area draw.Rect) string {
	var all strings.Builder
	for _, text := range d.Texts {
		if inside(text.Rect, area) {
			all.WriteString(text.Text)
		}
	}
	return strings.ReplaceAll(all.String(), " ", "")
}
