// Package outputview is the Output panel, where builds and programs print.
package outputview

import (
	"cmp"
	"regexp"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/host"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

const (
	// Title is the name of the panel in the bottom dock.
	Title = "Output"
	// outputRedraw is the shortest time between two redraws, so that a flood of output does not take every frame.
	outputRedraw = 100 * time.Millisecond
)

// sourcePlace finds a place as the compiler and stack traces print it.
var sourcePlace = regexp.MustCompile(`(?:^\s*| in )((?:/|[A-Za-z]:\\)[^():]+\.\w+)(?:\(|:line )(\d+)`)

// Panel is the Output panel.
type Panel struct {
	window *pfd.Window
	page   *fyne.Container
	list   *ui.List
	empty  fyne.CanvasObject
	lines  []host.OutputLine // a copy, because a flood would shift the log between two rows of one frame
}

// Add adds the Output panel to the PFD.
func Add(w *pfd.Window) *Panel {
	p, output := &Panel{window: w}, w.Host.Output
	p.list = ui.NewList(func() int { return len(p.lines) }, p.cells)
	p.list.Height, p.list.Follow, p.list.Surface = ui.LogRowHeight, true, w.Surface
	p.list.Tip, p.list.OnActivate = func(i int) string { return p.lines[i].Text }, p.openPlace
	_, p.empty = ui.Notice("Builds and programs print here")
	p.page = ui.Column(0, ui.Grow(container.NewStack(p.empty, ui.Inset(0, 4, p.list))))
	w.Bottom.Add(shell.Panel{
		Tab: ui.Tab{
			Title: Title, Content: p.page, Focus: func() { w.Focus(p.list) }, OnSelect: p.redraw,
			Tools: ui.Row(6, w.CommandButton("Copy", "output.copy"), w.CommandButton("Clear", "output.clear")),
		},
		Command: ui.Command{ID: "view.output", Title: "View: Output", Keys: []string{"Ctrl+Shift+U"}},
	})
	w.Add(ui.Command{ID: "output.copy", Title: "View: Copy Output", Run: func() { ui.Copy(output.Text()) }})
	ui.WatchSlowly(w.Surface, output.Revision, outputRedraw, func(int) { p.redraw() })
	ui.OnEvent(w.Surface, output.Revealed, func(struct{}) { w.Bottom.Reveal(Title) })
	return p
}

// AddFooter puts something under the output, such as a line for typing to the program.
func (p *Panel) AddFooter(footer fyne.CanvasObject) { p.page.Add(footer) }

func (p *Panel) redraw() {
	if p.window.Bottom.Selected() == Title {
		p.lines = p.window.Host.Output.Lines()
		ui.SetVisible(p.empty, len(p.lines) == 0)
		p.list.Refresh()
	}
}

var categoryTones = map[string]ui.Tone{host.CategoryStdout: ui.Ink, host.CategoryStderr: ui.Amber}

func (p *Panel) cells(i int) []ui.Cell {
	line := p.lines[i]
	return []ui.Cell{{Text: line.Text, Tone: cmp.Or(categoryTones[line.Category], ui.Muted), Mono: true, Grow: true}}
}

// openPlace opens the file and line that a line of output names, if it names one.
func (p *Panel) openPlace(i int) {
	if place := sourcePlace.FindStringSubmatch(p.lines[i].Text); place != nil {
		line, _ := strconv.Atoi(place[2])
		p.window.Editors.Open(place[1], line, 1)
	}
}
