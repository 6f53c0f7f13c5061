package debug

import (
	"fmt"
	"strconv"

	"flightdeck/dap/coreclr"
	"flightdeck/dap/netcoredbg"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store/settings"
)

const fallbackKey = "adapter-fallback"

// MayBecomeOwn reports whether our adapter may stand in for this one: it is verified on this system, and has not failed at
// its last start.
func (a DotNetAdapter) MayBecomeOwn() bool {
	return coreclr.Supported() && !a.debugger.ownFailed.Load()
}

// noteOwnStart offers netcoredbg if our adapter has failed to start, and returns the failure as the user should read it.
func (d *Debugger) noteOwnStart(failure error) error {
	d.ownFailed.Store(failure != nil)
	if failure == nil {
		d.host.Alerts.Clear(fallbackKey)
		return nil
	}
	failure = fmt.Errorf("our own debugger did not start (%w): to use netcoredbg instead, set adapter = %q under [debug] in settings.toml",
		failure, AdapterNetcoredbg)
	alert := host.AlertFor(fallbackKey, host.LevelFailure, failure)
	alert.Choices = []host.Choice{{Label: "Use netcoredbg", Run: d.useNetcoredbg}}
	d.host.Alerts.Raise(alert)
	return failure
}

// useNetcoredbg installs netcoredbg if it is missing, and chooses it in the user's settings.
func (d *Debugger) useNetcoredbg() error {
	defer d.host.Activity.Progress(Task, "")
	if _, missing := netcoredbg.Find(AdapterNetcoredbg, d.namedPath()); missing != nil {
		progress := func(text string) { d.host.Activity.Progress(Task, text) }
		if _, err := netcoredbg.Install(d.host.Context(), netcoredbg.Releases, progress); err != nil {
			return err
		}
	}
	if err := settings.SetForUser([]string{"debug", "adapter"}, strconv.Quote(AdapterNetcoredbg)); err != nil {
		return err
	}
	d.host.Alerts.Clear(fallbackKey)
	d.host.Alerts.Inform("netcoredbg is your debugger now. Press F5 again.")
	return nil
}
