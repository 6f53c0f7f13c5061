//go:build !headless

package main

import (
	"context"
	"os"
	"os/exec"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"flightdeck/assets"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/proc"
	"flightdeck/mfd"
	"flightdeck/pfd"
	"flightdeck/ui"
)

const appID = "dev.flightdeck.Flightdeck"

func openWindows(ctx context.Context, options cockpit.Options) error {
	c, err := cockpit.Open(options)
	if err != nil {
		return err
	}
	app.SetMetadata(fyne.AppMetadata{
		ID: appID, Name: "Flightdeck", Version: version,
		Icon: fyne.NewStaticResource("icon.png", assets.Icon), Migrations: map[string]bool{"fyneDo": true},
	})
	application := app.NewWithID(appID)
	windows := ui.ShowWindows(application, c, pfd.New, mfd.New)
	defer context.AfterFunc(ctx, windows.Quit)()
	application.Run()
	c.Close()
	if windows.Next == "" {
		return nil
	}
	// Fyne runs once in a process, so another workspace needs another process.
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return proc.Detach(exec.Command(self, "--workspace", windows.Next))
}
