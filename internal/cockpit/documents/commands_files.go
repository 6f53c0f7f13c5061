package documents

import (
	"context"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store/settings"
)

// FileArguments name the open file that a command of the File menu acts on.
type FileArguments struct{ File string }

// CopyArguments name an open file, and the path that its copy is saved to.
type CopyArguments struct{ File, To string }

// declareFileCommands declares the commands that only the person has.
func (d *Documents) declareFileCommands() {
	commands := d.host.Commands
	onFile := func(id, title string, act func(file string) error, keys ...string) {
		host.Declare(commands, host.Command[FileArguments]{
			ID: id, Title: title, Keys: keys, Access: host.Changes,
			Run: func(_ context.Context, _ host.Call, in FileArguments) (host.Result, error) {
				return host.Result{}, act(in.File)
			},
		})
	}
	onFile("file.save", "File: Save", d.Save, "Ctrl+S")
	onFile("file.overwrite", "File: Save over the Disk's Version", d.Overwrite)
	onFile("file.revert", "File: Revert to the Disk's Version", d.Revert)
	onFile("file.saveAsUTF8", "File: Save as UTF-8", d.SaveAsUTF8)
	host.Declare(commands, host.Command[CopyArguments]{
		ID: "file.saveCopy", Title: "File: Save a Copy", Access: host.Changes,
		Run: func(_ context.Context, _ host.Call, in CopyArguments) (host.Result, error) {
			return host.Result{}, d.SaveCopy(in.File, in.To)
		},
	})
	host.DeclareAction(commands, "file.closeSaved", "File: Close Saved Tabs", func(context.Context) error {
		for _, document := range d.Get() {
			d.CloseSaved(document.File)
		}
		return nil
	}, "Ctrl+K Ctrl+W", "Ctrl+K U")
	host.DeclareAction(commands, "file.settings", "File: Settings", func(context.Context) error {
		return d.openSettings(settings.UserFile())
	}, "Ctrl+,")
	host.DeclareAction(commands, "file.workspaceSettings", "File: Workspace Settings", func(context.Context) error {
		return d.openSettings(settings.WorkspaceFile(d.host.Root))
	})
	host.DeclareAction(commands, "go.back", "Go: Back", func(context.Context) error {
		d.Back()
		return nil
	}, "Alt+Left", "Ctrl+Alt+-")
	host.DeclareAction(commands, "go.forward", "Go: Forward", func(context.Context) error {
		d.Forward()
		return nil
	}, "Alt+Right", "Ctrl+Shift+-")
}

// openSettings opens a settings file, which it creates first if there is none.
func (d *Documents) openSettings(path string) error {
	if err := settings.Ensure(path); err != nil {
		return err
	}
	return d.Open(path, 0, 0)
}
