package pfd

import (
	"context"
	"regexp"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit"
	"flightdeck/ui"
)

const (
	outputTitle     = "Output"
	outputRowHeight = 18
	// outputRedraw is as often as anyone can read; a flood must not take every frame.
	outputRedraw = 100 * time.Millisecond
)

// sourcePlace finds a place as the compiler and stack traces print it.
var sourcePlace = regexp.MustCompile(`(?:^\s*| in )((?:/|[A-Za-z]:\\)[^():]+\.\w+)(?:\(|:line )(\d+)`)

func (v *view) newOutputTab() ui.Tab {
	output := v.Cockpit.Output
	tones := map[string]ui.Tone{cockpit.CategoryStdout: ui.Ink, cockpit.CategoryStderr: ui.Amber}
	var lines []cockpit.OutputLine // a copy, since a flood would shift the log between two rows of one frame
	list := ui.NewList(func() int { return len(lines) }, func(i int) []ui.Cell {
		line := lines[i]
		tone, ok := tones[line.Category]
		if !ok {
			tone = ui.Muted
		}
		return []ui.Cell{{Text: line.Text, Tone: tone, Mono: true, Grow: true}}
	})
	list.Height, list.Follow, list.Deck = outputRowHeight, true, v.Deck
	list.Tip = func(i int) string { return lines[i].Text }
	list.OnActivate = func(i int) {
		if place := sourcePlace.FindStringSubmatch(lines[i].Text); place != nil {
			line, _ := strconv.Atoi(place[2])
			v.goTo(place[1], line, 1)
		}
	}
	_, empty := ui.Notice("Builds and programs print here")
	page := ui.Column(0, ui.Grow(container.NewStack(empty, ui.Inset(0, 4, list))), v.newProgramInput())
	redraw := func() {
		if v.bottom.Selected() == outputTitle {
			lines = output.Lines()
			ui.SetVisible(empty, len(lines) == 0)
			list.Refresh()
		}
	}
	ui.Watch(v.Deck, v.paced(&output.Revision, outputRedraw), func(int) { redraw() })
	v.tabShown = append(v.tabShown, redraw)
	ui.Hear(v.Deck, &output.Reveal, func(struct{}) { v.bottom.Select(outputTitle) })

	copyAll := func() { fyne.CurrentApp().Clipboard().SetContent(output.Text()) }
	v.Add(
		ui.Command{ID: "output.clear", Title: "View: Clear Output", Run: output.Clear},
		ui.Command{ID: "output.copy", Title: "View: Copy Output", Run: copyAll},
	)
	tools := ui.Row(6, ui.NewButton(v.Deck, "Copy", copyAll), ui.NewButton(v.Deck, "Clear", output.Clear))
	return ui.Tab{Title: outputTitle, Content: page, Tools: tools, Focus: func() { v.Focus(list) }}
}

// paced repeats a revision counter, but at most once in each interval, and less often while
// it never rests: Fyne keeps a picture of each text that it has drawn for a minute.
func (v *view) paced(revision *cockpit.Topic[int], interval time.Duration) *cockpit.Topic[int] {
	const slowest = 5 // intervals
	paced, wait := &cockpit.Topic[int]{}, interval
	v.Cockpit.Go(func(ctx context.Context) error {
		revision.Follow(ctx, func(n int) {
			paced.Set(n)
			select {
			case <-ctx.Done():
			case <-time.After(wait):
			}
			if wait = min(wait+interval/10, slowest*interval); revision.Get() == n {
				wait = interval
			}
		})
		return nil
	})
	return paced
}
