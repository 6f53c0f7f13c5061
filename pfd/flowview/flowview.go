// Package flowview shows the flow map of the method at the cursor, and the mode that decides how the map follows the
// cursor.
package flowview

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	fynelayout "fyne.io/fyne/v2/layout"

	"flightdeck/internal/cockpit/coverage"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/flowmap"
	"flightdeck/internal/cockpit/hops"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/modes"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/layout"
	"flightdeck/manager/roslyn"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
	"flightdeck/ui/shell"
)

const (
	flowHeaderHeight = 40
	dimming          = 0.6
	// flowReadableZoom keeps the labels more than ten pixels tall.
	flowReadableZoom = 0.78
)

// flowPane draws the flow map, with the cursor, breakpoints and the debugger's path on it.
type flowPane struct {
	*pfd.Window
	model Model

	canvas              *graphview.View
	fitting             *fitting
	header              *fyne.Container
	dimmer              *canvas.Rectangle // lies over a map that is not of the cursor's member
	title, note, notice *ui.Label

	shown       graph.Map
	room        float64 // the width that shown was laid out for
	marks       layout.Marks
	breakpoints int // how many breakpoints there were when they were last marked
	// chosen is the node that the person has picked with the keyboard. It stays picked until the editor's cursor moves.
	chosen   string
	chosenAt documents.Cursor

	covered  coveredMap
	covering ui.Request
}

// Model names the features that the flow map shows.
type Model struct {
	Flow      *flowmap.Flow
	Modes     *modes.Modes
	Analysis  *language.Analysis
	Documents *documents.Documents
	Debug     *debug.Debugger
	Hops      *hops.Hops
	Tests     *tests.Tests
	Coverage  *coverage.Coverage
}

// Add adds the flow map to the PFD, and its mode to the toolbar.
func Add(w *pfd.Window, model Model) {
	p := &flowPane{
		Window: w, model: model, canvas: graphview.New(w.Surface), dimmer: &canvas.Rectangle{},
		title: ui.NewLabel("", ui.Ink).Stretch(), note: ui.NewLabel("", ui.Muted).Small(),
	}
	p.canvas.ReadableZoom, p.canvas.FromTop = flowReadableZoom, true
	p.canvas.OnClick, p.canvas.Menu, p.canvas.Tip = p.clicked, p.menu, p.tip
	var notice fyne.CanvasObject
	p.notice, notice = ui.Notice("")
	p.header = ui.Row(ui.Gap, ui.NewHeading("Flow"), ui.Grow(p.title), p.note)
	header := ui.Sized(0, flowHeaderHeight, ui.Inset(ui.Gap, 0, p.header))
	p.fitting = &fitting{stack: fynelayout.NewStackLayout(), flow: model.Flow, resized: p.redraw}
	sheet := container.New(p.fitting, notice, p.canvas, p.dimmer)
	w.Right.Add(shell.Panel{
		Tab: ui.Tab{
			Title: "Flow", Content: ui.Column(0, header, ui.Grow(sheet)), Focus: p.focus,
		},
		Command: ui.Command{ID: "flow.focus", Title: "Map: Focus the Flow Map", Keys: []string{"Ctrl+Alt+M"}},
	})
	p.addCommands()
	w.AddToolbarItem(p.newAnnunciator())

	ui.Watch(w.Surface, model.Flow.Topic, func(flowmap.View) { p.redraw() })
	ui.Watch(w.Surface, model.Documents.Cursor, func(documents.Cursor) { p.redraw() })
	ui.Watch(w.Surface, model.Debug.Topic, func(debug.State) { p.redraw() })
	ui.Watch(w.Surface, model.Debug.Breakpoints.Topic, func([]debug.Breakpoint) { p.redraw() })
	ui.Watch(w.Surface, model.Hops.Lit, func(*hops.LitHop) { p.redraw() })
	ui.Watch(w.Surface, model.Analysis.Status, func(roslyn.Status) { p.redraw() })
	ui.Watch(w.Surface, w.Host.Trust.Topic, func(bool) { p.redraw() })
	p.followCoverage()
}

func (p *flowPane) redraw() {
	view := p.model.Flow.Get()
	p.caption(view)
	p.dim(view.Map)
	m, marks, room := view.Map, p.marksOn(view.Map), p.fitting.room()
	if reflect.DeepEqual(m, p.shown) && reflect.DeepEqual(marks, p.marks) && room == p.room {
		return
	}
	drawing := layout.FlowWithin(room, m, graphview.Font(), marks)
	if m.IsSolution() {
		drawing = layout.Any(m, graphview.Font())
	}
	other, reshaped := m.Scope != p.shown.Scope, drawing.Bounds != p.canvas.Drawing().Bounds
	// An edit leaves the view where it is, unless that would cut the map off.
	if other || reshaped && !p.canvas.Panned() &&
		(p.canvas.TooNarrowFor(drawing) || room != p.room || p.canvas.Shrunk() && m.Profile != p.shown.Profile) {
		p.canvas.Replace(drawing)
		p.marks = layout.Marks{}
	} else {
		p.canvas.Update(drawing)
	}
	if at := cmp.Or(marks.Trace.Current, marks.Trace.Next); at != "" &&
		at != cmp.Or(p.marks.Trace.Current, p.marks.Trace.Next) {
		p.canvas.Reveal(at, 0)
	} else if marks.Cursor != p.marks.Cursor {
		p.canvas.Reveal(marks.Cursor, 0)
	}
	if cause := firstCause(m); cause != firstCause(p.shown) {
		p.canvas.Reveal(cause, 0)
	}
	p.shown, p.marks, p.room = m, marks, room
}

// dim shows whether the map is that of the cursor's member. While the person types in its file, the map's lines are out of
// date, so the look stays as it is.
func (p *flowPane) dim(m graph.Map) {
	cursor := p.model.Documents.Cursor.Get()
	file := p.Host.Rel(cursor.File)
	isElsewhere := len(m.Nodes) > 0 && m.Nodes[0].Kind == graph.Entry && !m.Covers(file, cursor.Line)
	if isElsewhere && cursor.Typing && m.Nodes[0].File == file {
		return
	}
	if wash := ui.Tint(ui.Canvas, dimming); p.dimmer.Hidden == isElsewhere || p.dimmer.FillColor != wash {
		p.dimmer.Hidden, p.dimmer.FillColor = !isElsewhere, wash
		p.dimmer.Refresh()
	}
}

func firstCause(m graph.Map) string {
	if i := slices.IndexFunc(m.Nodes, func(n graph.Node) bool { return n.Kind == graph.Cause }); i >= 0 {
		return m.Nodes[i].ID
	}
	return ""
}

func (p *flowPane) marksOn(m graph.Map) layout.Marks {
	cursor := p.model.Documents.Cursor.Get()
	marks := layout.Marks{Cursor: p.marks.Cursor, Breakpoints: p.marks.Breakpoints, Trace: p.model.Flow.Trace(m)}
	p.addCoverage(&marks, m)
	if cursor != p.chosenAt {
		p.chosen = ""
	}
	// While the map waits for a pause in typing, its lines are out of date, and the marks stay as they are.
	current := !cursor.Typing || !reflect.DeepEqual(m, p.shown)
	if current || p.chosen != "" {
		marks.Cursor = cmp.Or(p.chosen, m.NodeAt(p.Host.Rel(cursor.File), cursor.Line, cursor.Column))
	}
	if count := len(p.model.Debug.Breakpoints.Get()); current || count != p.breakpoints {
		marks.Breakpoints, p.breakpoints = p.model.Flow.Breakpoints(m), count
	}
	return marks
}

func (p *flowPane) caption(view flowmap.View) {
	var notes []string
	tone := ui.Muted
	if view.Stale {
		notes, tone = append(notes, "stale"), ui.Amber
	}
	if p.model.Flow.ShowsHop(view.Map) {
		notes = append(notes, "as it ran")
	}
	if test := p.litTest(view.Map); test != "" {
		notes = append(notes, "path of "+ui.Ellipsize(test, litTestWidth, ui.SmallSize, fyne.TextStyle{}))
	}
	if view.Truncated {
		notes = append(notes, "truncated")
	}
	if view.Hidden > 0 {
		notes = append(notes, layout.Count(view.Hidden, "call")+" hidden")
	}
	if note := strings.Join(notes, " · "); note != p.note.Text {
		p.note.Set(note, tone)
		p.header.Refresh()
	}
	title := cmp.Or(view.Title, view.Scope)
	if room := p.title.Size().Width; room > 0 && fyne.MeasureText(title, ui.TextSize, fyne.TextStyle{}).Width > room {
		title = title[strings.LastIndex(title, ".")+1:] // keep the member's name, which says more than the name of its type
	}
	p.title.Set(title, ui.Ink)
	p.notice.Set(p.whyEmpty(view), ui.Muted)
}

func (p *flowPane) whyEmpty(view flowmap.View) string {
	status := p.model.Analysis.Status.Get()
	switch {
	case len(view.Nodes) > 0:
		return ""
	case !p.Host.Trust.Get():
		return "Trust the folder to see its maps"
	case status.State == roslyn.Loading:
		return cmp.Or(status.Progress, "Loading the solution") + "…"
	case status.State == roslyn.Failed:
		return "No map: see the alert line"
	}
	return cmp.Or(view.Problem, "Put the cursor in a method")
}
