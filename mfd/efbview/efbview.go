// Package efbview is the EFB page: the map of the solution's projects, namespaces and types.
package efbview

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/coverage"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/modes"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/layout"
	"flightdeck/manager/roslyn"
	"flightdeck/mfd"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

const (
	// A map fits a monitor at a readable size if it has at most fewProjects projects, and the one that is open has at
	// most fewChildren children.
	fewProjects, fewChildren = 5, 16
)

// efbPage is the solution map, with the details of what is selected beside it.
type efbPage struct {
	*mfd.Window
	model    *efb.EFB
	modes    *modes.Modes
	analysis *language.Analysis
	docs     *documents.Documents
	coverage *coverage.Coverage

	canvas                 *graphview.View
	details                *details
	search                 *ui.Entry
	profile                *ui.Button
	notice, counts, change *ui.Label
	switches               switches

	shown   efb.View
	chart   efb.Chart
	laidOut layout.Result
	request ui.Request
	aim     aim
	// folded has the open nodes that are drawn closed, because the map is zoomed out too far to read what is in them.
	folded map[string]bool
	// firstVisit is set until the types of a solution that has never been mapped are known.
	firstVisit bool
	// whenTestsShow, if set, finishes a jump to a test project that was hidden.
	whenTestsShow func()

	// selected is the id of the selected node. If selectedTo is set too, the edge between the two is selected.
	selected, selectedTo string
	// impact is set while the map shows what depends on the selected node, or on a member.
	impact *impact
	asking ui.Request

	// tallies is set while the map is shaded by coverage.
	tallies map[string]coverage.Tally
	shading ui.Request
}

// Add adds the EFB page to the MFD.
func Add(w *mfd.Window, model *efb.EFB, modes *modes.Modes, analysis *language.Analysis, docs *documents.Documents,
	covered *coverage.Coverage,
) {
	p := &efbPage{
		Window: w, model: model, modes: modes, analysis: analysis, docs: docs, coverage: covered,
		canvas: graphview.New(w.Surface), search: ui.NewEntry("Find a project, type or member"),
		shown: model.Get(), folded: map[string]bool{}, firstVisit: len(model.Layout.Get().Slots) == 0,
	}
	p.counts, p.change = ui.NewLabel("", ui.Muted).Small().Stretch(), ui.NewLabel("", ui.Muted).Small().Stretch()
	p.change.Align = fyne.TextAlignTrailing
	p.profile = ui.NewButton(p.Surface, "", func() { p.Commands.Run("efb.profile") })
	p.profile.Outlined, p.profile.Tone = false, ui.Muted
	p.profile.Tip = func() string { return "Roslyn profile of the EFB. Click to choose another." }
	p.canvas.OnClick, p.canvas.Menu, p.canvas.Tip = p.clicked, p.menu, p.tip
	p.canvas.OnZoom, p.canvas.OnFit = p.zoom, p.fit
	p.switches = newSwitches(p)
	p.details = newDetails(p)
	p.search.OnChanged, p.search.OnKey = func(string) { p.details.show() }, p.searchKey
	var notice fyne.CanvasObject
	p.notice, notice = ui.Notice("")
	p.addCommands()

	ui.Watch(p.Surface, p.model.Chart, p.show)
	ui.Watch(p.Surface, p.model.Topic, func(view efb.View) {
		p.shown = view
		p.caption()
	})
	ui.Watch(p.Surface, p.analysis.Status, func(roslyn.Status) { p.caption() })
	ui.Watch(p.Surface, p.Host.Trust.Topic, func(bool) { p.caption() })
	p.keepTime()
	shade := p.followCoverage()
	w.AddPage(ui.Tab{
		Title: "EFB", Focus: func() { p.Focus(p.canvas) },
		Content: ui.NewSplit(container.NewStack(notice, p.canvas), ui.Right, ui.DetailsWidth,
			ui.On(ui.Panel, p.details.content)),
		Tools: ui.Row(ui.Gap, ui.Middle(ui.Sized(ui.SearchWidth, 0, p.search)), shade, p.profile),
	}, ui.Row(ui.Gap, ui.Grow(p.counts), ui.Grow(p.change)))
}

// keepTime redraws the caption every minute, so that a text such as "14 min ago" stays true.
func (p *efbPage) keepTime() {
	p.Background(func(ctx context.Context) {
		for ctx.Err() == nil {
			ui.Sleep(ctx, time.Minute)
			p.Post(p.caption)
		}
	})
}

func (p *efbPage) show(chart efb.Chart) {
	old := p.chart
	p.chart, p.shown = chart, p.model.Get()
	switch {
	case p.impact != nil && p.impact.member != nil: // a member of a library has no node
	case chart.Solution.Node(p.selected).ID == "":
		p.selected, p.selectedTo, p.impact = "", "", nil
	case p.impact != nil:
		p.impact.nodes = chart.Solution.Dependents(p.selected)
	}
	p.switches.show(chart)
	var next aim
	if p.firstVisit && chart.Compiled {
		p.firstVisit = false
		p.openCoreProject()
	}
	rearranged := chart.Arrangement() != p.model.Layout.Get().Arrangement
	if rearranged {
		p.forgetProjectSlots()
	}
	if rearranged || !p.canvas.Panned() && (len(p.laidOut.Shown.Nodes) == 0 || chart.Compiled != old.Compiled) {
		next = aim{fit: true, fold: true}
	}
	if old.Solution == nil { // the first map is laid out at once, so that it is in the first frame
		p.adopt(p.prepareLayout()())
		p.details.show()
		return
	}
	p.redraw(next)
	if jump := p.whenTestsShow; jump != nil && chart.TestsShown {
		p.whenTestsShow = nil
		jump()
	}
}

func (p *efbPage) forgetProjectSlots() {
	p.remember(func(l *efb.Layout) {
		l.Slots = maps.Clone(l.Slots)
		maps.DeleteFunc(l.Slots, func(id string, _ layout.Slot) bool {
			kind := p.chart.Solution.Node(id).Kind
			return kind == graph.Project || kind == graph.Group
		})
	})
}

// redraw brings the side panel and the map up to date.
func (p *efbPage) redraw(next aim) {
	p.details.show()
	p.relayout(next)
}

// openCoreProject opens the project that most others depend on, if the solution is small.
func (p *efbPage) openCoreProject() {
	solution := p.chart.Solution
	projects := solution.At(graph.Project).Nodes
	if len(projects) == 0 || len(projects) > fewProjects {
		return
	}
	core := slices.MaxFunc(projects, func(a, b graph.Node) int {
		return cmp.Compare(len(solution.Dependents(a.ID)), len(solution.Dependents(b.ID)))
	})
	if len(projects) == 1 || len(solution.Children(core.ID)) <= fewChildren {
		p.remember(func(l *efb.Layout) { l.Open[core.ID] = true })
	}
}

func (p *efbPage) options() layout.Options {
	remembered := p.model.Layout.Get()
	open := maps.Clone(remembered.Open)
	maps.DeleteFunc(open, func(id string, _ bool) bool { return p.folded[id] })
	return layout.Options{
		Open: open, Slots: remembered.Slots, Levels: p.shown.Profile.Levels(), MaxNodes: p.shown.Profile.MaxNodes,
		Selected: p.selected, SelectedTo: p.selectedTo, Lit: p.lit(), Gauges: p.gauges(), Change: p.chart.Change,
		Zoom: p.canvas.Zoom(),
	}
}

func (p *efbPage) remember(change func(*efb.Layout)) {
	p.model.Arrange(func(old efb.Layout) efb.Layout {
		next := old
		next.Open = map[string]bool{}
		maps.Copy(next.Open, old.Open)
		change(&next)
		maps.DeleteFunc(next.Open, func(_ string, open bool) bool { return !open })
		return next
	})
}

func (p *efbPage) caption() {
	view, status := p.shown, p.analysis.Status.Get()
	if p.profile.Text != view.Profile.ID {
		p.profile.Text = view.Profile.ID
		p.profile.Refresh()
	}
	if len(p.chart.Solution.Nodes) == 0 {
		p.notice.Set(p.whyEmpty(status), ui.Muted)
		p.counts.Set("", ui.Muted)
		p.change.Set("", ui.Muted)
		return
	}
	p.notice.Set("", ui.Muted)
	counts := layout.Count(p.chart.Solution.Projects(""), "project")
	if p.chart.Compiled {
		counts += ", " + layout.Count(p.chart.Solution.Types(""), "type")
	}
	counts += p.coverageCaption()
	if p.laidOut.Shown.Truncated {
		counts += fmt.Sprintf(" · truncated to %d nodes", view.Profile.MaxNodes)
	}
	if p.laidOut.Thinned > 0 {
		counts += " · " + layout.Count(p.laidOut.Thinned, "link") + " hidden until an end is selected"
	}
	p.counts.Set(counts, ui.Muted)
	switch {
	case !p.chart.Compiled:
		p.change.Set(p.whyEmpty(status), ui.Muted)
	case view.Stale && view.Problem != "":
		p.change.Set("Stale: "+view.Problem, ui.Amber)
	case view.Stale:
		p.change.Set("Stale until the solution has loaded", ui.Muted)
	default:
		p.change.Set("Structure last changed "+ago(time.Since(view.Changed)), ui.Muted)
	}
}

func (p *efbPage) whyEmpty(status roslyn.Status) string {
	switch {
	case p.chart.Solution.Projects("") == 0 && status.State != roslyn.Failed:
		return "There are no projects to map"
	case !p.Host.Trust.Get():
		return "Projects only, as their files describe them" // the alert line asks for trust
	case status.State == roslyn.Loading:
		return cmp.Or(status.Progress, "Loading the solution") + "…"
	case status.State == roslyn.Failed:
		return status.Problem
	}
	return cmp.Or(p.shown.Problem, "Compiling the types…")
}

func ago(elapsed time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case elapsed < time.Minute:
		return "just now"
	case elapsed < time.Hour:
		return fmt.Sprintf("%d min ago", elapsed/time.Minute)
	case elapsed < day:
		return layout.Count(int(elapsed/time.Hour), "hour") + " ago"
	}
	return layout.Count(int(elapsed/day), "day") + " ago"
}
