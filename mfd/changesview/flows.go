package changesview

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/changes"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

const (
	readableZoom = 0.78
	headerHeight = 30
	// A mark is a ring around its step, with its sign in a badge on the ring's corner.
	ringGap, ringRadius, ringWidth, ringWash = 3, 7, 1.7, 0.86
	badgeSize                                = 15
)

var (
	signs     = map[string]string{changes.Added: "+", changes.Removed: "−", changes.Modified: "~"}
	markTones = map[string]draw.Tone{changes.Added: draw.Green, changes.Removed: draw.Red, changes.Modified: draw.Amber}
	signStyle = draw.Style{Size: 12, Bold: true}
)

// flowsPane shows a member's flow map in the base and now, side by side.
type flowsPane struct {
	content       *fyne.Container
	before, after *flowSide
	flows         []changes.Flow
	stops         []stop
	at            int // the index of the present stop
}

// stop is a marked step, to which the keyboard can go.
type stop struct {
	flow int
	side *flowSide
	id   string
}

type flowSide struct {
	content fyne.CanvasObject
	note    *ui.Label
	canvas  *graphview.View
	shown   graph.Map
	marks   map[string]string
}

func newFlowsPane(p *page) *flowsPane {
	f := &flowsPane{before: newFlowSide(p, "Before"), after: newFlowSide(p, "Now")}
	f.after.canvas.OnClick = func(target graphview.Target, _ bool) {
		if node, found := f.after.shown.Find(target.ID); found && node.File != "" {
			p.openAt(node.File, node.Line, node.Column)
		}
	}
	f.content = ui.Row(0, f.before.content, ui.NewFill(ui.Border), f.after.content)
	return f
}

func newFlowSide(p *page, heading string) *flowSide {
	s := &flowSide{note: ui.NewLabel("", ui.Muted).Small().Stretch(), canvas: graphview.New(p.Surface)}
	s.canvas.ReadableZoom, s.canvas.FromTop = readableZoom, true
	s.canvas.Tip = func(target graphview.Target) string {
		node, _ := s.shown.Find(target.ID)
		return node.Detail
	}
	header := ui.Sized(0, headerHeight, ui.Inset(ui.Gap, 0, ui.Row(ui.Gap, ui.NewHeading(heading), ui.Grow(s.note))))
	s.content = ui.Grow(ui.Column(0, header, ui.Grow(s.canvas)))
	return s
}

func (f *flowsPane) show(flows []changes.Flow) {
	if reflect.DeepEqual(flows, f.flows) {
		return
	}
	f.flows, f.stops, f.at = flows, nil, 0
	for i, flow := range flows {
		for _, node := range flow.Before.Nodes {
			if flow.OldMarks[node.ID] == changes.Removed {
				f.stops = append(f.stops, stop{i, f.before, node.ID})
			}
		}
		for _, node := range flow.After.Nodes {
			if flow.NewMarks[node.ID] != "" {
				f.stops = append(f.stops, stop{i, f.after, node.ID})
			}
		}
	}
	f.draw(0)
}

// walk goes to the next or the previous marked step, which may be on the map of another accessor or local function.
func (f *flowsPane) walk(step int) {
	if len(f.stops) == 0 {
		return
	}
	from := f.stops[f.at]
	f.at = (f.at + step + len(f.stops)) % len(f.stops)
	to := f.stops[f.at]
	if to.flow != from.flow {
		f.draw(to.flow)
	}
	from.side.canvas.Update(from.side.drawing(""))
	to.side.canvas.Update(to.side.drawing(to.id))
	to.side.reveal(to.id)
}

func (f *flowsPane) draw(index int) {
	var flow changes.Flow
	part := ""
	if index < len(f.flows) {
		flow = f.flows[index]
	}
	if len(f.flows) > 1 {
		part = fmt.Sprintf("map %d of %d, Right goes on · ", index+1, len(f.flows))
	}
	// Between two members there is no map, and the sides stay as they are.
	if len(f.flows) > 0 {
		ui.SetVisible(f.before.content, len(flow.Before.Nodes) > 0)
		ui.SetVisible(f.after.content, len(flow.After.Nodes) > 0)
		f.content.Refresh()
	}
	f.before.show(flow.Before, flow.OldMarks, part)
	f.after.show(flow.After, flow.NewMarks, part)
}

func (s *flowSide) show(m graph.Map, marks map[string]string, part string) {
	s.shown, s.marks = m, marks
	counts := map[string]int{}
	for _, change := range marks {
		counts[change]++
	}
	note := ""
	for _, change := range []string{changes.Added, changes.Removed, changes.Modified} {
		if counts[change] > 0 {
			note += fmt.Sprintf("%s %s %s   ", signs[change], ui.Count(counts[change], "step", "steps"), change)
		}
	}
	if len(m.Nodes) > 0 {
		note = part + cmp.Or(note, "no step is marked")
	}
	s.note.Set(note, ui.Muted)
	s.canvas.Replace(s.drawing(""))
	if first := slices.IndexFunc(m.Nodes, func(n graph.Node) bool { return marks[n.ID] != "" }); first >= 0 {
		s.reveal(m.Nodes[first].ID)
	}
}

// reveal brings a step into view, with a few of the steps after it.
func (s *flowSide) reveal(id string) {
	const stepsAfter = 3
	s.canvas.Reveal(s.shown.Nodes[min(s.shown.Index()[id]+stepsAfter, len(s.shown.Nodes)-1)].ID, 0)
	s.canvas.Reveal(id, 0)
}

func (s *flowSide) drawing(current string) *draw.Drawing {
	font := graphview.Font()
	d := layout.Flow(s.shown, font, layout.Marks{Cursor: current})
	for _, node := range s.shown.Nodes {
		place, isDrawn := d.Place(node.ID)
		if node.Kind == graph.Entry && isDrawn { // the layout keeps room above it for callers, which are listed apart here
			d.Bounds.Min.Y = place.Min.Y - float64(ui.Gap)
		}
		change := s.marks[node.ID]
		if change == "" || !isDrawn {
			continue
		}
		ring, tone := place.Grow(ringGap), markTones[change]
		d.Shapes = append(d.Shapes,
			draw.Shape{Rect: ring, Radius: ringRadius, Fill: tone, Wash: ringWash, Stroke: tone, Width: ringWidth},
			draw.Shape{Rect: draw.Centred(ring.Min, badgeSize, badgeSize), Radius: badgeSize / 2.0, Fill: tone})
		d.Texts = append(d.Texts, draw.Text{
			Rect: draw.Centred(ring.Min, font.Width(signs[change], signStyle), signStyle.Height()), Text: signs[change],
			Style: signStyle, Tone: draw.Canvas,
		})
	}
	return d
}
