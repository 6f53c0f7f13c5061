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
	callers, tests *linkPane
	beside, below  *ui.Split

	shown              row
	diffing, detailing ui.Request
}

func newDetails(p *page) *details {
	d := &details{
		page: p, title: ui.NewLabel("", ui.Ink).Stretch(), caption: ui.NewLabel("", ui.Muted).Small().Stretch(),
		diff: newDiffPane(p), flows: newFlowsPane(p),
		callers: newLinkPane(p), tests: newLinkPane(p),
	}
	d.title.TextSize, d.title.Style.Bold = titleSize, true
	d.beside = ui.NewSplit(d.diff.Content, ui.Right, relatedWidth, ui.Column(0, ui.Grow(d.callers.Content), ui.NewFill(ui.Border), ui.Grow(d.tests.Content)))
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
		d.callers.show("Callers", nil, "Looking…")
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
		d.showDependency(d.page.review, *r.dependency)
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
	d.tests.showTests(review, m)
	var untested []int
	if review.HasCoverage {
		untested = m.UntestedLines
	}
	ui.Load(p.Surface, &d.diffing, func(context.Context) ([]changes.DiffLine, error) { return p.model.MemberDiff(review, m), nil },
		func(lines []changes.DiffLine, _ error) { d.diff.show(lines, m.File, untested, isNew) })
	ui.LoadAfter(p.Surface, &d.detailing, walkPause, func(ctx context.Context) (changes.Detail, error) { return p.model.Detail(ctx, review, m) },
		func(detail changes.Detail, err error) {
			d.callers.showCallers(m, detail.Callers, err)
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

func (d *details) showDependency(review *changes.Review, dependency roslyn.ChangedDependency) {
	switch {
	case dependency.Change == changes.Removed:
		d.head(dependency.From, "no longer uses "+dependency.To)
	case dependency.Cycle:
		d.head(dependency.From, "now uses "+dependency.To, "that type depends on this one, which makes a cycle")
	default:
		d.head(dependency.From, "now uses "+dependency.To)
	}
	ui.Load(d.page.Surface, &d.diffing, func(ctx context.Context) ([]roslyn.Reference, error) {
		return d.page.model.Uses(ctx, review, dependency)
	},
		func(uses []roslyn.Reference, err error) {
			d.page.Host.Alerts.Notify(err)
			var lines []changes.DiffLine
			for _, use := range uses {
				if use.File == uses[0].File {
					lines = append(lines, changes.DiffLine{New: use.Line, Text: use.Text})
				}
			}
			if len(lines) > 0 {
				d.diff.show(slices.Compact(lines), uses[0].File, nil, true)
			}
		})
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
