//go:build !headless

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"flightdeck/assets"
	"flightdeck/internal/agent"
	"flightdeck/internal/agent/link"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/proc"
	"flightdeck/ui/shell"
)

func openWindows(ctx context.Context, options cockpit.Options) error {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" {
		return errors.New("there is no display to open windows on (DISPLAY is not set); the subcommands need none")
	}
	log, closeLog := agent.OpenLog()
	defer closeLog()
	host, err := link.OpenWindow(ctx, link.Config{Cockpit: options, Version: version, Log: log})
	if errors.Is(err, link.ErrAlreadyOpen) {
		fmt.Fprintln(os.Stderr, "flightdeck:", err)
		return nil
	} else if err != nil {
		return err
	}
	app.SetMetadata(fyne.AppMetadata{
		Name: "Flightdeck", Version: version,
		Icon: fyne.NewStaticResource("icon.png", assets.Icon), Migrations: map[string]bool{"fyneDo": true},
	})
	// If the application had an id, Fyne would keep a preferences file. We have no use for that file, and Fyne logs
	// errors when it reads its own half-written copy.
	application := app.NewWithID("")
	windows := shell.ShowWindows(application, host.Cockpit.Host, host.Cockpit.Preferences, pfdViews(host.Cockpit),
		mfdViews(host.Cockpit))
	host.Summoned.SubscribeInline(func(struct{}) { windows.BringForward() })
	windows.Run(ctx, func(next string) {
		host.Close()
		if err := reopen(next); err != nil {
			fmt.Fprintln(os.Stderr, "flightdeck:", err)
			os.Exit(exitFailure)
		}
		os.Exit(0)
	})
	return nil
}

// reopen opens another workspace in a new process, because Fyne can run only once in a process.
func reopen(workspace string) error {
	if workspace == "" {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if isDemo(workspace) {
		return proc.Detach(exec.Command(self, "demo"))
	}
	return proc.Detach(exec.Command(self, "--workspace", workspace))
}
