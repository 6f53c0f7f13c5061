// Package debugview shows the debugger in the PFD: the run controls on the
// toolbar, the Debug panel, and breakpoints, the execution point and values in the editors.
package debugview

import (
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/run"
	"flightdeck/pfd"
	"flightdeck/pfd/outputview"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

const (
	debugTitle = "Debug"
	// valuesShare is the part of the panel's width that the variables get. The call stack needs less.
	valuesShare   = 0.58
	headingHeight = 28
	// denseRow lets the panel show more of the variables and of the call stack.
	denseRow = 20
	// traceRedraw is the shortest time between two redraws, so that a tracepoint in a loop does not take every frame.
	traceRedraw = 100 * time.Millisecond
)

// debugPage is one of the views that share a column of the Debug panel.
type debugPage struct {
	title   string
	content fyne.CanvasObject
	focus   fyne.Focusable
}

// view is what the debugger's views share.
type view struct {
	*pfd.Window
	debugger *debug.Debugger
	docs     *documents.Documents
	runner   *run.Runner
	// tip is the data tip that is open, or nil.
	tip *dataTip
}

// Add adds the debugger's views to the PFD. The line for typing to the program goes under output.
func Add(w *pfd.Window, output *outputview.Panel, debugger *debug.Debugger, docs *documents.Documents, runner *run.Runner) {
	v := &view{Window: w, debugger: debugger, docs: docs, runner: runner}
	v.addDebugCommands()
	v.decorateDebugging()
	v.addDataTips()
	w.AddToolbarItem(ui.Grow(v.newRunControls()))
	output.AddFooter(v.newProgramInput())
	values := v.newDebugColumn(v.newVariablesPage(), v.newWatchPage(), v.newConsolePage(), v.newTracePage(),
		v.newSnapshotsPage())
	places := v.newDebugColumn(v.newStackPage(), v.newThreadsPage(), v.newBreakpointsPage())
	w.Bottom.Add(shell.Panel{
		Tab: ui.Tab{
			Title: debugTitle, Content: container.New(twoColumns{}, values.content, ui.NewFill(ui.Border), places.content),
			Focus: func() { v.Focus(values.pages[values.shown].focus) },
		},
		Command: ui.Command{ID: "view.debug", Title: "View: Debug", Keys: []string{"Ctrl+Shift+D"}},
	})
	v.revealDebugging()
}

// revealDebugging shows the Output panel when a program starts, and the Debug panel when the program pauses. After a
// step it switches nothing, because the person may be watching another panel.
func (v *view) revealDebugging() {
	var last debug.State
	ui.Watch(v.Surface, v.debugger.Topic, func(state debug.State) {
		switch {
		case state.Moment() != "" && (last.Stop != nil || state.Stop.Reason == "goto"): // the person may be going through a history
		case state.Moment() != "", state.Stop != nil && state.Stop != last.Stop && state.Stop.Reason != dap.ReasonStep:
			v.Bottom.Reveal(debugTitle)
		case state.Service != "": // a service's output is on the Services page
		case state.Active() && state.Run != last.Run,
			state.Phase == dap.Terminated && last.Active() && v.Bottom.Selected() == debugTitle:
			v.Bottom.Reveal(outputview.Title)
		}
		last = state
	})
}

// debugColumn shows one of its pages, under their names.
type debugColumn struct {
	content  fyne.CanvasObject
	pages    []debugPage
	headings []*ui.Label
	shown    int
}

func (v *view) newDebugColumn(pages ...debugPage) *debugColumn {
	c := &debugColumn{pages: pages}
	names, stack := ui.Row(0), container.NewStack()
	for i, page := range pages {
		open := func() {
			v.Bottom.Select(debugTitle)
			c.show(i)
			v.Focus(page.focus)
		}
		c.headings = append(c.headings, ui.NewHeading(page.title))
		names.Add(ui.NewTappable(ui.Inset(ui.Gap/2, 0, c.headings[i]), open))
		stack.Add(page.content)
		v.Add(ui.Command{
			ID: "debug.show" + strings.ReplaceAll(page.title, " ", ""), Title: "Debug: Show " + page.title, Run: open,
		})
	}
	c.show(0)
	c.content = ui.Column(0, ui.Sized(0, headingHeight, container.NewHScroll(ui.Inset(ui.Gap/2, 0, names))), ui.Grow(stack))
	return c
}

func (c *debugColumn) show(index int) {
	c.shown = index
	for i, page := range c.pages {
		tone := ui.Muted
		if i == index {
			tone = ui.Cyan
		}
		c.headings[i].Set(c.headings[i].Text, tone)
		ui.SetVisible(page.content, i == index)
	}
	c.pages[index].content.Refresh() // Fyne ignored the page's refreshes while the page was hidden
}

// twoColumns lays out the left column, a dividing line and the right column.
type twoColumns struct{}

func (twoColumns) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (twoColumns) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	left := float32(int(size.Width * valuesShare))
	ui.Place(objects[0], 0, 0, left, size.Height)
	ui.Place(objects[1], left, 0, 1, size.Height)
	ui.Place(objects[2], left+1, 0, size.Width-left-1, size.Height)
}

// withEntry puts a text box under a page's content.
func withEntry(content fyne.CanvasObject, entry *ui.Entry) fyne.CanvasObject {
	entry.TextStyle.Monospace = true
	return ui.Column(0, ui.Grow(content), ui.Inset(ui.Gap/2, 2, entry))
}
