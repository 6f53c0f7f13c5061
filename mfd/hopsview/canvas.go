package hopsview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/hops"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/tracing"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

const (
	// outsidePrefix keeps the ids of outside nodes apart from the names of services.
	outsidePrefix = "outside:"
	// outsideNodes is the most outside hosts that are drawn. With more, the canvas could not be read.
	outsideNodes = 8
	everyService = "Every service"
)

func nodeOf(hop tracing.Hop) string {
	if hop.Outside {
		return outsidePrefix + hop.To
	}
	return hop.To
}

// Overlay draws an edge for each pair of services between which there was a call, and one for each redirect. Only the
// calls of the request in the waterfall are coloured.
func (h *hopsTab) Overlay() (more canvas.Overlay) {
	chosen, _ := h.request.Find(h.hop)
	for _, edge := range h.view.Edges {
		hop, link := edge.Last, canvas.Link{From: edge.From, To: nodeOf(edge.Last), Dashed: true}
		joins := func(o tracing.Hop) bool { return o.From == edge.From && o.To == edge.To }
		if i := slices.IndexFunc(h.request.Hops, joins); i >= 0 {
			hop, link.Tone, link.Width = h.request.Hops[i], draw.Cyan, 1.6
			if joins(chosen) {
				hop, link.Width = chosen, 2.8
			}
			if hop.Failed() {
				link.Tone = draw.Red
			}
		}
		status, _ := statusOf(hop)
		link.Label = status + " · " + formatDuration(hop.Duration)
		if edge.Outside && !slices.ContainsFunc(more.Nodes, func(box canvas.Box) bool { return box.ID == link.To }) &&
			len(more.Nodes) < outsideNodes {
			more.Nodes = append(more.Nodes, canvas.Box{
				ID: link.To, Title: edge.To, Detail: "outside host", Faint: true, Grip: true,
			})
		}
		more.Edges = append(more.Edges, link)
	}
	for _, r := range h.model.Settings.Get().Redirects {
		link := canvas.Link{
			From: r.From, To: r.To, Tone: draw.Amber, Dashed: true, Label: "redirect " + shortPrefix(r.Match),
		}
		if r.From == "" {
			link.From, link.Label = outsidePrefix+r.Match, "redirect"
			more.Nodes = append(more.Nodes, canvas.Box{
				ID: link.From, Title: shortPrefix(r.Match), Detail: "as any service calls it", Faint: true,
			})
		}
		more.Edges = append(more.Edges, link)
	}
	return more
}

func shortPrefix(match string) string {
	return ui.Ellipsize(strings.TrimPrefix(strings.TrimPrefix(match, "http://"), "https://"), hopNameWidth*2/3,
		ui.SmallSize, fyne.TextStyle{})
}

// Connect turns an edge into a redirect, if the person drew the edge from an outside host or with Shift held.
func (h *hopsTab) Connect(from, to string, shift bool) bool {
	_, isService := h.page.List().Find(to)
	outside := strings.HasPrefix(from, outsidePrefix)
	if !isService || !outside && !shift {
		return outside || !isService
	}
	r := tracing.Redirect{From: from, To: to, Match: "http://"}
	var callers []string
	for _, edge := range h.view.Edges {
		if nodeOf(edge.Last) == from || edge.From == from && edge.To != to {
			r.Match, callers = edge.Last.Origin, append(callers, edge.From)
		}
	}
	if outside {
		r.From = ""
		if len(callers) == 1 {
			r.From = callers[0]
		}
	}
	h.askPrefix(r, false)
	return true
}

func (h *hopsTab) askPrefix(r tracing.Redirect, replaces bool) {
	question := fmt.Sprintf("%s's calls for this URL prefix go to %s", cmp.Or(r.From, everyService), r.To)
	h.page.Ask(question, r.Match, func(match string) {
		changed := tracing.Redirect{From: r.From, Match: match, To: r.To}
		h.page.Perform(func(ctx context.Context) error {
			commands := h.page.Host.Commands
			err := commands.Run(ctx, "add_redirect", hops.RedirectArguments{RedirectMatch: matchOf(changed), To: r.To})
			if err == nil && replaces && !changed.Same(r) {
				err = commands.Run(ctx, "remove_redirect", matchOf(r))
			}
			return err
		}, nil)
	})
}

func (h *hopsTab) remove(r tracing.Redirect) { h.page.PerformCommand("remove_redirect", matchOf(r)) }

func matchOf(r tracing.Redirect) hops.RedirectMatch {
	return hops.RedirectMatch{From: r.From, Match: r.Match}
}

func (h *hopsTab) pickTarget(r tracing.Redirect) {
	h.page.PickService("Redirect to", func(s system.Service) bool {
		return s.Name != r.From && s.Address != ""
	}, func(to string) {
		r.To = to
		h.askPrefix(r, false)
	})
}

// pickCalls asks which of the calls seen so far to redirect to a service. If to is empty, it then asks for the service.
func (h *hopsTab) pickCalls(to string, items []ui.Item) {
	next := func(r tracing.Redirect) func() {
		r.To = to
		if to == "" {
			return func() { h.pickTarget(r) }
		}
		return func() { h.askPrefix(r, false) }
	}
	for _, edge := range h.view.Edges {
		if edge.From != to && edge.To != to {
			items = append(items, ui.Item{
				Label: edge.From + "'s calls to " + edge.To, Detail: edge.Last.Origin,
				Run: next(tracing.Redirect{From: edge.From, Match: edge.Last.Origin}),
			})
		}
	}
	items = append(items, ui.Item{Label: everyService + "'s calls to…", Run: next(tracing.Redirect{Match: "http://"})})
	for _, service := range h.page.List().Services {
		if service.Name != to && (service.State.Active() || h.page.OnCanvas(service)) {
			items = append(items, ui.Item{
				Label: service.Name + "'s calls to…", Run: next(tracing.Redirect{From: service.Name, Match: "http://"}),
			})
		}
	}
	h.page.Pick(ui.Picker{Placeholder: "Which calls to redirect", Items: items})
}

func (h *hopsTab) pickRedirect() {
	var items []ui.Item
	for _, r := range h.model.Settings.Get().Redirects {
		detail := fmt.Sprintf("from %s to %s", cmp.Or(r.From, strings.ToLower(everyService)), r.To)
		items = append(items, ui.Item{Label: "Change " + r.Match, Detail: detail, Run: func() { h.askPrefix(r, true) }},
			ui.Item{Label: "Remove " + r.Match, Detail: detail, Run: func() { h.remove(r) }})
	}
	h.pickCalls("", items)
}

func (h *hopsTab) Menu(target graphview.Target) (items []*fyne.MenuItem) {
	if service, found := h.page.List().Find(target.ID); found && service.Address != "" {
		items = append(items, fyne.NewMenuItem("Redirect calls here…", func() { h.pickCalls(service.Name, nil) }))
	}
	for _, edge := range h.view.Edges {
		if edge.From == target.From && nodeOf(edge.Last) == target.To || edge.Outside && nodeOf(edge.Last) == target.ID {
			items = append(items,
				fyne.NewMenuItem("Show "+edge.From+"'s last call", func() {
					h.page.Tabs.Select(hopsTitle)
					h.choose(edge.Trace, edge.Last.ID, true)
				}),
				fyne.NewMenuItem("Redirect "+edge.From+"'s calls to…", func() {
					h.pickTarget(tracing.Redirect{From: edge.From, Match: edge.Last.Origin})
				}))
		}
	}
	for _, r := range h.model.Settings.Get().Redirects {
		if from := cmp.Or(r.From, outsidePrefix+r.Match); from == target.From && r.To == target.To ||
			r.To == target.ID || from == target.ID {
			items = append(items, fyne.NewMenuItem("Change the redirect of "+shortPrefix(r.Match)+"…",
				func() { h.askPrefix(r, true) }),
				fyne.NewMenuItem("Remove the redirect of "+shortPrefix(r.Match), func() { h.remove(r) }))
		}
	}
	return items
}
