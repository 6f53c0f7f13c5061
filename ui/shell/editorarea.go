package shell

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// Opener shows a file in the editor area, at a line and column unless line is 0.
// It reports false for a kind of file that it does not show.
type Opener func(file string, line, column int) (opened bool)

// EditorArea shows tabs in one pane, or in two side by side. It knows nothing
// of what a tab holds: each feature brings its own kind of Tab.
type EditorArea struct {
	// Content is the whole area, and Overlay a layer above its panes, for cards such as the completion list.
	Content, Overlay *fyne.Container
	// Decorations are the marks, notes and hovers that features add to every text editor.
	Decorations *editor.Decorations
	// Restoring keeps the placeholder hidden while the last run's tabs are still being opened.
	Restoring bool
	// FindIn, if set, opens the search of one folder.
	FindIn func(folder string)

	window *Window
	panes  [2]*Pane
	active *Pane
	split  *ui.Split

	placeholder      *fyne.Container
	focusPlaceholder func()
	openers          []Opener
	tabMenus         []func(Tab) []*fyne.MenuItem
	onShow           []func(*Pane)
	onActivate       []func(chosen bool)
}

// NewEditorArea makes an EditorArea with no tabs, and registers the commands that work on any tab.
func NewEditorArea(w *Window) *EditorArea {
	a := &EditorArea{
		Overlay: &fyne.Container{}, Decorations: &editor.Decorations{},
		window: w, placeholder: container.NewStack(), focusPlaceholder: func() {},
	}
	a.panes = [2]*Pane{newPane(a, 0), newPane(a, 1)}
	a.active = a.panes[0]
	a.split = ui.NewSplit(a.panes[0].content, ui.Right, 0, a.panes[1].content)
	a.Content = container.NewStack(a.split, a.placeholder, a.Overlay)
	a.Arrange()
	w.Add(a.commands()...)
	w.Add(a.closingCommands()...)
	return a
}

// SetPlaceholder sets what fills the area while it has no tabs, and how that takes the keyboard.
func (a *EditorArea) SetPlaceholder(content fyne.CanvasObject, focus func()) {
	a.placeholder.Objects, a.focusPlaceholder = []fyne.CanvasObject{content}, focus
}

// AddOpener adds a way to show files. Open tries the newest opener first.
func (a *EditorArea) AddOpener(opener Opener) { a.openers = append(a.openers, opener) }

// Open shows a file in the kind of tab that suits it. It does nothing if file is empty.
func (a *EditorArea) Open(file string, line, column int) {
	for _, open := range slices.Backward(a.openers) {
		if file == "" || open(file, line, column) {
			return
		}
	}
}

// OpenTab shows a tab in the active pane and gives it the keyboard. If the pane
// has a tab with the same key already, that one is shown instead.
func (a *EditorArea) OpenTab(tab Tab) {
	a.window.Raise()
	a.active.Choose(a.active.Add(tab))
}

// OnShow has a function called whenever another tab, or none, has come to the front of a pane.
func (a *EditorArea) OnShow(shown func(*Pane)) { a.onShow = append(a.onShow, shown) }

// OnActivate has a function called when the person has gone to another pane or tab.
// chosen is true if the person picked the tab, and false if it only came into view.
func (a *EditorArea) OnActivate(activated func(chosen bool)) {
	a.onActivate = append(a.onActivate, activated)
}

// Panes returns the left and the right pane. The right one is hidden while it has no tabs.
func (a *EditorArea) Panes() [2]*Pane { return a.panes }

// Active returns the pane that commands act on.
func (a *EditorArea) Active() *Pane { return a.active }

// Other returns the pane that is not active.
func (a *EditorArea) Other() *Pane { return a.panes[1-a.active.Index] }

// SetActive makes a pane the active one without telling anybody. Call Arrange afterwards.
func (a *EditorArea) SetActive(pane *Pane) { a.active = pane }

// Activate makes a pane the active one, because the person has gone to it.
func (a *EditorArea) Activate(pane *Pane) { a.activate(pane, false) }

func (a *EditorArea) activate(pane *Pane, chosen bool) {
	a.active = pane
	a.Arrange()
	for _, activated := range a.onActivate {
		activated(chosen)
	}
}

// Focus gives the keyboard to the active tab, or to the placeholder if there is none.
func (a *EditorArea) Focus() {
	if tab := a.active.current; tab != nil {
		tab.Focus(a.active)
	} else {
		a.focusPlaceholder()
	}
}

// Arrange redraws the area after tabs were added, removed or retitled. It closes a pane that has no tabs.
func (a *EditorArea) Arrange() {
	left, right := a.panes[0], a.panes[1]
	if len(left.tabs) == 0 && len(right.tabs) > 0 {
		left.takeTabsOf(right)
	}
	if len(right.tabs) == 0 {
		a.active = left
	}
	if split := len(right.tabs) > 0; split != a.split.PanelShown() {
		a.split.Extent = a.split.Size().Width / 2
		a.split.ShowPanel(split)
	}
	ui.SetVisible(a.split, len(left.tabs) > 0)
	ui.SetVisible(a.placeholder, len(left.tabs) == 0 && !a.Restoring)
	for _, pane := range a.panes {
		pane.strip.update()
	}
}
