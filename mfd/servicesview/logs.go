package servicesview

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system"
	"flightdeck/ui"
)

const (
	logsTitle    = "Logs"
	logNameWidth = 110
	// ownLines is how many lines a service keeps, and mergedLines is how many of them go into the merged log.
	ownLines, mergedLines = 10_000, 2000
	// logRedraw is the shortest time between two redraws. A log that grows by more than floodLines in that time cannot
	// be read anyway, so its next redraw waits for floodRedraw.
	logRedraw, floodRedraw = 200 * time.Millisecond, 2 * time.Second
	floodLines             = 500
	// typingRest is how long after a keystroke the log is not redrawn, because both windows draw on one thread.
	typingRest = time.Second
)

// serviceLogs shows the selected service's log, or all of them merged.
type serviceLogs struct {
	page    *Page
	list    *ui.List
	search  *ui.Entry
	scope   *ui.Button
	notice  *ui.Label
	dropped *ui.Label
	request ui.Request

	merged bool // show the merged log even while a service is selected
	query  system.Query
	lines  []system.Line
}

func (p *Page) newLogs() ui.Tab {
	l := &serviceLogs{page: p, search: ui.NewEntry("Search the log"), dropped: ui.NewLabel("", ui.Faint).Small()}
	p.logs = l
	l.list = ui.NewList(func() int { return len(l.lines) }, l.cells)
	l.list.Height, l.list.Follow, l.list.Surface, l.list.Tip = ui.LogRowHeight, true, p.Surface, func(i int) string {
		return l.lines[i].Text
	}
	l.search.OnChanged = func(string) { l.refresh() }
	l.scope = ui.NewButton(p.Surface, "All services", func() {
		l.merged = !l.merged
		l.refresh()
	})
	l.scope.Tip = func() string { return "Switch between the selected service's log and all of them merged" }
	var notice fyne.CanvasObject
	l.notice, notice = ui.Notice("")
	p.onSelect = append(p.onSelect, l.refresh)
	l.follow()
	empty := ui.NewButton(p.Surface, "Clear", func() {
		p.model.Logs.Clear(l.query.Service)
		l.query = system.Query{}
		l.refresh()
	})
	return ui.Tab{
		Title: logsTitle, Content: container.NewStack(notice, ui.Inset(0, 4, l.list)),
		Tools: ui.Row(ui.Gap/2, ui.Grow(), l.dropped, l.scope, ui.Middle(ui.Sized(ui.SearchWidth, 0, l.search)),
			ui.NewButton(p.Surface, "Copy", l.copy), empty),
		Focus: func() {
			p.Focus(l.search)
			l.refresh()
		},
	}
}

// follow refreshes the log whenever the log grows.
func (l *serviceLogs) follow() {
	p := l.page
	var due host.Publisher[int]
	var typed atomic.Pointer[time.Time]
	typed.Store(new(time.Time))
	printed, closed := make(chan struct{}, 1), make(chan struct{})
	p.OnClose(func() { close(closed) })
	p.OnClose(p.docs.Changed.SubscribeInline(func(documents.Change) { typed.Store(new(time.Now())) }))
	p.OnClose(p.model.Printed.SubscribeInline(func(services.Output) {
		select {
		case printed <- struct{}{}:
		default:
		}
	}))
	ui.Watch(p.Surface, &due, func(int) { l.refresh() })
	p.Host.Go(func(ctx context.Context) error {
		var rested <-chan time.Time
		for wake := printed; ; {
			select {
			case <-closed:
				return nil
			case <-ctx.Done():
				return nil
			case <-wake:
			case <-rested:
			}
			count, rest := p.model.Logs.Count(), logRedraw
			wake, rested = printed, nil
			if count == due.Get() {
				continue
			} else if count-due.Get() > floodLines {
				rest = floodRedraw
			}
			if time.Since(*typed.Load()) > typingRest {
				due.Set(count)
			}
			wake, rested = nil, time.After(rest)
		}
	})
}

func (l *serviceLogs) refresh() {
	p := l.page
	if p.Tabs == nil || p.Pages.Selected() != servicesTitle || p.Tabs.Selected() != logsTitle {
		return
	}
	query := system.Query{Text: l.search.Text, Limit: mergedLines}
	if service, found := p.list.Find(p.selected); found && !l.merged {
		query.Service, query.Limit = cmp.Or(service.RunsAs, service.Name), ownLines
	}
	same := query == l.query
	if same && !l.list.AtEnd() { // someone has scrolled up to read
		return
	}
	var dropped int
	ui.Load(p.Surface, &l.request, func(context.Context) (lines []system.Line, _ error) {
		lines, dropped = p.model.Logs.Find(query)
		return lines, nil
	}, func(lines []system.Line, _ error) {
		if same && len(lines) == len(l.lines) && (len(lines) == 0 || lines[len(lines)-1] == l.lines[len(lines)-1]) {
			return
		}
		l.query, l.lines = query, lines
		if !same {
			l.list.Select(len(lines) - 1)
		}
		l.list.Unselect()
		l.caption(dropped)
	})
}

func (l *serviceLogs) caption(dropped int) {
	notice, gone := "", ""
	if len(l.lines) == 0 && l.query.Text != "" {
		notice = "No line holds that"
	} else if len(l.lines) == 0 {
		notice = "Services print here"
	}
	if dropped > 0 {
		gone = fmt.Sprintf("%d older lines dropped", dropped)
	}
	l.notice.Set(notice, ui.Muted)
	l.dropped.Set(gone, ui.Faint)
	l.scope.Text = ui.Ellipsize(cmp.Or(l.query.Service, "All services"), servicesListWidth, ui.SmallSize, fyne.TextStyle{})
	l.page.Tabs.Tools.Refresh()
}

func (l *serviceLogs) cells(i int) []ui.Cell {
	line := l.lines[i]
	tones := map[string]ui.Tone{host.CategoryStdout: ui.Ink, host.CategoryStderr: ui.Amber, host.CategoryRun: ui.Cyan}
	text := ui.Cell{Text: line.Text, Tone: cmp.Or(tones[line.Category], ui.Muted), Mono: true, Grow: true}
	if l.query.Service != "" {
		return []ui.Cell{text}
	}
	return []ui.Cell{{Text: line.Service, Tone: ui.Muted, Mono: true, Width: logNameWidth}, text}
}

func (l *serviceLogs) copy() {
	var text strings.Builder
	for _, line := range l.lines {
		if l.query.Service == "" {
			text.WriteString(line.Service + " | ")
		}
		text.WriteString(line.Text + "\n")
	}
	ui.Copy(text.String())
}
