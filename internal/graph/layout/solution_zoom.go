package layout

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
)

const (
	// ReadingSize is the least size, in the windows' units, at which the solution map shows any text.
	ReadingSize = 11
	// nearZoom is the least zoom at which there is room for captions and the weights of lines.
	nearZoom = 0.8
	// At leastCardZoom, two lines at reading size fill the box of a project. At leastTypeZoom, one fills that of a type.
	leastCardZoom, leastTypeZoom = 0.55, 0.75
	// zoomSteps is how many sizes of text there are between no zoom at all and 1.
	zoomSteps   = 20
	namePadding = 6
)

// TextZoom rounds a zoom down to one that text is sized for. Two zooms with the same TextZoom give the same drawing.
func TextZoom(zoom float64) float64 { return min(math.Floor(zoom*zoomSteps+1e-6)/zoomSteps, 1) }

// sized enlarges a style as far as it takes to be read at a zoom.
func sized(style draw.Style, zoom float64) draw.Style {
	style.Size = max(style.Size, ReadingSize/zoom)
	return style
}

func (l *solution) near() bool { return l.Zoom >= nearZoom }

// Fitted is a solution that is laid out to show as a whole.
type Fitted struct {
	Result
	// At is the zoom to show it at. Whole is false if the drawing is too large even at its least zoom.
	At    float64
	Whole bool
	// Folded lists the open nodes that are drawn closed, to make room.
	Folded []string
}

// FitSolution lays a solution out for a view of the size room. If fold is set, it closes as many nodes as it takes for
// the rest to be readable there. It closes the innermost first, and the selection and what holds it last.
func FitSolution(s *graph.Solution, font *draw.Font, options Options, room draw.Point, fold bool) (fitted Fitted) {
	options.Open = maps.Clone(options.Open)
	chosen := append(s.Ancestors(options.Selected), options.Selected)
	zoomFor := func(width, height float64) float64 { return min(room.X/width, room.Y/height, 1) }
	for {
		l, root := arrange(s, font, options)
		least, opened := l.result.LeastZoom, slices.Clone(l.result.Opened)
		last := !fold || len(opened) == 0
		// The boxes alone tell whether it is worth drawing the lines.
		if last || zoomFor(root.right-root.left-2*framePadding, root.height-headerHeight-framePadding) >= least {
			fitted.Result = l.paint(root, 1)
			fitted.At = zoomFor(fitted.Bounds.W(), fitted.Bounds.H())
			if fitted.At < 1 {
				bounds := l.paint(root, least).Bounds
				fitted.At = min(zoomFor(bounds.W(), bounds.H()), 0.999)
			}
			fitted.Whole, fitted.At = fitted.At >= least, max(fitted.At, least)
			if fitted.Whole || last {
				fitted.Result = l.paint(root, fitted.At)
				return fitted
			}
		}
		closing := opened[len(opened)-1]
		for _, level := range opened {
			if others := slices.DeleteFunc(slices.Clone(level), func(id string) bool { return slices.Contains(chosen, id) }); len(others) > 0 {
				closing = others
			}
		}
		for _, id := range closing {
			delete(options.Open, id)
		}
		fitted.Folded, options.Slots = append(fitted.Folded, closing...), l.result.Slots
	}
}

// name writes the name of a group, a project or a namespace, and as much about it as the zoom leaves room for.
func (l *solution) name(b *box, ink draw.Tone) {
	open, note := len(b.rows) > 0, sized(noteStyle, l.Zoom)
	caption, count, tone := b.caption, b.count, draw.Muted
	if changed := l.Change.Types[b.ID]; l.Change.Within[b.ID] >= graph.InNewCycle {
		caption, count, tone = "holds a new cycle", "new cycle", draw.Amber
	} else if changed > 0 {
		caption, count, tone = Count(changed, "type")+" changed", strconv.Itoa(changed)+" changed", draw.Green
	}
	if !open && !l.near() {
		style := draw.Style{Size: min(labelStyle.Size/l.Zoom, ReadingSize/leastCardZoom)}
		lines := l.font.Wrap(b.Label, style, b.area.W()-2*namePadding)
		centre, half := b.area.Centre(), draw.Pt(0, style.Height()/2)
		switch {
		case len(lines) > 1:
			l.writeCentred(lines[0], style, ink, centre.Sub(half))
			l.writeCentred(lines[1], style, ink, centre.Add(half))
		case count != "" && l.font.Width(count, note) <= b.area.W()-2*namePadding:
			l.writeCentred(lines[0], style, ink, centre.Sub(half))
			l.writeCentred(count, note, tone, centre.Add(half))
		default:
			l.writeCentred(lines[0], style, ink, centre)
		}
		return
	}
	title := l.write(b.Label, sized(titleStyle, l.Zoom), ink, b.area.Min.Add(draw.Pt(margin, 21)))
	at, end := draw.Pt(title.Min.X, title.Max.Y+10), b.area.Max.X-namePadding
	if open {
		at, end = draw.Pt(title.Max.X+margin, title.Centre().Y+1), b.area.Max.X-2*margin
	}
	for _, text := range []string{caption, count} {
		if at.X+l.font.Width(text, note) <= end {
			l.write(text, note, tone, at)
			break
		}
	}
	if b.opens {
		l.opener(b.ID, draw.Pt(b.area.Max.X-margin, title.Centre().Y), open)
	}
}
