// Package timelineview is the MFD's Recorder page: a recorded run as a timeline of calls, with a lane for each request
// and each thread. A click or a drag goes to that moment.
package timelineview

import (
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/recorder"
	"flightdeck/internal/recording"
	"flightdeck/mfd"
	"flightdeck/ui"
)

const (
	title  = "Recorder"
	noTake = "Switch on REC in the toolbar and run a program, a service or a test. Its calls appear here."
)

type page struct {
	*mfd.Window
	model    *recorder.Recorder
	debugger *debug.Debugger

	chart          *chart
	notice, status *ui.Label
	chooser        *ui.Button
	request        ui.Request
	// moving means that a move is under way, and wanted is where to go after it.
	moving bool
	wanted *spot
}

// picture is what the chart draws.
type picture struct {
	take     *recorder.Take
	read     *recording.Recording
	from, to recording.Moment
	lanes    []recording.Lane
	bars     []recording.Bar
	marks    []recording.Mark
	// now is the moment that the debugger shows, if isPast.
	now     recording.Moment
	nowLane int
	isPast  bool
}

// Add adds the Recorder page to the MFD.
func Add(w *mfd.Window, model *recorder.Recorder, debugger *debug.Debugger) {
	p := &page{Window: w, model: model, debugger: debugger, status: ui.NewLabel("", ui.Muted).Small().Stretch()}
	p.chart = newChart(w.Surface, p.load, p.goTo)
	p.chart.step = func(forward bool) {
		w.Commands.Run(map[bool]string{true: "debug.stepInto", false: recorder.BackIntoCommand}[forward])
	}
	p.chooser = ui.NewButton(w.Surface, "", p.pickTake)
	notice, empty := ui.Notice(noTake)
	p.notice = notice
	w.AddPage(ui.Tab{
		Title: title, Content: container.NewStack(empty, p.chart), OnSelect: p.load, Focus: func() { w.Focus(p.chart) },
		Tools: ui.Row(ui.Gap/2, ui.Middle(p.chooser), ui.Middle(ui.NewButton(w.Surface, "Whole run", p.chart.showAll)),
			ui.Middle(w.CommandButton("Save…", recorder.SaveCommand)), ui.Middle(w.CommandButton("Open…", recorder.OpenCommand))),
	}, p.status)
	ui.Watch(w.Surface, model.Topic, func(recorder.State) { p.load() })
	ui.Watch(w.Surface, debugger.Topic, func(state debug.State) {
		if state.Settled() {
			p.load()
		}
	})
	ui.OnEvent(w.Surface, model.Requested, func(lane recording.Lane) {
		p.chart.zoom(lane.First, lane.Last+1)
		w.Pages.Select(title)
	})
}

// load reads the recording only while the page is in view, since a long one takes seconds.
func (p *page) load() {
	take := p.model.Get().Chosen
	ui.SetVisible(p.chooser, take != nil)
	if take == nil {
		p.request.Cancel()
		p.show(picture{}, noTake)
		return
	}
	if take != p.chart.picture.take && p.chart.picture.take != nil {
		p.show(picture{}, "")
	}
	if p.chooser.Text != take.Title {
		p.chooser.Text = take.Title
		p.chooser.Refresh()
	}
	if p.Pages.Selected() != title {
		return
	}
	if p.chart.picture.read == nil {
		p.notice.Set("Reading the recording…", ui.Muted)
	}
	from, to, columns, moment := p.chart.from, p.chart.to, p.chart.columns(), p.debugger.Get().Moment()
	ui.Load(p.Surface, &p.request, func(context.Context) (picture, error) {
		read, err := take.Recording()
		if err != nil {
			return picture{}, err
		}
		if to == 0 || to > read.End() {
			from, to = 0, read.End()
		}
		drawn := picture{take: take, read: read, from: from, to: to, lanes: read.Lanes()}
		drawn.bars, drawn.marks = read.Timeline(from, to, columns)
		if shown, _ := p.model.Current(""); moment != "" && shown == take {
			if drawn.now, err = read.Find(moment); err == nil {
				drawn.isPast, drawn.nowLane = true, read.LaneOf(drawn.now)
			}
		}
		return drawn, nil
	}, func(drawn picture, err error) {
		if err != nil {
			p.show(picture{}, ui.Sentence(err.Error())+".")
		} else {
			p.show(drawn, "")
		}
	})
}

func (p *page) show(drawn picture, notice string) {
	p.notice.Set(notice, ui.Muted)
	p.chart.set(drawn)
	if drawn.read == nil {
		p.status.Set("", ui.Muted)
		return
	}
	words := []string{fmt.Sprintf("%s in the order in which they happened.", ui.Count(drawn.read.Events(), "event", "events"))}
	words = append(append(words, drawn.read.Gaps()...), "Click or drag to go to a moment, and turn the wheel to zoom.")
	p.status.Set(strings.Join(words, " "), ui.Muted)
}

// goTo makes one move at a time, so a drag skips the places that it has passed meanwhile.
func (p *page) goTo(at spot) {
	drawn := p.chart.picture
	if p.wanted = &at; p.moving || drawn.read == nil {
		return
	}
	p.moving, p.wanted = true, nil
	p.Background(func(ctx context.Context) {
		m, found := at.moment, at.exact
		if !found {
			m, found = drawn.read.Near(at.lane, at.moment)
		}
		if found {
			p.Host.Alerts.Notify(p.model.GoTo(ctx, drawn.take, drawn.read.ID(m)))
		}
		p.Post(func() {
			if p.moving = false; p.wanted != nil {
				p.goTo(*p.wanted)
			}
		})
	})
}

func (p *page) pickTake() {
	var items []ui.Item
	for _, take := range p.model.Get().Takes {
		item := ui.Item{Label: take.Title, Run: func() { p.model.Choose(take) }}
		if take.Live() {
			item.Hint = "still recording"
		}
		items = append(items, item)
	}
	p.Pick(ui.Picker{Placeholder: "Show the recording of", Items: items, Under: p.chooser})
}
