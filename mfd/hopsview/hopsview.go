// Package hopsview shows on the Services page how a request travelled: as a waterfall of calls, and as edges on the
// canvas.
package hopsview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/hops"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system"
	"flightdeck/internal/tracing"
	"flightdeck/internal/tracing/tracer"
	"flightdeck/mfd/servicesview"
	"flightdeck/ui"
)

const (
	hopsTitle       = "Hops"
	tracesWidth     = 200
	hopDetailsWidth = 350
	waterfallWidth  = 500
	hopNameWidth    = 215
	hopStatusWidth  = 36
	hopTimeWidth    = 54
	hopIndent       = 10
)

// hopsTab lists the latest requests, and shows one as a waterfall beside the details of one of its hops.
type hopsTab struct {
	page  *servicesview.Page
	model *hops.Hops
	docs  *documents.Documents
	view  hops.View

	// request is the request in the waterfall, and hop is the id of the hop in the details.
	request tracing.Request
	hop     string
	// sent is the trace id of the last request from the Requests tab, which is shown as soon as its hops arrive.
	sent string

	traces, waterfall *ui.List
	details           *hopDetails
	hint, dropped     *ui.Label
	routine           *ui.Label
	tools             *fyne.Container
	resend, execution *ui.Button
}

// Add adds the Hops tab to the Services page, and the calls between services to its canvas.
func Add(p *servicesview.Page, model *hops.Hops, running *services.Services, docs *documents.Documents) *Tab {
	h := &hopsTab{page: p, model: model, docs: docs, dropped: ui.NewLabel("", ui.Amber).Small()}
	h.routine = ui.NewLabel("", ui.Muted).Small().Stretch()
	h.traces = ui.NewList(func() int { return len(h.view.Requests) }, h.traceCells)
	h.traces.OnActivate = func(i int) { h.choose(h.view.Requests[i].ID, "", true) }
	h.traces.Surface, h.traces.Tip = p.Surface, func(i int) string { return h.masked(describeRequest(h.view.Requests[i])) }
	h.waterfall = ui.NewList(func() int { return len(h.request.Hops) }, h.hopCells)
	h.waterfall.OnActivate = func(i int) { h.choose(h.request.ID, h.request.Hops[i].ID, true) }
	h.waterfall.Surface, h.waterfall.Tip = p.Surface, func(i int) string { return h.masked(describeHop(h.request.Hops[i])) }
	h.details = h.newHopDetails()
	h.chainKeys(h.traces, h.waterfall, h.details.list)

	h.resend, h.execution = ui.NewButton(p.Surface, "Send again", h.sendAgain), p.CommandButton("", "hops.execution")
	h.execution.Tip = func() string { return "Whether services that start from now on record which of their functions ran" }
	h.tools = ui.Row(ui.Gap/2, h.dropped, h.resend, p.RevealButton(), p.CommandButton("Redirects…", "hops.redirects"), h.execution,
		p.CommandButton("Clear", "hops.clear"))
	var notice fyne.CanvasObject
	h.hint, notice = ui.Notice("")
	middle := ui.NewSplit(container.NewStack(notice, h.waterfall), ui.Right, hopDetailsWidth, h.details.list)
	p.Tabs.Append(ui.Tab{
		Title: hopsTitle, Content: ui.NewSplit(middle, ui.Left, tracesWidth, ui.Column(0, ui.Grow(h.traces), ui.Inset(ui.Gap, 0, h.routine))), Tools: h.tools,
		Focus: func() { p.Focus(h.waterfall) },
		OnSelect: func() {
			p.MakeRoom()
			if middle.Extent == hopDetailsWidth { // what ran for a hop gets the width that the waterfall does not need
				middle.Extent = max(hopDetailsWidth, min(middle.Size().Width/2, middle.Size().Width-waterfallWidth))
				middle.Refresh()
			}
		},
	})

	p.Extend(h)
	h.addCommands()
	ui.Watch(p.Surface, h.model.Topic, h.update)
	ui.Watch(p.Surface, p.Host.Secrets.Revealed, func(bool) { h.update(h.view) })
	ui.Watch(p.Surface, h.model.Settings, h.showSettings)
	ui.Watch(p.Surface, h.model.Tracing, func(map[string]tracer.Tracing) { p.RedrawRemarks() })
	ui.OnEvent(p.Surface, h.model.Resent, func(trace string) { h.choose(trace, "", false) })
	ui.Watch(p.Surface, running.Requests, func(kept []system.Exchange) {
		if len(kept) > 0 && kept[0].TraceID != h.sent {
			h.sent = kept[0].TraceID
			h.choose(h.sent, "", false)
		}
	})
	return &Tab{h}
}

func (h *hopsTab) addCommands() {
	p := h.page
	p.Add(
		ui.Command{ID: "hops.show", Title: "Hops: Show the Waterfall", Run: func() { p.ShowTab(hopsTitle) }},
		ui.Command{ID: "hops.redirects", Title: "Hops: Add or Change a Redirect…", Run: h.pickRedirect},
	)
	p.Prompt("hops.resend", h.sendAgain)
	p.Prompt("hops.clear", h.clear)
	for _, id := range []string{"hops.execution", "hops.tracing"} {
		p.Prompt(id, func() { p.PerformCommand(id, nil) })
	}
	p.Order("hops.show", "hops.resend", "hops.redirects")
}

// chainKeys lets Left and Right move between the lists. In every list but the last, moving the selection also activates
// the selected row.
func (h *hopsTab) chainKeys(lists ...*ui.List) {
	for i, list := range lists {
		list.OnKey = func(key fyne.KeyName) bool {
			switch {
			case key == fyne.KeyLeft:
				h.page.Focus(lists[max(i-1, 0)])
			case key == fyne.KeyRight:
				h.page.Focus(lists[min(i+1, len(lists)-1)])
			case list.HandleKey(key) && list.Selected() >= 0 && i < len(lists)-1:
				list.OnActivate(list.Selected())
			}
			return true
		}
	}
}

func (h *hopsTab) update(view hops.View) {
	h.view = view
	var dropped []string
	for _, service := range slices.Sorted(maps.Keys(view.Dropped)) {
		dropped = append(dropped, fmt.Sprintf("%d from %s", view.Dropped[service], service))
	}
	if len(dropped) > 0 {
		h.dropped.Set(ui.Ellipsize("Dropped: "+strings.Join(dropped, ", "), hopDetailsWidth, ui.SmallSize,
			fyne.TextStyle{}), ui.Amber)
		h.page.Tabs.SetBadge(hopsTitle, "some dropped", ui.Amber)
	} else {
		h.dropped.Set("", ui.Amber)
		h.page.Tabs.SetBadge(hopsTitle, "", ui.Muted)
	}
	h.routine.Set(describeRoutine(view.Routine), ui.Muted)
	h.page.Tabs.Tools.Refresh()
	id := h.request.ID
	if id == "" && len(view.Requests) > 0 {
		id = view.Requests[0].ID
	}
	h.choose(id, h.hop, false)
}

// choose shows a request and one of its hops, by default the first. A hop that the person chose by hand is also shown on
// the flow map.
func (h *hopsTab) choose(trace, id string, byHand bool) {
	if request, found := h.model.Peek(trace); found {
		h.request = request
	}
	hop, found := h.request.Find(id)
	if !found && len(h.request.Hops) > 0 {
		hop, found = h.request.Hops[0], true
	}
	another := hop.ID != h.hop
	h.hop = hop.ID // set before the rows are drawn, because the chosen hop's bar has its own colour
	mark := func(list *ui.List, index int, changed bool) {
		if index < 0 {
			list.Unselect()
		} else if changed || index != list.Selected() && list.Selected() < 0 {
			list.Select(index)
		} else {
			list.Mark(index)
		}
	}
	mark(h.traces, slices.IndexFunc(h.view.Requests, func(r tracing.Request) bool { return r.ID == h.request.ID }), another)
	mark(h.waterfall, slices.IndexFunc(h.request.Hops, func(other tracing.Hop) bool { return other.ID == hop.ID }), another)
	h.details.show(hop, another)
	if byHand {
		h.model.Light(hop)
	}
	h.resend.SetEnabled(found)
	h.showHint()
	h.page.Redraw()
}

func (h *hopsTab) showHint() {
	switch {
	case len(h.request.Hops) > 0:
		h.hint.Set("", ui.Muted)
	case h.model.Settings.Get().Off:
		h.hint.Set("Tracing is switched off.", ui.Muted)
	default:
		h.hint.Set("Send a request to see it travel through the services.", ui.Muted)
	}
}

func (h *hopsTab) showSettings(settings hops.Settings) {
	switch {
	case settings.Off:
		h.execution.Text = "Tracing: off"
	case settings.NoExecution:
		h.execution.Text = "Execution: off"
	default:
		h.execution.Text = "Execution: on"
	}
	h.execution.Refresh()
	h.page.Tabs.Tools.Refresh()
	h.showHint()
	h.page.Redraw()
}

func (h *hopsTab) clear() {
	h.request, h.hop = tracing.Request{}, ""
	h.page.Invoke("hops.clear", nil)
	h.update(hops.View{})
}

func (h *hopsTab) sendAgain() {
	if hop, found := h.request.Find(h.hop); found {
		h.page.PerformCommand("hops.resend", hops.HopArguments{HopID: hop.ID})
	}
}

func (h *hopsTab) masked(text string) string { return h.page.Host.Secrets.Veil().Text(text) }

func (h *hopsTab) traceCells(i int) []ui.Cell {
	request := h.view.Requests[i]
	first := request.Hops[0]
	status, tone := statusOf(first)
	if !first.Failed() && slices.ContainsFunc(request.Hops, tracing.Hop.Failed) {
		status, tone = status+" !", ui.Amber
	}
	return []ui.Cell{{Text: h.masked(callOf(first)), Grow: true}, {Text: status, Tone: tone}}
}

func (h *hopsTab) hopCells(i int) []ui.Cell {
	hop := h.request.Hops[i]
	start, length := h.request.Span()
	part := func(d time.Duration) float32 { return float32(d) / float32(max(length, 1)) }
	status, tone := statusOf(hop)
	bar, name := ui.Muted, ui.Ink
	if hop.Failed() {
		bar = ui.Red
	} else if hop.ID == h.hop {
		bar = ui.Cyan
	}
	if hop.Outside {
		name = ui.Muted
	} else if hop.Asked != "" {
		name = ui.Amber
	}
	indent := float32(1 + hopIndent*min(hop.Depth, 8))
	return []ui.Cell{
		{Width: indent}, {
			Text: hop.To + "  " + h.masked(callOf(hop)), Tone: name, Width: hopNameWidth - indent, Joined: true,
		},
		{Text: status, Tone: tone, Width: h.statusWidth()},
		{Bar: &ui.Bar{From: part(hop.Start.Sub(start)), Length: part(hop.Duration)}, Tone: bar, Grow: true},
		{Text: formatDuration(hop.Duration), Tone: ui.Muted, Width: hopTimeWidth},
	}
}

// statusWidth makes room for the names of gRPC's statuses.
func (h *hopsTab) statusWidth() float32 {
	if slices.ContainsFunc(h.request.Hops, func(hop tracing.Hop) bool { return hop.GRPC.Status != 0 }) {
		return 3 * hopStatusWidth
	}
	return hopStatusWidth
}

// Remarks says what cannot be traced in a service, as a sentence for its details and a word for its node.
func (h *hopsTab) Remarks(s system.Service) (text, mark string) {
	tracing, runs := h.model.Tracing.Get()[cmp.Or(s.RunsAs, s.Name)]
	switch {
	case !runs || tracing.Reason == "":
		return "", ""
	case !tracing.Hops:
		return "Untraced: " + tracing.Reason + ".", "untraced"
	}
	return "No execution: " + tracing.Reason + ".", ""
}
