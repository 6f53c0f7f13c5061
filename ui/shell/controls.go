package shell

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

// CommandButton makes a button that runs a command, and names the command and its key on hover.
// The button is switched off while the command is not enabled.
func (w *Window) CommandButton(text, id string) *ui.Button {
	return w.bind(ui.NewButton(w.Surface, text, nil), id)
}

// CommandIcon is CommandButton with an icon in place of the text.
func (w *Window) CommandIcon(id string, icon fyne.Resource, tone ui.Tone) *ui.Button {
	return w.bind(ui.NewIconButton(w.Surface, icon, tone, nil), id)
}

func (w *Window) bind(button *ui.Button, id string) *ui.Button {
	button.OnTapped = func() { w.Commands.Run(id) }
	button.Tip = func() string { return w.Commands.Hint(id) }
	w.FollowEnabled(func() {
		if command := w.Commands.find(id); command != nil && command.Enabled != nil {
			button.SetEnabled(command.Enabled())
		}
	})
	return button
}

// CommandItem makes a menu item that runs a command, and shows the command's title and key.
func (w *Window) CommandItem(id string) *fyne.MenuItem {
	return w.CommandItemNamed(w.Commands.Hint(id), id)
}

// CommandItemNamed is CommandItem with a shorter label, for a menu that says already what the command acts on.
func (w *Window) CommandItemNamed(label, id string) *fyne.MenuItem {
	return &fyne.MenuItem{Label: label, Disabled: !w.Commands.Enabled(id), Action: func() { w.Commands.Run(id) }}
}

// FollowEnabled calls draw now, and again whenever a command of the model may have been enabled or disabled.
func (w *Window) FollowEnabled(draw func()) {
	ui.Watch(w.Surface, w.Host.Commands.Revision, func(int) { draw() })
}
