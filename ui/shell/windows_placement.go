package shell

import (
	"context"
	"image"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"flightdeck/internal/cockpit/preferences"
	"flightdeck/ui/shell/internal/monitors"
)

// apply moves the windows, and docks or tears off the MFD.
func (w *Windows) apply(placement monitors.Placement) {
	rebuild := w.mfd == nil || placement.Docked != w.placement.Docked
	w.placement = placement
	if rebuild {
		w.rebuildMFD()
	}
	for native, bounds := range map[*glfw.Window]image.Rectangle{w.pfd.native: placement.PFD, w.mfd.native: placement.MFD} {
		if native != nil {
			monitors.Move(native, bounds)
		}
	}
}

// current is where the windows are now: the person may have moved them.
func (w *Windows) current() monitors.Placement {
	placement := w.placement
	for native, bounds := range map[*glfw.Window]*image.Rectangle{w.pfd.native: &placement.PFD,
		w.mfd.native: &placement.MFD} {
		if native != nil && native.GetAttrib(glfw.Iconified) == glfw.False {
			*bounds = monitors.Bounds(native)
		}
	}
	return placement
}

func (w *Windows) remembered() *monitors.Placement {
	return (*monitors.Placement)(w.prefs.Placement(w.layout.Key()))
}

func (w *Windows) remember() {
	w.prefs.RememberPlacement(w.layout.Key(), preferences.Placement(w.placement))
}

func (w *Windows) watchMonitors(ctx context.Context) error {
	tick := time.NewTicker(monitorCheck)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
			w.pfd.Post(func() {
				w.waitForInput()
				if w.pfd.Closed() {
					return
				}
				w.followMonitors()
				keepAlive(w.pfd.FyneWindow())
				keepAlive(w.mfd.FyneWindow())
			})
		}
	}
}

func (w *Windows) followMonitors() {
	if layout := w.finder.Layout(); layout.Key() != w.layout.Key() {
		w.layout = layout
		w.apply(layout.Place(w.remembered()))
	} else if now := w.current(); now != w.placement {
		w.placement = now
		w.remember()
	}
}
