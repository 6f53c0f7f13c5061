package debugview

import (
	"context"
	"strconv"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
)

// deepestFrame is the most frames that are listed, so that the stack of a runaway recursion stays manageable.
const deepestFrame = 2000

func (v *view) newStackPage() debugPage {
	debugger := v.debugger
	var selected int
	list := ui.NewRowList(v.Surface, "No program is paused.", func(frame dap.Frame) []ui.Cell {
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
	list.Height = denseRow
	list.OnActivateItem(func(frame dap.Frame) { debugger.Current().SelectFrame(frame) })
	list.SetActions(func(dap.Frame) []ui.Action {
		var text strings.Builder
		for _, frame := range list.Items() {
			text.WriteString(frame.Name)
			if frame.File != "" {
				text.WriteString(" in " + v.Host.Rel(frame.File) + ":" + strconv.Itoa(frame.Line))
			}
			text.WriteByte('\n')
		}
		return []ui.Action{ui.CopyAction("Copy Call Stack", text.String())}
	})
	list.SetTip(func(frame dap.Frame) string { return frame.Name })
	var rest ui.Request
	ui.Watch(v.Surface, debugger.Topic, func(state debug.State) {
		rest.Cancel()
		selected = state.Frame.ID
		list.SetItems(state.Frames)
		if state.Stop != nil && len(state.Frames) == dap.FramesAtStop {
			whole := func(ctx context.Context) ([]dap.Frame, error) {
				return debugger.Current().Stack(ctx, 0, deepestFrame)
			}
			ui.Load(v.Surface, &rest, whole, func(frames []dap.Frame, err error) {
				if err == nil {
					list.SetItems(frames)
				}
			})
		}
	})
	return debugPage{"Call Stack", list.Content, list.List}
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
		case depth == 0 && c == '(' && i > 0 && name[i-1] != '.': // a bracket after a dot starts the receiver of a Go method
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
	debugger := v.debugger
	var last debug.State
	list := ui.NewRowList(v.Surface, "No program is running.", func(thread dap.Thread) []ui.Cell {
		name, note := ui.Cell{Text: thread.Name, Grow: true}, strconv.Itoa(thread.Id)
		if thread.Id == last.Thread {
			name.Tone, note = ui.Magenta, "shown  "+note
		}
		return []ui.Cell{name, {Text: note, Tone: ui.Muted}}
	})
	list.Height = denseRow
	list.OnActivateItem(func(thread dap.Thread) {
		v.Host.Go(func(ctx context.Context) error { return debugger.Current().SelectThread(ctx, thread.Id) })
	})
	var names ui.Request
	ui.Watch(v.Surface, debugger.Topic, func(state debug.State) {
		// The request makes the session learn the threads' names, which then arrive in the next state.
		if client, err := debugger.Current().Client(); err == nil && state.Stop != nil && state.Stop != last.Stop {
			ui.Load(v.Surface, &names, client.Threads, func([]dap.Thread, error) {})
		}
		last = state
		if !state.Active() {
			state.Threads = nil
		}
		list.SetItems(state.Threads)
	})
	return debugPage{"Threads", list.Content, list.List}
}
