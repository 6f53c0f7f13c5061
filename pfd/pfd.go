// Package pfd is the frame of the window that the person edits and debugs in: a
// toolbar, the editor area with a dock on three sides, and the alert line. What
// fills the frame comes from the folders below, one for each feature's views.
package pfd

import (
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/ui"
	"flightdeck/ui/shell"
)

// The initial sizes of the docks, which suit a window of 1280 by 720.
const (
	leftWidth    = 210
	rightWidth   = 370
	bottomHeight = 230
)

// Window is the PFD, with the places where a feature adds its views.
type Window struct {
	*shell.Window
	// Left, Right and Bottom are the docks around the editor area.
	Left, Right, Bottom *shell.Dock
	Editors             *shell.EditorArea
	// FileMarks are shown beside the names in the explorer.
	FileMarks FileMarks

	toolbar, status []fyne.CanvasObject
	topBar          fyne.CanvasObject
	alerts          *alertLine
}

// New returns the builder of a PFD that holds the views that addViews adds.
func New(addViews func(*Window)) shell.Builder {
	return func(window *shell.Window) fyne.CanvasObject {
		w := &Window{
			Window: window, Editors: shell.NewEditorArea(window),
			Left: shell.NewDock(window), Right: shell.NewDock(window), Bottom: shell.NewDock(window),
		}
		addViews(w)
		body := w.Bottom.Beside(w.Editors.Content, ui.Bottom, bottomHeight, ui.Panel)
		body = w.Right.Beside(body, ui.Right, rightWidth, ui.Canvas)
		body = w.Left.Beside(body, ui.Left, leftWidth, ui.Panel)
		w.addCommands()
		w.topBar = w.TopBar("PFD", w.toolbar...)
		return ui.Column(0, w.topBar, ui.NewFill(ui.Border), ui.Grow(body), ui.NewFill(ui.Border), w.newAlertLine())
	}
}

// AddToolbarItem adds an item to the toolbar, to the right of those that it has.
// An item that is wrapped in ui.Grow takes the spare room.
func (w *Window) AddToolbarItem(item fyne.CanvasObject) { w.toolbar = append(w.toolbar, item) }

// RefreshToolbar lays the toolbar out again, after an item has changed its size.
func (w *Window) RefreshToolbar() {
	if w.topBar != nil {
		w.topBar.Refresh()
	}
}

// AddStatusItem adds an item to the right end of the alert line, to the left of those that it has.
func (w *Window) AddStatusItem(item fyne.CanvasObject) { w.status = slices.Insert(w.status, 0, item) }

// AddStatusText adds a status item that is a short text, and returns the
// function that sets the text. While the text is empty, the item is hidden.
func (w *Window) AddStatusText(tone ui.Tone) (set func(text string)) {
	label := ui.NewLabel("", tone).Small()
	label.Hide()
	w.AddStatusItem(label)
	return func(text string) {
		if text == label.Text {
			return
		}
		label.Text = text
		ui.SetVisible(label, text != "")
		w.RefreshStatus()
	}
}

// RefreshStatus lays the alert line out again, after a status item has changed its size.
func (w *Window) RefreshStatus() {
	if w.alerts != nil {
		w.alerts.row.Refresh()
	}
}

func (w *Window) addCommands() {
	w.Add(
		ui.Command{ID: "view.toggleExplorer", Title: "View: Toggle Explorer", Keys: []string{"Ctrl+B"}, Run: w.Left.Toggle},
		ui.Command{
			ID: "view.toggleFlow", Title: "View: Toggle Flow Map", Keys: []string{"Ctrl+Alt+B"}, Run: w.Right.Toggle,
		},
		ui.Command{
			ID: "view.togglePanel", Title: "View: Toggle Bottom Panel", Keys: []string{"Ctrl+J"}, Run: w.Bottom.Toggle,
		},
	)
}
