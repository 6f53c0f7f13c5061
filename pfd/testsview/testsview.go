// Package testsview is the Tests panel, and the marks and failures of tests in the editors.
package testsview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/tests"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

const (
	title = "Tests"
	// redraw keeps the tree readable while results pour in.
	redraw = 150 * time.Millisecond
	// fewTests is the most tests for which the whole tree starts open.
	fewTests = 60

	indentWidth  = 14
	twistyWidth  = 16
	detailsWidth = 340
	filterWidth  = 130
)

// panel shows the tree of tests, and beside it the details of the chosen one.
type panel struct {
	*pfd.Window
	model *tests.Tests

	tree    *ui.List
	details *ui.RowList[line]
	filter  *ui.Entry
	notice  *ui.Label
	empty   fyne.CanvasObject
	loading ui.Request

	root *node
	rows []*node
	// toggled holds the nodes that the person has opened or closed, and chosen is the key of the selected one.
	toggled map[string]bool
	chosen  string
	// wanted is a test to show as soon as the tree has it.
	wanted string
}

// Add adds the Tests panel to the PFD, and the tests' marks to its editors.
func Add(w *pfd.Window, model *tests.Tests) {
	p := &panel{Window: w, model: model, root: &node{}, toggled: map[string]bool{}}
	p.makeTree()
	p.makeDetails()
	p.filter = ui.NewEntry("Filter")
	p.filter.OnChanged, p.filter.OnKey = func(string) { p.load() }, p.key
	p.notice, p.empty = ui.Notice("")
	w.Bottom.Add(shell.Panel{
		Tab: ui.Tab{
			Title: title, Content: ui.NewSplit(container.NewStack(p.empty, p.tree), ui.Right, detailsWidth, p.details.Content),
			Tools: ui.Row(2, ui.Grow(), ui.Sized(filterWidth, 0, p.filter),
				w.CommandIcon("test.runAll", iconRunAll, ui.Ink), w.CommandIcon("test.runAffected", iconChanged, ui.Ink),
				w.CommandIcon("test.runFailed", iconRerun, ui.Ink), w.CommandIcon("test.cancel", iconCancel, ui.Red)),
			Focus: func() { w.Focus(p.tree) },
		},
		Command: ui.Command{ID: "view.tests", Title: "View: Tests", Keys: []string{"Ctrl+; Ctrl+O"}},
	})
	p.addCommands()
	w.Editors.Decorations.OnAction = p.clickMark
	ui.WatchSlowly(w.Surface, model.Topic, redraw, func(tests.Snapshot) { p.load() })
	ui.WatchSlowly(w.Surface, model.Log.Revision, redraw, func(int) { p.showDetails() })
	ui.OnEvent(w.Surface, model.Started, p.runStarted)
	ui.OnEvent(w.Surface, model.Ended, p.runEnded)
}

func (p *panel) makeTree() {
	p.tree = ui.NewList(func() int { return len(p.rows) }, func(i int) []ui.Cell { return p.cells(p.rows[i]) })
	p.tree.Surface, p.tree.OnKey, p.tree.OnActivate = p.Surface, p.treeKey, p.activate
	p.tree.Tip = func(i int) string { return p.rows[i].label }
	p.tree.OnMenu = func(i int, at fyne.Position) {
		if i >= 0 {
			p.choose(i)
			p.ShowActions(append(p.runActions(p.rows[i].tests), ui.CopyAction("Copy Name", nameOf(p.rows[i]))), at)
		}
	}
}

func nameOf(n *node) string {
	if n.isTest() {
		return n.tests[0].Name
	}
	return n.label
}

func (p *panel) makeDetails() {
	p.details = ui.NewRowList(p.Surface, "", func(each line) []ui.Cell { return each.cells })
	p.details.Height = ui.LogRowHeight
	p.details.SetTip(line.text)
	p.details.OnActivateItem(func(each line) {
		if chosen := p.chosenNode(); each.records && chosen != nil {
			p.start(chosen.tests, tests.RecordCommand)
		} else {
			p.Editors.Open(each.file, each.line, 1)
		}
	})
	p.details.SetActions(func(line) []ui.Action { return nil }, ui.Action{Label: "Copy All", Run: func() { ui.Copy(p.detailsText()) }})
}

func (p *panel) addCommands() {
	for _, id := range []string{tests.RunCommand, tests.DebugCommand, tests.RecordCommand} {
		p.Prompt(id, func() { p.start(cmp.Or(p.chosenNode(), p.root).tests, id) })
	}
	p.Add(ui.Command{ID: "test.filter", Title: "Test: Filter Tests", Run: func() {
		p.Bottom.Open(title)
		p.Focus(p.filter)
	}})
	p.Add(ui.Command{ID: "test.nextFailure", Title: "Test: Go to Next Failure", Keys: []string{"Ctrl+; N"}, Run: p.nextFailure})
}

// load arranges the tests in the background, since there may be tens of thousands.
func (p *panel) load() {
	type arranged struct {
		tests.Snapshot
		root  *node
		marks map[string][]editor.Decoration
		tally tests.Tally
	}
	filter := p.filter.Text
	ui.Load(p.Surface, &p.loading, func(context.Context) (arranged, error) {
		now := p.model.Get()
		return arranged{now, newTree(now.Tests, filter), marksOf(now.Tests), tests.Count(now.Tests)}, nil
	}, func(now arranged, _ error) {
		p.root = now.root
		p.Editors.Decorations.Set("tests", now.marks)
		p.notice.Set(p.whyEmpty(now.Snapshot), ui.Faint)
		ui.SetVisible(p.empty, len(p.root.tests) == 0)
		badge := ""
		if now.tally.Failed > 0 {
			badge = strconv.Itoa(now.tally.Failed)
		}
		p.Bottom.SetBadge(title, badge, lookOf(tests.Tally{Failed: now.tally.Failed, Outdated: now.tally.Outdated, OutdatedFailures: now.tally.OutdatedFailures}).tone)
		p.draw()
		if wanted := p.wanted; wanted != "" && !now.Running {
			p.wanted = ""
			p.reveal(wanted)
		}
	})
}

func (p *panel) whyEmpty(now tests.Snapshot) string {
	switch {
	case len(now.Tests) > 0:
		return "No test fits the filter"
	case !p.Host.Trust.Get():
		return "Tests are listed once this folder is trusted"
	case now.Problem != "":
		return ui.Sentence(now.Problem)
	case !now.Listed:
		return "Looking for tests…"
	}
	return "There are no tests here"
}

func (p *panel) isOpen(n *node) bool {
	if open, toggled := p.toggled[n.key]; toggled {
		return open
	}
	return n.depth == 0 && len(p.root.children) == 1 || n.tally.Failed > 0 || len(p.root.tests) <= fewTests
}

func (p *panel) draw() {
	p.rows = p.root.visible(p.isOpen)
	p.tree.Mark(slices.IndexFunc(p.rows, func(n *node) bool { return n.key == p.chosen }))
	p.showDetails()
}

func (p *panel) cells(n *node) []ui.Cell {
	l := lookOf(n.tally)
	twisty, label := ui.Cell{Width: float32(twistyWidth + n.depth*indentWidth), Tone: ui.Muted}, ui.Cell{Text: n.label, Grow: true}
	count := ui.Cell{Tone: ui.Muted}
	if !n.isTest() {
		twisty.Icon, count.Text = ui.ChevronRight, ui.Count(len(n.tests), "test", "tests")
		if p.isOpen(n) {
			twisty.Icon = ui.ChevronDown
		}
		if n.tally.Failed > 0 {
			count.Text = fmt.Sprintf("%d of %d failed", n.tally.Failed, len(n.tests))
		}
	}
	took := ui.Cell{Text: durationText(n.duration), Tone: ui.Muted}
	if n.isTest() && n.tally.Outdated > 0 {
		label.Tone, took.Text = ui.Muted, "outdated"
	}
	if n.isTest() && n.tests[0].Active {
		took.Text, took.Tone = "running", ui.Cyan
	}
	return []ui.Cell{twisty, {Icon: l.icon, Tone: l.tone, Joined: true}, label, count, took}
}

func (p *panel) chosenNode() *node {
	if i := p.tree.Selected(); i >= 0 {
		return p.rows[i]
	}
	return nil
}

// choose makes a row the person's choice.
func (p *panel) choose(i int) {
	if i < 0 {
		return
	}
	n, id := p.rows[i], ""
	if n.isTest() {
		id = n.key
	}
	p.chosen = n.key
	p.model.Select(id)
	p.showDetails()
	p.details.Select(0)
	p.details.Unselect()
}

// activate opens or closes a group, and shows a test in the editor.
func (p *panel) activate(i int) {
	p.choose(i)
	if n := p.rows[i]; n.isTest() {
		p.open(n.tests[0])
	} else {
		p.setOpen(n, !p.isOpen(n))
	}
}

func (p *panel) open(test *tests.Test) {
	if test.State == tests.Failed && test.FailureFile != "" {
		p.Editors.Open(test.FailureFile, test.FailureLine, 1)
	} else {
		p.Editors.Open(test.File, test.Line, 1)
	}
}

func (p *panel) setOpen(n *node, open bool) {
	p.toggled[n.key] = open
	p.draw()
}

// key lets the arrow keys and Enter work the tree, also from the filter's box.
func (p *panel) key(key fyne.KeyName) bool {
	if key != fyne.KeyUp && key != fyne.KeyDown && key != fyne.KeyReturn {
		return false
	}
	return p.treeKey(key)
}

func (p *panel) treeKey(key fyne.KeyName) bool {
	switch n := p.chosenNode(); {
	case n != nil && key == fyne.KeySpace:
		p.run(n.tests, false)
	case n != nil && !n.isTest() && (key == fyne.KeyLeft || key == fyne.KeyRight):
		p.setOpen(n, key == fyne.KeyRight)
	case p.tree.HandleKey(key):
		p.choose(p.tree.Selected())
	default:
		return false
	}
	return true
}

// reveal opens the tree down to a test, and selects the test.
func (p *panel) reveal(id string) {
	for _, key := range p.root.pathTo(id) {
		if open, toggled := p.toggled[key]; !open && (toggled || len(p.root.tests) > fewTests) {
			p.toggled[key] = true
		}
	}
	p.chosen = id
	p.draw()
	if i := p.tree.Selected(); i >= 0 {
		p.tree.Select(i)
	}
}

func (p *panel) nextFailure() {
	all := p.root.tests
	from := slices.IndexFunc(all, func(test *tests.Test) bool { return test.ID == p.chosen })
	for step := range all {
		if test := all[(from+1+step)%len(all)]; test.State == tests.Failed {
			p.Bottom.Select(title)
			p.reveal(test.ID)
			p.choose(p.tree.Selected())
			p.open(test)
			return
		}
	}
	p.Host.Alerts.Inform("No test has failed.")
}

func (p *panel) run(chosen []*tests.Test, debug bool) {
	if debug {
		p.start(chosen, tests.DebugCommand)
	} else {
		p.start(chosen, tests.RunCommand)
	}
}

func (p *panel) start(chosen []*tests.Test, command string) {
	if len(chosen) == 0 {
		p.Host.Alerts.Inform("There is no test to run.")
		return
	}
	p.Invoke(command, tests.Choose(chosen, p.model.Get().Tests))
}

func (p *panel) runActions(chosen []*tests.Test) []ui.Action {
	return []ui.Action{
		{Label: "Run " + ui.Count(len(chosen), "Test", "Tests"), Run: func() { p.run(chosen, false) }},
		{Label: "Debug " + ui.Count(len(chosen), "Test", "Tests"), Run: func() { p.run(chosen, true) }},
		{Label: recordLabel, Run: func() { p.start(chosen, tests.RecordCommand) }},
	}
}

// runStarted brings the panel to the front. A debugged run shows the debugger's instead, and a run of the affected
// tests may follow each save.
func (p *panel) runStarted(report tests.Report) {
	if !report.Request.Debug && !report.Request.Affected {
		p.Bottom.Reveal(title)
	}
}

// runEnded has the first failure shown, unless the person is looking at another.
func (p *panel) runEnded(report tests.Report) {
	failures := report.Tests[:report.Failed]
	if len(failures) > 0 && !slices.ContainsFunc(failures, func(test *tests.Test) bool { return test.ID == p.chosen }) {
		p.wanted = failures[0].ID
		p.load()
	}
}
