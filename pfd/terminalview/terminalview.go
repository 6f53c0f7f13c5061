// Package terminalview is the Terminal panel.
package terminalview

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/preferences"
	"flightdeck/internal/cockpit/terminals"
	"flightdeck/internal/terminal"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/shell"
	"flightdeck/ui/termgrid"
)

const (
	title     = "Terminal"
	tabsWidth = 140
	// A terminal that never stops printing is drawn every busyRedraw, so that the window has time for keys. While the
	// person types elsewhere it is drawn every yieldingRedraw.
	busyRedraw     = 30 * time.Millisecond
	yieldingRedraw = time.Second
	// linkRest is how long the pointer rests on a cell before the disk is asked about it.
	linkRest = 40 * time.Millisecond
)

// debuggerPanels are those that the debugger brings forward during a run.
var debuggerPanels = []string{"Debug", "Output"}

type panel struct {
	*pfd.Window
	model *terminals.Terminals
	grid  *termgrid.Grid
	views map[*terminals.Terminal]*termgrid.View
	tabs  *ui.RowList[*terminals.Terminal]
	find  *findBar
	link  ui.Request

	page, body, empty, tabsBox fyne.CanvasObject
	emptyText                  *ui.Label
}

// Add adds the Terminal panel to the PFD.
func Add(w *pfd.Window, model *terminals.Terminals, prefs *preferences.Preferences) {
	p := &panel{Window: w, model: model, views: map[*terminals.Terminal]*termgrid.View{}}
	p.newGrid(prefs.FontSize.Get())
	p.find = p.newFindBar()
	p.addCommands()
	p.layOut()
	w.Bottom.Add(shell.Panel{Tab: ui.Tab{
		Title: title, Content: p.page, OnSelect: p.draw,
		Focus: func() {
			model.EnsureShell()
			p.focus()
		},
		Tools: ui.Row(2,
			w.CommandIcon("terminal.new", theme.ContentAddIcon(), ui.Muted),
			w.CommandIcon("terminal.kill", theme.DeleteIcon(), ui.Muted)),
	}})
	ui.Watch(w.Surface, model.Topic, p.arrange)
	ui.Watch(w.Surface, w.Host.Trust.Topic, func(bool) { p.arrange(model.Get()) })
	ui.Watch(w.Surface, prefs.FontSize, p.grid.SetFontSize)
	ui.OnEvent(w.Surface, model.Called, p.answer)
	w.Background(p.followOutput)
}

func (p *panel) newGrid(fontSize float32) {
	g := termgrid.New(fontSize)
	g.Send = func(keys string) {
		if active := p.model.Get().Active; active != nil {
			p.Host.Alerts.Notify(active.Send(keys))
		}
	}
	g.Measured = func(size terminal.Size) {
		p.model.SetLooks(terminals.Looks{Size: size, Ink: ui.Color(ui.Ink), Paper: ui.Color(termgrid.Paper)})
	}
	g.Focused, g.Pointed, g.Followed = p.model.SetFocused, p.pointAt, p.follow
	g.KeepsKeyboard = p.keepsKeyboard
	g.Menu = func(at fyne.Position) {
		p.ShowMenu(at, p.CommandItem("terminal.copy"), p.CommandItem("terminal.paste"), p.CommandItem("terminal.selectAll"),
			fyne.NewMenuItemSeparator(), p.CommandItem("terminal.find"), p.CommandItem("terminal.clear"),
			fyne.NewMenuItemSeparator(), p.CommandItem("terminal.new"), p.CommandItem("terminal.kill"))
	}
	p.grid = g
}

// keepsKeyboard gives the keyboard to the editor if the grid has been hidden, so that no shell runs what is typed blind.
func (p *panel) keepsKeyboard() bool {
	shown := p.Bottom.Showing(title)
	if !shown {
		p.leave()
	}
	return shown
}

func (p *panel) leave() {
	p.Canvas().Unfocus()
	p.Editors.Focus()
}

func (p *panel) layOut() {
	p.tabs = ui.NewRowList(p.Surface, "", tabCells)
	p.tabs.Passive = true
	p.tabs.SetTip(func(one *terminals.Terminal) string { return cmp.Or(one.Frame().Title, one.Name) })
	p.tabs.OnActivateItem(func(one *terminals.Terminal) {
		p.model.Select(one)
		p.focus()
	})
	p.tabs.SetActions(func(one *terminals.Terminal) []ui.Action {
		return []ui.Action{{Label: "Kill Terminal", Run: func() { p.model.Close(one) }}}
	})
	p.tabsBox = ui.Row(0, ui.NewFill(ui.Border), ui.Sized(tabsWidth, 0, p.tabs.Content))
	screen := container.NewStack(ui.Inset(ui.Gap/2, 3, p.grid), ui.Column(0, ui.Row(0, ui.Grow(), p.find.content)))
	p.body = ui.Row(0, ui.Grow(screen), p.tabsBox)
	p.emptyText = ui.NewLabel("", ui.Muted)
	start := p.CommandButton("Start a shell", "terminal.new")
	start.Outlined = true
	p.empty = container.NewCenter(ui.Column(ui.Gap, p.emptyText, container.NewCenter(start)))
	p.page = container.NewStack(p.body, p.empty)
}

func tabCells(one *terminals.Terminal) []ui.Cell {
	name := ui.Cell{Text: one.Name, Tone: ui.Ink}
	if one.Ended() {
		name.Tone = ui.Muted
	} else if one.Program {
		name.Tone = ui.Green
	}
	return []ui.Cell{name, {Text: one.Frame().Title, Tone: ui.Muted, Grow: true}}
}

// arrange shows the active terminal, and the tabs if there are several.
func (p *panel) arrange(state terminals.State) {
	maps.DeleteFunc(p.views, func(one *terminals.Terminal, _ *termgrid.View) bool { return !slices.Contains(state.All, one) })
	if p.Host.Trust.Get() {
		p.emptyText.Set("No terminal is open.", ui.Muted)
	} else {
		p.emptyText.Set("This folder is not trusted, and a shell's prompt may run its code.", ui.Muted)
	}
	if state.Active == nil && p.HasFocus(p.grid) {
		p.leave()
	}
	ui.SetVisible(p.body, state.Active != nil)
	ui.SetVisible(p.empty, state.Active == nil)
	ui.SetVisible(p.tabsBox, len(state.All) > 1)
	p.tabs.SetItems(state.All)
	p.tabs.Mark(slices.Index(state.All, state.Active))
	p.page.Refresh()
	p.draw()
}

func (p *panel) draw() {
	active := p.model.Get().Active
	if active == nil {
		p.grid.Present(&terminal.Frame{}, &termgrid.View{})
		return
	} else if p.Bottom.Selected() != title {
		return
	}
	if p.views[active] == nil {
		p.views[active] = &termgrid.View{}
	}
	before := p.grid.Frame()
	p.grid.Present(active.Frame(), p.views[active])
	if p.tabsBox.Visible() {
		p.tabs.Refresh()
	}
	if before != p.grid.Frame() {
		p.find.refresh()
	}
}

// followOutput draws each new frame at once, unless the last one was drawn a moment ago.
func (p *panel) followOutput(ctx context.Context) {
	printed, drawn := host.NewWakeup(), host.NewWakeup()
	defer p.model.Printed.SubscribeInline(func(int) { printed.Signal() })()
	var lastDrawn time.Time
	for streak := 0; ctx.Err() == nil; streak++ {
		printed.Wait(ctx, host.Never)
		if time.Since(lastDrawn) > 2*busyRedraw {
			streak = 0
		}
		const burst = 3 // an echo and a new prompt are no flood
		for streak >= burst && ctx.Err() == nil && time.Since(lastDrawn) < p.redrawInterval() {
			ui.Sleep(ctx, busyRedraw)
		}
		p.Post(func() {
			p.draw()
			drawn.Signal()
		})
		drawn.Wait(ctx, host.Never)
		lastDrawn = time.Now()
	}
}

func (p *panel) redrawInterval() time.Duration {
	if p.model.TypingElsewhere() {
		return yieldingRedraw
	}
	return busyRedraw
}

func (p *panel) answer(call terminals.Call) {
	switch {
	case p.Host.Keyboard.Guarded() && p.model.Get().Active != nil && p.model.Get().Active.Program:
	case call == terminals.ToType:
		p.Raise()
		p.Bottom.Select(title)
		p.focus()
	case call == terminals.ToLook || slices.Contains(debuggerPanels, p.Bottom.Selected()):
		p.Bottom.Reveal(title)
	}
}

func (p *panel) focus() {
	if state := p.model.Get(); state.Active != nil {
		p.arrange(state)
		p.Focus(p.grid)
	} else {
		p.Canvas().Unfocus() // a command that is typed now must not go into the source
	}
}

// findLink looks for a link in the background, and passes on what it finds.
func (p *panel) findLink(at terminal.Place, request *ui.Request, delay time.Duration, use func(terminal.Link)) {
	active, frame := p.model.Get().Active, p.grid.Frame()
	if active != nil {
		ui.LoadAfter(p.Surface, request, delay, func(context.Context) (terminal.Link, error) {
			link, _ := p.model.LinkAt(active, frame, at)
			return link, nil
		}, func(link terminal.Link, _ error) { use(link) })
	}
}

func (p *panel) pointAt(at terminal.Place) {
	p.findLink(at, &p.link, linkRest, func(link terminal.Link) {
		p.grid.SetLink(link.Range)
		p.HideTip()
		if !link.Empty() {
			corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(p.grid).Add(p.grid.PositionOf(link.From))
			p.ShowTipAt(corner, ui.Gap, "Ctrl+click to open")
		}
	})
}

func (p *panel) follow(at terminal.Place) {
	p.findLink(at, &ui.Request{}, 0, func(link terminal.Link) {
		if link.File != "" {
			p.Editors.Open(link.File, link.Line, max(link.Column, 1))
		} else if link.Address != "" {
			p.Host.Go(func(context.Context) error { return p.model.OpenPage(link) })
		}
	})
}
