package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/flowmap"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/manager/roslyn"
)

// glance is the time between two actions: long enough for the search for callers to be under way when the next comes.
const glance = 50 * time.Millisecond

// pane is the flow map's share of a large monitor.
var pane = image.Rect(0, 0, 500, 1000)

// paneRoom is how wide a map may be in the pane as it first opens, which makes the most work of fitting.
const paneRoom = 474

// session is a headless cockpit that is driven as the windows would drive it. Its first error sticks.
type session struct {
	*cockpit.Cockpit
	font *draw.Font
	err  error
}

func openSession(solution string) (*session, error) {
	c, err := cockpit.Open(cockpit.Options{Path: solution, Trusted: true})
	font := draw.PlainFont()
	if err == nil {
		c.Flow.FitTo(layout.Fits(paneRoom, font))
	}
	return &session{Cockpit: c, font: font}, err
}

func (s *session) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *session) percentile(share float64, n int, action func(i int)) time.Duration {
	times := make([]time.Duration, n)
	for i := range times {
		began := time.Now()
		action(i)
		times[i] = time.Since(began)
		time.Sleep(glance)
	}
	return percentileOf(share, times)
}

func percentileOf(share float64, times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[int(math.Ceil(share*float64(len(times))))-1]
}

func (s *session) awaitLoad(ctx context.Context) {
	_, err := s.Analysis.Status.Wait(ctx, func(status roslyn.Status) bool { return status.State != roslyn.Loading })
	s.fail(err)
}

// drawn waits for a map on the PFD, and lays it out and paints it.
func (s *session) drawn(ctx context.Context, wanted func(flowmap.View) bool) {
	if s.err != nil {
		return
	}
	view, err := s.Flow.Wait(ctx, func(view flowmap.View) bool { return wanted(view) || view.Problem != "" })
	s.fail(err)
	if view.Problem != "" {
		s.fail(errors.New(view.Problem))
	}
	drawing := layout.FlowWithin(paneRoom, view.Map, s.font, layout.Marks{})
	draw.Painter{Font: s.font}.Paint(drawing, 1, pane.Add(image.Pt(int(drawing.Bounds.Min.X), int(drawing.Bounds.Min.Y))))
}

func (s *session) move(ctx context.Context, method roslyn.OutlineItem) {
	s.fail(s.Documents.Open(method.File, method.Line, method.Column))
	s.drawn(ctx, func(view flowmap.View) bool { return view.Covers(method.File, method.Line) })
}

// visit gives the 95th percentile of moving to each method.
func (s *session) visit(ctx context.Context, methods []roslyn.OutlineItem) time.Duration {
	return s.percentile(0.95, len(methods), func(i int) { s.move(ctx, methods[i]) })
}

// edits puts a blank line in each method, which the map shows by its end. The Auto-Focus profile has no debounce.
func (s *session) edits(ctx context.Context, methods []roslyn.OutlineItem) time.Duration {
	var times []time.Duration
	s.fail(s.Modes.Pin("auto_focus", "the benchmark"))
	for _, method := range methods {
		s.move(ctx, method)
		time.Sleep(glance)
		began := time.Now()
		s.fail(s.Documents.ApplyEdit(documents.Edit{File: method.File, Line: method.LastLine, Column: 1, Text: "\n"}))
		s.drawn(ctx, func(view flowmap.View) bool { return view.Covers(method.File, method.LastLine+1) })
		times = append(times, time.Since(began))
	}
	return percentileOf(0.95, times)
}

// addType declares a type at the end of a file, and brings the EFB up to date.
func (s *session) addType(ctx context.Context, file string, n int) {
	document, err := s.Documents.Read(file)
	s.fail(err)
	end, before := document.Text.Position(document.Text.Len()), s.EFB.Get().Revision
	s.fail(s.Documents.ApplyEdit(documents.Edit{
		File: file, Line: end.Line, Column: end.Column, Text: fmt.Sprintf("\nclass Added%d { }\n", n),
	}))
	s.fail(s.EFB.Refresh(ctx))
	if s.EFB.Get().Revision == before {
		s.fail(fmt.Errorf("a new type in %s did not reach the EFB", file))
	}
}
