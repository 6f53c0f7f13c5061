package pfd

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/ui"
)

const (
	debugTitle = "Debug"
	// valuesShare is the part of the panel's width that values get; stacks need less.
	valuesShare   = 0.58
	headingHeight = 28
)

// debugPage is one of the views that share a column of the Debug panel.
type debugPage struct {
	title   string
	content fyne.CanvasObject
	focus   fyne.Focusable
}

func (v *view) newDebugTab() ui.Tab {
	v.addDebugCommands()
	v.decorateDebugging()
	variables := v.newVariablesPage()
	values := v.newDebugColumn(variables, v.newWatchPage(), v.newConsolePage(), v.newTracePage(), v.newSnapshotsPage())
	places := v.newDebugColumn(v.newStackPage(), v.newThreadsPage(), v.newBreakpointsPage())
	v.revealDebugging()
	return ui.Tab{
		Title: debugTitle, Content: container.New(twoColumns{}, values.content, ui.NewFill(ui.Border), places.content),
		Focus: func() { v.Focus(values.pages[values.shown].focus) },
	}
}

// revealDebugging shows the output when a run starts, and the Debug panel when it
// stops, except after a step, when the person may be watching another panel.
func (v *view) revealDebugging() {
	var last cockpit.DebugState
	ui.Watch(v.Deck, &v.Cockpit.Debug.Topic, func(state cockpit.DebugState) {
		switch {
		case state.Stop != nil && state.Stop != last.Stop && state.Stop.Reason != dap.ReasonStep:
			v.bottom.Select(debugTitle)
		case state.Service != "": // its output is on the Services page
		case state.Active() && state.Run != last.Run, state.Phase == dap.Terminated && last.Active() && v.bottom.Selected() == debugTitle:
			v.bottom.Select(outputTitle)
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
			v.bottom.Select(debugTitle)
			c.show(i)
			v.Focus(page.focus)
		}
		c.headings = append(c.headings, ui.NewHeading(page.title))
		names.Add(ui.NewTappable(ui.Inset(ui.Gap/2, 0, c.headings[i]), open))
		stack.Add(page.content)
		v.Add(ui.Command{ID: "debug.show" + strings.ReplaceAll(page.title, " ", ""), Title: "Debug: Show " + page.title, Run: open})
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
	c.pages[index].content.Refresh() // Fyne passes over a refresh of what is hidden
}

// twoColumns lays out the values, a rule and the places.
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
