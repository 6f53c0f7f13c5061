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
	// foundZoom is the least zoom at which a search result is shown.
	foundZoom = 0.8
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

	shown   efb.View
	laidOut layout.Result
	request ui.Request
	// after, if set, is called once the layout that is being computed has been drawn.
	after func()

	// selected is the id of the selected node. If selectedTo is set too, the edge between the two is selected.
	selected, selectedTo string
	// dependents is set while the map shows what depends on the selected node.
	dependents map[string]int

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
		canvas: graphview.New(w.Surface), search: ui.NewEntry("Find a project or type"),
	}
	p.counts, p.change = ui.NewLabel("", ui.Muted).Small().Stretch(), ui.NewLabel("", ui.Muted).Small().Stretch()
	p.change.Align = fyne.TextAlignTrailing
	p.profile = ui.NewButton(p.Surface, "", func() { p.Commands.Run("efb.profile") })
	p.profile.Outlined, p.profile.Tone = false, ui.Muted
	p.profile.Tip = func() string { return "Roslyn profile of the EFB. Click to choose another." }
	p.canvas.OnClick, p.canvas.Menu, p.canvas.Tip = p.clicked, p.menu, p.tip
	p.details = newDetails(p)
	p.search.OnChanged, p.search.OnKey = func(string) { p.details.show() }, p.searchKey
	var notice fyne.CanvasObject
	p.notice, notice = ui.Notice("")
	p.addCommands()

	ui.Watch(p.Surface, p.model.Topic, p.show)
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

func (p *efbPage) show(view efb.View) {
	old := p.shown
	p.shown = view
	if view.Solution == nil {
		p.shown.Solution = graph.NewSolution(graph.Map{})
	}
	if p.shown.Solution.Node(p.selected).ID == "" {
		p.selected, p.selectedTo, p.dependents = "", "", nil
	} else if p.dependents != nil {
		p.dependents = p.shown.Solution.Dependents(p.selected)
	}
	p.openCoreProject()
	switch {
	case old.Solution == nil: // the first map is laid out at once, so that a cached one is in the first frame
		p.adopt(layout.Solution(p.shown.Solution, graphview.Font(), p.options()))
		p.details.show()
	case view.Solution != old.Solution:
		p.relayout(nil)
	}
	p.caption()
}

// openCoreProject opens the project that most others depend on, the first time that a small solution is mapped.
func (p *efbPage) openCoreProject() {
	solution := p.shown.Solution
	if len(p.model.Layout.Get().Slots) > 0 || len(solution.Children("")) == 0 {
		return
	}
	core := slices.MaxFunc(solution.Children(""), func(a, b graph.Node) int {
		return cmp.Compare(len(solution.Dependents(a.ID)), len(solution.Dependents(b.ID)))
	})
	if projects := len(solution.Children("")); projects == 1 ||
		projects <= fewProjects && len(solution.Children(core.ID)) <= fewChildren {
		p.remember(func(l *efb.Layout) { l.Open[core.ID] = true })
	}
}

func (p *efbPage) options() layout.Options {
	remembered := p.model.Layout.Get()
	options := layout.Options{
		Open: remembered.Open, Slots: remembered.Slots, Levels: p.shown.Profile.Levels(),
		MaxNodes: p.shown.Profile.MaxNodes,
		Selected: p.selected, SelectedTo: p.selectedTo, Gauges: p.gauges(),
	}
	if p.dependents != nil {
		options.Lit = map[string]bool{}
		for id := range p.dependents {
			for _, holder := range append(p.shown.Solution.Ancestors(id), id) {
				options.Lit[holder] = true
			}
		}
	}
	return options
}

// relayout draws the map anew in the background, and then runs after.
func (p *efbPage) relayout(after func()) {
	if after != nil {
		p.after = after
	}
	p.details.show()
	solution, options := p.shown.Solution, p.options()
	ui.Load(p.Surface, &p.request, func(context.Context) (layout.Result, error) {
		return layout.Solution(solution, graphview.Font(), options), nil
	}, func(result layout.Result, _ error) { p.adopt(result) })
}

func (p *efbPage) adopt(result layout.Result) {
	if len(p.laidOut.Shown.Nodes) == 0 {
		p.canvas.Replace(result.Drawing)
	} else {
		p.canvas.Update(result.Drawing)
	}
	p.laidOut = result
	if len(result.Shown.Nodes) > 0 {
		p.remember(func(l *efb.Layout) { l.Slots = result.Slots })
	}
	if after := p.after; after != nil {
		p.after = nil
		after()
	}
	p.caption()
}

func (p *efbPage) remember(change func(*efb.Layout)) {
	p.model.Arrange(func(old efb.Layout) efb.Layout {
		next := efb.Layout{Open: map[string]bool{}, Slots: old.Slots}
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
	if len(view.Solution.Nodes) == 0 {
		p.notice.Set(p.whyEmpty(status), ui.Muted)
		p.counts.Set("", ui.Muted)
		p.change.Set("", ui.Muted)
		return
	}
	p.notice.Set("", ui.Muted)
	counts := layout.Count(len(view.Solution.Children("")), "project") + ", " +
		layout.Count(view.Solution.Types(""), "type")
	counts += p.coverageCaption()
	if p.laidOut.Shown.Truncated {
		counts += fmt.Sprintf(" · truncated to %d nodes", view.Profile.MaxNodes)
	}
	if p.laidOut.Thinned > 0 {
		counts += " · " + layout.Count(p.laidOut.Thinned, "link") + " hidden until an end is selected"
	}
	p.counts.Set(counts, ui.Muted)
	switch {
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
	case !p.Host.Trust.Get():
		return "Trust the folder in the PFD to see its map"
	case status.State == roslyn.Loading:
		return cmp.Or(status.Progress, "Loading the solution") + "…"
	case status.State == roslyn.Failed:
		return status.Problem
	}
	return cmp.Or(p.shown.Problem, "Mapping the solution…")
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
