package shell

import (
	"context"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/ui"
)

// addDeclared gives the windows every command that the model has declared with an id.
func (w *Window) addDeclared() {
	for _, declared := range w.Host.Commands.All() {
		if declared.ID != "" {
			w.Add(ui.Command{
				ID: declared.ID, Title: declared.Title, Keys: declared.Keys, Enabled: declared.Enabled,
				Run: func() { w.Invoke(declared.ID, nil) },
			})
		}
	}
}

// Invoke runs a command of the model with its arguments, or with nil for none. The name is the command's ID or its tool's
// name. An error goes to the alert line.
func (w *Window) Invoke(name string, arguments any) {
	declared := w.Host.Commands.Named(name)
	if declared.Access == host.Changes && !declared.Immediate && !strings.HasPrefix(name, "file.") { // saving is a part of typing
		w.Host.Keyboard.SetDriver(host.Call{})
	}
	run := func(ctx context.Context) error { return w.Host.Commands.Run(ctx, name, arguments) }
	if declared.Immediate {
		w.Host.Alerts.Notify(run(w.Host.Context()))
	} else {
		w.Host.Go(run)
	}
}

// Prompt says how the windows get the arguments of a command of the model. The command's keys, menu item and
// buttons then call ask, which reads the arguments off the view or asks the person for them, and calls Invoke.
func (w *Window) Prompt(id string, ask func()) {
	w.adjust(id, func(command *ui.Command) { command.Run = ask })
	w.Commands.prompted[id] = true
	w.OnClose(func() { delete(w.Commands.prompted, id) })
}

// Prompts reports whether a view has called Prompt for a command.
func (c *Commands) Prompts(id string) bool { return c.prompted[id] }

// KeysWhen makes the keys of a command of the model apply only while a condition holds, such as a map having the
// keyboard.
func (w *Window) KeysWhen(id string, when func() bool) {
	w.adjust(id, func(command *ui.Command) { command.When = when })
}

// adjust changes a command of the model for as long as this window lives.
func (w *Window) adjust(id string, change func(*ui.Command)) {
	command := w.Commands.find(w.Host.Commands.Named(id).ID)
	before := *command
	change(command)
	w.Commands.byKeys = nil
	w.OnClose(func() { *command, w.Commands.byKeys = before, nil })
}

// PickOption lets the person choose among the arguments that the model offers for a command, and then runs the command.
func (w *Window) PickOption(name, placeholder string, options []host.Option) {
	items := make([]ui.Item, len(options))
	for i, option := range options {
		items[i] = ui.Item{Label: option.Label, Detail: option.Detail, Run: func() { w.Invoke(name, option.Arguments) }}
	}
	w.Pick(ui.Picker{Placeholder: placeholder, Items: items})
}
