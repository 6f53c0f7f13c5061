package shell

import (
	"context"
	"image"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/preferences"
	"flightdeck/ui"
	"flightdeck/ui/shell/internal/monitors"
)

// monitorCheck is how often the monitors and the windows' places are polled. No event reports both on every platform, and
// a poll takes only microseconds.
const monitorCheck = time.Second

// Builder builds the content of a window.
type Builder func(*Window) fyne.CanvasObject

// Windows shows the PFD and the MFD: on two monitors, or as two tabs of one window.
type Windows struct {
	// Commands is the registry that both windows share.
	Commands *Commands

	app      fyne.App
	host     *host.Host
	prefs    *preferences.Preferences
	pfd, mfd *Window
	buildMFD Builder
	backlog  backlog
	pages    *fyne.Container   // the content of the PFD's window, which also holds a docked MFD
	onDock   func(docked bool) // redraws the PFD's nameplate
	active   *Window           // where the last key was pressed
	// hiddenFocus is the object that had the keyboard in the tab that is now hidden.
	hiddenFocus fyne.Focusable

	next    string // the workspace that the person chose to open in place of this one
	closed  chan struct{}
	stopped atomic.Bool // set once no more work may be sent to the UI thread

	finder    *monitors.Finder // nil when there is no display
	layout    monitors.Layout
	placement monitors.Placement
}

// heapGrowth is the percentage by which the heap may grow between collections. With Go's usual 100, the garbage of
// painting takes the windows past their 250 MB.
const heapGrowth = 50

// ShowWindows opens the windows. The caller then calls Run.
func ShowWindows(app fyne.App, h *host.Host, prefs *preferences.Preferences, pfd, mfd Builder) *Windows {
	debug.SetGCPercent(heapGrowth)
	w := newWindows(app, h, prefs, pfd, mfd)
	w.finder = monitors.NewFinder()
	w.layout = w.finder.Layout()
	placement := w.layout.Place(w.remembered())
	// The PFD opens last, or the MFD would take the keyboard from someone who has begun to type.
	w.apply(placement)
	w.open(w.pfd, placement.PFD)
	followKeys(w.pfd)
	app.Lifecycle().SetOnStarted(w.pfd.FyneWindow().RequestFocus)
	h.Go(w.watchMonitors)
	return w
}

// Offscreen builds the windows for an app that has no display, such as Fyne's
// test app. The MFD starts docked. The caller ends the views with Close.
func Offscreen(app fyne.App, h *host.Host, prefs *preferences.Preferences, pfd, mfd Builder) *Windows {
	fyne.SetCurrentApp(app)
	w := newWindows(app, h, prefs, pfd, mfd)
	bounds := image.Rect(0, 0, 1280, 900)
	w.apply(monitors.Placement{Docked: true, PFD: bounds, MFD: bounds})
	w.open(w.pfd, bounds)
	followKeys(w.pfd)
	return w
}

func newWindows(app fyne.App, h *host.Host, prefs *preferences.Preferences, pfd, mfd Builder) *Windows {
	disableAnimations(app)
	w := &Windows{
		Commands: &Commands{order: map[string]int{}, prompted: map[string]bool{}},
		app:      app, host: h, prefs: prefs, buildMFD: mfd, closed: make(chan struct{}),
	}
	window := w.newFyneWindow("PFD")
	window.SetMaster()
	window.SetCloseIntercept(w.quit)
	w.pfd = w.newWindow(window)
	w.active = w.pfd
	w.pfd.addDeclared()
	ui.Watch(w.pfd.Surface, prefs.Light, func(light bool) {
		if app.Settings().Theme() != ui.Theme(light) {
			app.Settings().SetTheme(ui.Theme(light))
		}
	})
	w.pfd.content = w.pfd.WithTips(pfd(w.pfd))
	w.pages = container.NewStack(w.pfd.content)
	window.SetContent(w.pages)
	w.addCommands()
	return w
}

func (w *Windows) newFyneWindow(name string) fyne.Window {
	window := w.app.NewWindow(filepath.Base(w.host.Root) + " - Flightdeck " + name)
	window.SetPadded(false)
	setWindowClass(window)
	return window
}

func (w *Windows) newWindow(window fyne.Window) *Window {
	env := ui.Environment{
		Go:    func(work func(context.Context) error) { w.host.Go(work) },
		Post:  w.post,
		Front: func() *ui.Surface { return w.Front().Surface },
	}
	return &Window{Surface: ui.NewSurface(window, env), Host: w.host, Commands: w.Commands, windows: w}
}

func (w *Windows) post(call func()) {
	if !w.stopped.Load() {
		w.backlog.add(call)
	}
}

// Front returns the window that the person is working in.
func (w *Windows) Front() *Window {
	switch {
	case w.mfd == nil || w.mfd.content == nil: // the MFD is still being built
		return w.pfd
	case w.placement.Docked && w.mfd.content.Visible(), w.mfd.focused():
		return w.mfd
	case w.placement.Docked, w.pfd.focused():
		return w.pfd
	}
	return w.active
}

func (w *Windows) open(window *Window, bounds image.Rectangle) {
	shown := window.FyneWindow()
	shown.Resize(fyne.NewSize(float32(bounds.Dx()), float32(bounds.Dy())))
	shown.Show()
	window.native = nativeWindow(shown)
	if window.native == nil {
		return
	}
	catchKeys(window.native, window.Press)
	keepKeyboard(window.native, shown.Canvas())
	repaint := func() { window.Post(func() { ui.Repaint(shown) }) }
	afterResize(window.native, func() {
		repaint()
		// Under load, the first repaint may be merged into the cut-off frame, which had not been drawn yet.
		time.AfterFunc(monitorCheck/2, repaint)
	})
	monitors.Move(window.native, bounds)
}

// functionKey matches the keys that are no part of typing.
var functionKey = regexp.MustCompile(`F\d+$`)

// Press handles a key such as "Ctrl+S" that was pressed in the window, and reports whether a command used it.
func (w *Window) Press(key string) bool {
	w.windows.active = w
	if !functionKey.MatchString(key) {
		w.Host.Keyboard.Pressed()
	}
	wake()
	w.windows.backlog.flush()
	w.HideTip()
	return w.offerKey(key) || w.Commands.Press(key)
}

// rebuildMFD builds the MFD's content anew, because Fyne ties a widget to the first window that shows it.
func (w *Windows) rebuildMFD() {
	if old := w.mfd; old != nil {
		old.Close()
		w.pages.Remove(old.content)
		if old.FyneWindow() != w.pfd.FyneWindow() {
			old.FyneWindow().Close()
		}
	}
	window, docked := w.pfd.FyneWindow(), w.placement.Docked
	if !docked {
		window = w.newFyneWindow("MFD")
		window.SetCloseIntercept(func() { w.dock(true) })
	}
	if w.onDock != nil {
		w.onDock(docked)
	}
	if w.hiddenFocus != nil && !w.pfd.content.Visible() {
		defer w.pfd.Focus(w.hiddenFocus)
	}
	w.hiddenFocus = nil
	w.mfd, w.active = w.newWindow(window), w.pfd
	content := w.buildMFD(w.mfd)
	if docked {
		content = w.mfd.withAlert(content)
	}
	w.mfd.content = w.mfd.WithTips(content)
	ui.SetVisible(w.pfd.content, true)
	if docked {
		w.mfd.content.Hide()
		w.pages.Add(w.mfd.content)
		return
	}
	window.SetContent(w.mfd.content)
	w.mfd.ensureFocus()
	w.open(w.mfd, w.placement.MFD)
}

func (w *Windows) dock(docked bool) {
	placement := w.current()
	placement.Docked = docked
	w.apply(placement)
	w.remember()
}

// BringForward gives the PFD the keyboard. Any goroutine may call it.
func (w *Windows) BringForward() { w.pfd.Post(w.pfd.FyneWindow().RequestFocus) }
