package changesview

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/changes"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
)

const (
	titleSize    = 15
	relatedWidth = 260
	flowsHeight  = 420
	// walkPause keeps a held arrow key from asking Roslyn about every member that it passes.
	walkPause = 40 * time.Millisecond
)

// details shows the selected change: its text, its flow, and who calls and tests it.
type details struct {
	page           *page
	content        fyne.CanvasObject
	title, caption *ui.Label
	diff           *diffPane
	flows          *flowsPane
	related        *ui.RowList[link]
	beside, below  *ui.Split

	shown              row
	callers            []link
	diffing, detailing ui.Request
}

// link is a row of the list beside the diff. One without a file leads nowhere.
type link struct {
	cells []ui.Cell
	tip   string
	at    roslyn.Position
}

func newDetails(p *page) *details {
	d := &details{
		page: p, title: ui.NewLabel("", ui.Ink).Stretch(), caption: ui.NewLabel("", ui.Muted).Small().Stretch(),
		diff: newDiffPane(p), flows: newFlowsPane(p),
		related: ui.NewRowList(p.Surface, "", func(l link) []ui.Cell { return l.cells }),
	}
	d.title.TextSize, d.title.Style.Bold = titleSize, true
	d.related.SetTip(func(l link) string { return l.tip })
	d.related.OnActivateItem(func(l link) {
		if l.at.File != "" {
			p.openAt(l.at.File, l.at.Line, l.at.Column)
		}
	})
	d.beside = ui.NewSplit(d.diff.Content, ui.Right, relatedWidth, d.related.Content)
	d.below = ui.NewSplit(d.beside, ui.Bottom, flowsHeight, d.flows.content)
	head := ui.Inset(ui.Gap, ui.Gap, ui.Column(4, d.title, d.caption))
	d.content = ui.Column(0, head, ui.NewFill(ui.Border), ui.Grow(d.below))
	return d
}

func (d *details) show(r row) {
	// A refresh that finds the change as it was leaves the diff and the maps where the person has scrolled them.
	isAsBefore := r.id() != "" && r.id() == d.shown.id()
	d.shown = r
	d.diffing.Cancel()
	d.detailing.Cancel()
	if !isAsBefore {
		d.callers = []link{remark("Looking…")}
		d.diff.show(nil, "", nil, true)
		d.flows.show(nil)
	}
	d.beside.ShowPanel(r.member != nil)
	switch {
	case r.member != nil:
		d.showMember(d.page.review, *r.member, !isAsBefore)
		return
	case r.file != nil:
		d.showFile(d.page.review, *r.file, !isAsBefore)
	case r.dependency != nil:
		d.showDependency(*r.dependency)
	default:
		d.head("")
	}
	d.below.ShowPanel(false)
}

func (d *details) head(title string, notes ...string) {
	d.title.Set(title, ui.Ink)
	d.caption.Set(ui.Sentence(strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " · ")), ui.Muted)
}

func (d *details) showMember(review *changes.Review, m changes.Member, isNew bool) {
	p := d.page
	d.head(m.Signature, wordFor(m.Change), m.Story(), fmt.Sprintf("%s:%d", m.File, m.Line))
	d.showRelated(review, m)
	var untested []int
	if review.HasCoverage {
		untested = m.UntestedLines
	}
	ui.Load(p.Surface, &d.diffing, func(context.Context) ([]changes.DiffLine, error) { return p.model.MemberDiff(review, m), nil },
		func(lines []changes.DiffLine, _ error) { d.diff.show(lines, m.File, untested, isNew) })
	ui.LoadAfter(p.Surface, &d.detailing, walkPause, func(ctx context.Context) (changes.Detail, error) { return p.model.Detail(ctx, review, m) },
		func(detail changes.Detail, err error) {
			d.callers = callerLinks(detail.Callers, err)
			d.showRelated(review, m)
			d.below.ShowPanel(len(detail.Flows) > 0)
			d.flows.show(detail.Flows)
		})
}

func (d *details) showFile(review *changes.Review, file changes.File, isNew bool) {
	p := d.page
	d.head(file.File, wordFor(file.Change), file.Note)
	ui.Load(p.Surface, &d.diffing, func(ctx context.Context) ([]changes.DiffLine, error) { return p.model.FileDiff(ctx, review, file) },
		func(lines []changes.DiffLine, err error) {
			p.Host.Alerts.Notify(err)
			d.diff.show(lines, file.File, nil, isNew)
			if len(lines) == 0 {
				d.head(file.File, wordFor(file.Change), "there is no text to compare")
			}
		})
}

func (d *details) showDependency(dependency roslyn.ChangedDependency) {
	switch {
	case dependency.Change == changes.Removed:
		d.head(dependency.From, "no longer uses "+dependency.To)
	case dependency.Cycle:
		d.head(dependency.From, "now uses "+dependency.To, "that type depends on this one, which makes a cycle", "the EFB marks it")
	default:
		d.head(dependency.From, "now uses "+dependency.To, "the EFB marks it")
	}
}

func (d *details) showRelated(review *changes.Review, m changes.Member) {
	heading := func(text string) []link { return []link{{cells: []ui.Cell{{Text: text, Heading: true}}}} }
	users := "Callers"
	if m.Change == changes.Removed {
		users = "Former callers"
	} else if !slices.Contains([]string{"method", "constructor"}, m.Kind) {
		users = "Used by"
	}
	var tests, untested []link
	for _, name := range m.Tests {
		method, row, _ := strings.Cut(name, "(")
		tests = append(tests, link{cells: []ui.Cell{{Text: strings.TrimSuffix(lastName(method)+"("+row, "("), Grow: true}}, tip: name})
	}
	if !review.HasCoverage {
		tests = []link{remark("No test has run yet")}
	} else if len(tests) == 0 {
		tests = []link{remark("No test has run it")}
	}
	for _, line := range m.UntestedLines {
		untested = append(untested, link{
			cells: []ui.Cell{{Text: fmt.Sprintf("Line %d", line), Tone: ui.Amber}}, at: roslyn.Position{File: m.File, Line: line, Column: 1},
		})
	}
	links := slices.Concat(heading(users), d.callers, []link{{}}, heading("Tests"), tests)
	if review.HasCoverage && len(untested) > 0 {
		links = slices.Concat(heading("Changed, and run by no test"), untested, []link{{}}, links)
	}
	d.related.SetItems(links)
}

func callerLinks(callers []roslyn.Caller, err error) (links []link) {
	if err != nil {
		return []link{remark(ui.Sentence(err.Error()))}
	}
	for _, caller := range callers {
		links = append(links, link{[]ui.Cell{{Text: caller.Label, Grow: true}}, caller.Symbol, caller.Position})
	}
	if len(links) == 0 {
		return []link{remark("None in the solution")}
	}
	return links
}

func remark(text string) link {
	return link{cells: []ui.Cell{{Text: text, Tone: ui.Muted, Grow: true}}, tip: text}
}

func wordFor(change string) string {
	switch change {
	case changes.Signature, changes.Body:
		return change + " changed"
	case changes.Cosmetic:
		return "no change of meaning"
	}
	return change
}
