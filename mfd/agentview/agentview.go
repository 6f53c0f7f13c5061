// Package agentview is the Agent page, which lists the calls that agents make, and shows their last screenshot.
package agentview

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/cockpit/appui"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/mfd"
	"flightdeck/ui"
)

const (
	callDetailHeight = 150
	// mostLinks keeps the rename of a much used name from filling the pane with buttons.
	mostLinks = 50
)

// agentPage lists each call as it happens, and holds the read-only switch.
type agentPage struct {
	*mfd.Window
	calls    []agents.Call
	list     *ui.List
	docs     *documents.Documents
	detail   *widget.Label
	links    *fyne.Container
	split    *ui.Split
	selected int // the id of the call in the detail pane
}

// Add adds the Agent page to the MFD.
func Add(w *mfd.Window, model *agents.Agents, docs *documents.Documents, appUI *appui.Operator) {
	p := &agentPage{
		Window: w, docs: docs, links: ui.Column(2), detail: &widget.Label{
			Wrapping: fyne.TextWrapBreak, Selectable: true, TextStyle: fyne.TextStyle{Monospace: true},
		},
	}
	p.list = ui.NewList(func() int { return len(p.calls) }, p.row)
	p.list.Follow, p.list.OnActivate = true, func(i int) { p.showDetail(p.calls[i].ID) }
	p.split = ui.NewSplit(ui.Inset(0, 6, p.list), ui.Bottom, callDetailHeight,
		ui.On(ui.Panel, container.NewVScroll(ui.Inset(6, 4, container.NewVBox(p.links, p.detail)))))
	p.split.ShowPanel(false)

	_, first := ui.Notice("An agent's calls appear here as it makes them.")
	_, second := ui.Notice("To connect one, give your MCP client the command:  flightdeck mcp --project-from-cwd")
	empty := ui.Middle(ui.Column(8, first, second))
	status := ui.NewLabel("", ui.Muted).Small().Stretch()
	ui.Watch(w.Surface, model.Topic, func(state agents.State) {
		p.calls = state.Calls
		status.Set(agentStatus(state), ui.Muted)
		ui.SetVisible(empty, len(p.calls) == 0)
		p.list.Refresh()
		if p.selected != 0 {
			p.showDetail(p.selected)
		}
	})

	readOnly := w.CommandButton("", "agent.readOnly")
	readOnly.Tip = func() string {
		return "Read-only agents cannot edit, run, step, evaluate, click, type, or set conditions and probes"
	}
	content, screenshot := besideScreenshot(w, appUI, container.NewStack(empty, p.split))
	tools := ui.Row(8, ui.Grow(), screenshot, readOnly)
	ui.Watch(w.Surface, appUI.Screenshot, func(*appui.Screenshot) { tools.Refresh() })
	ui.Watch(w.Surface, model.ReadOnly, func(on bool) {
		readOnly.Text, readOnly.Tone = "Read-only: off", ui.Ink
		if on {
			readOnly.Text, readOnly.Tone = "Read-only: ON", ui.Amber
		}
		tools.Refresh()
	})
	w.AddPage(ui.Tab{Title: "Agent", Content: content, Tools: tools, Focus: func() { w.Focus(p.list) }}, status)
}

func agentStatus(state agents.State) string {
	switch {
	case state.Connected == 0:
		return "No agent is connected"
	case state.Owner != "":
		return fmt.Sprintf("%d connected. %s has the controls; yours always work.", state.Connected, state.Owner)
	}
	return fmt.Sprintf("%d connected", state.Connected)
}

func (p *agentPage) row(i int) []ui.Cell {
	call := p.calls[i]
	outcome, took := ui.Cell{Text: "running…", Tone: ui.Cyan, Grow: true}, ""
	if call.Done {
		outcome.Text, outcome.Tone, took = call.Outcome, ui.Ink, duration(call.Took)
	}
	if len(call.Edited) > 0 {
		outcome.Tone = ui.Cyan
	}
	if call.Failed {
		outcome.Text, outcome.Tone = "failed: "+call.Outcome, ui.Red
	}
	arguments := call.Arguments
	if arguments == "{}" || arguments == "null" {
		arguments = ""
	}
	return []ui.Cell{
		{Text: call.Started.Format(time.TimeOnly), Tone: ui.Muted, Width: 58},
		{Text: call.Agent, Tone: ui.Muted, Width: 110},
		{Text: call.Tool, Mono: true, Width: 170},
		{Text: arguments, Tone: ui.Muted, Mono: true, Width: max(p.list.Size().Width-480, 100) * 0.45},
		outcome,
		{Text: took, Tone: ui.Muted},
	}
}

func duration(took time.Duration) string {
	if took < time.Second {
		return fmt.Sprintf("%d ms", took.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", took.Seconds())
}

func (p *agentPage) showDetail(id int) {
	i := slices.IndexFunc(p.calls, func(call agents.Call) bool { return call.ID == id })
	p.selected = id
	if i < 0 {
		return
	}
	call := p.calls[i]
	if text := call.Tool + " " + call.Arguments + "\n\n" + call.Outcome; text != p.detail.Text {
		p.detail.SetText(text)
		p.showLinks(call.Edited)
		p.split.ShowPanel(true)
	}
}

// showLinks offers the places that a call has edited.
func (p *agentPage) showLinks(places []host.Place) {
	p.links.Objects = nil
	for _, place := range places[:min(len(places), mostLinks)] {
		link := ui.NewButton(p.Surface, fmt.Sprintf("%s:%d", p.Host.Rel(place.File), place.Line), p.Do(func(context.Context) error {
			now := p.docs.Locate(place)
			return p.docs.Open(now.File, now.Line, 1)
		}))
		link.Tone, link.Tip = ui.Cyan, func() string { return "Show this edit" }
		p.links.Objects = append(p.links.Objects, ui.Row(0, link, ui.Grow()))
	}
	p.links.Refresh()
}
