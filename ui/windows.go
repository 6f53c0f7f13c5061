package ui

import (
	"image"
	"path/filepath"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"github.com/go-gl/glfw/v3.3/glfw"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/store"
	"flightdeck/ui/internal/monitors"
)

// monitorCheck is how often the monitors and the windows' places are looked
// at. No event tells of both on every platform, and looking costs microseconds.
const monitorCheck = time.Second

// View builds the content of a window.
type View func(*Deck) fyne.CanvasObject

// Windows shows the PFD and the MFD: on two monitors, or as two tabs of one window.
type Windows struct {
	app      fyne.App
	cockpit  *cockpit.Cockpit
	pfd, mfd surface
	buildMFD View
	backlog  backlog
	pages    *fyne.Container // the PFD window's content
	docked   cockpit.Topic[bool]
	active   *Deck // where the last key was pressed
	// hiddenFocus had the keyboard in the tab that is not showing.
	hiddenFocus fyne.Focusable

	next   string // the workspace that the user chose to open in place of this one
	closed chan struct{}
	silent atomic.Bool // set once no more work may be sent to the UI thread

	finder    *monitors.Finder
	layout    monitors.Layout
	placement monitors.Placement
	record    store.Record[map[string]monitors.Placement]
}

type surface struct {
	deck   *Deck
	view   fyne.CanvasObject
	native *glfw.Window // nil for a docked MFD
}

func (s surface) focused() bool {
	return s.native != nil && s.native.GetAttrib(glfw.Focused) == glfw.True
}

// ShowWindows opens the windows. The caller then calls Run.
func ShowWindows(app fyne.App, c *cockpit.Cockpit, pfd, mfd View) *Windows {
	keepStill(app)
	w := &Windows{app: app, cockpit: c, buildMFD: mfd, finder: monitors.NewFinder(), closed: make(chan struct{})}
	w.record = store.Record[map[string]monitors.Placement]{Path: filepath.Join(store.PersonalDir(c.Root), "placement.json"), Version: 1}
	window := w.newWindow("PFD")
	window.SetMaster()
	window.SetCloseIntercept(w.quit)
	w.pfd.deck = NewDeck(c, &Commands{}, window)
	w.pfd.deck.windows, w.active = w, w.pfd.deck
	followTheme(app, w.pfd.deck)
	w.pfd.view = w.pfd.deck.withTips(pfd(w.pfd.deck))
	w.pages = container.NewStack(w.pfd.view)
	window.SetContent(w.pages)
	w.addCommands()

	w.layout = w.finder.Layout()
	placement := w.layout.Place(w.remembered())
	// The PFD opens last, or the MFD would take the keyboard from someone who has begun to type.
	w.apply(placement)
	w.open(&w.pfd, placement.PFD)
	followKeys(w.pfd.deck)
	app.Lifecycle().SetOnStarted(window.RequestFocus)
	c.Go(w.watchMonitors)
	return w
}

func (w *Windows) newWindow(name string) fyne.Window {
	window := w.app.NewWindow(filepath.Base(w.cockpit.Root) + " - Flightdeck " + name)
	window.SetPadded(false)
	setWindowClass(window)
	return window
}

func (w *Windows) open(s *surface, bounds image.Rectangle) {
	window := s.deck.Window
	window.Resize(fyne.NewSize(float32(bounds.Dx()), float32(bounds.Dy())))
	window.Show()
	if s.native = nativeWindow(window); s.native == nil {
		return
	}
	catchKeys(s.native, func(key string) bool {
		w.active = s.deck
		stir()
		w.backlog.flush()
		s.deck.HideTip()
		return s.deck.Commands.Press(key)
	})
	deck := s.deck
	again := func() { deck.later(func() { repaint(window) }) }
	afterResize(s.native, func() {
		again()
		// Under load the first may join the cut-off frame, which had not been drawn yet.
		time.AfterFunc(monitorCheck/2, again)
	})
	monitors.Move(s.native, bounds)
}

// rebuildMFD builds the view anew, since Fyne ties a widget to its first window.
func (w *Windows) rebuildMFD(placement monitors.Placement) {
	if old := w.mfd.deck; old != nil {
		old.Close()
		w.pages.Remove(w.mfd.view)
		if old.Window != w.pfd.deck.Window {
			old.Window.Close()
		}
	}
	window := w.pfd.deck.Window
	if !placement.Docked {
		window = w.newWindow("MFD")
		window.SetCloseIntercept(func() { w.dock(true) })
	}
	w.docked.Set(placement.Docked)
	if w.hiddenFocus != nil && !w.pfd.view.Visible() {
		defer w.pfd.deck.Focus(w.hiddenFocus)
	}
	w.hiddenFocus = nil
	w.mfd, w.active = surface{deck: NewDeck(w.cockpit, w.pfd.deck.Commands, window)}, w.pfd.deck
	w.mfd.deck.windows = w
	view := w.buildMFD(w.mfd.deck)
	if placement.Docked {
		view = w.mfd.deck.withAlert(view)
	}
	w.mfd.view = w.mfd.deck.withTips(view)
	SetVisible(w.pfd.view, true)
	if placement.Docked {
		w.mfd.view.Hide()
		w.pages.Add(w.mfd.view)
		return
	}
	window.SetContent(w.mfd.view)
	w.mfd.deck.keepKeyboard()
	w.open(&w.mfd, placement.MFD)
}

func (w *Windows) dock(docked bool) {
	placement := w.current()
	placement.Docked = docked
	w.apply(placement)
	w.remember()
}

// Summon brings the PFD forward. It may be called from any goroutine.
func (w *Windows) Summon() { w.pfd.deck.later(w.pfd.deck.Window.RequestFocus) }
