package pfd

import (
	"context"
	"strconv"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/ui"
)

// deepestFrame ends the list of a runaway recursion.
const deepestFrame = 2000

func (v *view) newStackPage() debugPage {
	debug := v.Cockpit.Debug
	var selected int
	list := newRowList("No program is paused.", func(frame dap.Frame) []ui.Cell {
		name, line := ui.Cell{Text: shortFrameName(frame), Grow: true}, ui.Cell{Tone: ui.Muted}
		if frame.File != "" {
			line.Text = strconv.Itoa(frame.Line)
		} else {
			name.Tone = ui.Muted
		}
		if frame.ID == selected {
			name.Tone = ui.Magenta
		}
		return []ui.Cell{name, line}
	})
	list.onActivate(func(frame dap.Frame) { debug.Current().SelectFrame(frame) })
	list.offer(v, func(dap.Frame) []action {
		var text strings.Builder
		for _, frame := range list.items {
			text.WriteString(frame.Name)
			if frame.File != "" {
				text.WriteString(" in " + v.Cockpit.Rel(frame.File) + ":" + strconv.Itoa(frame.Line))
			}
			text.WriteByte('\n')
		}
		return []action{copyAction("Copy Call Stack", text.String())}
	})
	list.tip(v, func(frame dap.Frame) string { return frame.Name })
	var rest ui.Request
	ui.Watch(v.Deck, &debug.Topic, func(state cockpit.DebugState) {
		rest.Cancel()
		selected = state.Frame.ID
		list.set(state.Frames)
		if state.Stop != nil && len(state.Frames) == dap.FramesAtStop {
			whole := func(ctx context.Context) ([]dap.Frame, error) { return debug.Current().Stack(ctx, 0, deepestFrame) }
			ui.Load(v.Deck, &rest, whole, func(frames []dap.Frame, err error) {
				if err == nil {
					list.set(frames)
				}
			})
		}
	})
	return debugPage{"Call Stack", list.content, list.List}
}

// shortFrameName leaves out the namespace and the parameters, as in Pricing.Total.
func shortFrameName(frame dap.Frame) string {
	name, dots, depth := frame.Name, []int{}, 0
	for i := 0; i < len(name) && !frame.Label; i++ {
		switch c := name[i]; {
		case c == '<' || c == '[':
			depth++
		case c == '>' || c == ']':
			depth--
		case depth == 0 && c == '(' && i > 0 && name[i-1] != '.': // after a dot it is a Go method's receiver
			name = name[:i]
		case depth == 0 && c == '.' && i > 0 && name[i-1] != '.':
			dots = append(dots, i)
		}
	}
	if len(dots) < 2 {
		return name
	}
	return name[dots[len(dots)-2]+1:]
}

func (v *view) newThreadsPage() debugPage {
	debug := v.Cockpit.Debug
	var last cockpit.DebugState
	list := newRowList("No program is running.", func(thread dap.Thread) []ui.Cell {
		name, note := ui.Cell{Text: thread.Name, Grow: true}, strconv.Itoa(thread.Id)
		if thread.Id == last.Thread {
			name.Tone, note = ui.Magenta, "shown  "+note
		}
		return []ui.Cell{name, {Text: note, Tone: ui.Muted}}
	})
	list.onActivate(func(thread dap.Thread) {
		v.Cockpit.Go(func(ctx context.Context) error { return debug.Current().SelectThread(ctx, thread.Id) })
	})
	var names ui.Request
	ui.Watch(v.Deck, &debug.Topic, func(state cockpit.DebugState) {
		// Asking gives the threads their names, which come back through the state.
		if client, err := debug.Current().Client(); err == nil && state.Stop != nil && state.Stop != last.Stop {
			ui.Load(v.Deck, &names, client.Threads, func([]dap.Thread, error) {})
		}
		if last = state; !state.Active() {
			state.Threads = nil
		}
		list.set(state.Threads)
	})
	return debugPage{"Threads", list.content, list.List}
}
