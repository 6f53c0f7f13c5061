package shell

import (
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

// Tab is one tab of the editor area. It can show anything: text, a picture, a comparison.
type Tab interface {
	// Key identifies what the tab shows, and must be comparable. A pane has at most one tab with each key.
	Key() any
	Title() string
	// Content returns what a pane shows while the tab is at its front.
	Content(pane *Pane) fyne.CanvasObject
	// Focus gives the keyboard to the tab, which is at the front of the pane.
	Focus(pane *Pane)
	// Beside returns a tab that shows the same thing in the other pane.
	Beside(other *Pane) Tab
}

// EditableTab is a Tab that can hold unsaved changes.
type EditableTab interface {
	Tab
	Dirty() bool
	// RequestClose is called when the person closes the last tab with this key. The
	// tab may ask about its changes first, and is removed from its pane by its owner.
	RequestClose()
	// Removed is called once the tab has left its pane.
	Removed()
}

// Pane is one side of the editor area: a strip of tabs, above the content of the tab at the front.
// After adding, showing or removing tabs, call the area's Arrange.
type Pane struct {
	// Index is 0 for the left pane, and 1 for the right.
	Index int

	area          *EditorArea
	tabs          []Tab
	recent        []Tab // the same tabs, with the one that was shown last first
	current       Tab
	strip         *tabStrip
	body, content *fyne.Container
}

func newPane(area *EditorArea, index int) *Pane {
	p := &Pane{Index: index, area: area, body: ui.Grow()}
	p.strip = newTabStrip(p)
	p.content = ui.Column(0, p.strip.content, ui.NewFill(ui.Border), p.body)
	return p
}

// Tabs lists the tabs from left to right.
func (p *Pane) Tabs() []Tab { return slices.Clone(p.tabs) }

// Recent lists the tabs, starting with the one that was shown last.
func (p *Pane) Recent() []Tab { return slices.Clone(p.recent) }

// Current returns the tab at the front, or nil if the pane has no tabs.
func (p *Pane) Current() Tab { return p.current }

// Find returns the tab with a key, or nil.
func (p *Pane) Find(key any) Tab {
	if i := slices.IndexFunc(p.tabs, func(tab Tab) bool { return tab.Key() == key }); i >= 0 {
		return p.tabs[i]
	}
	return nil
}

// Add adds a tab and returns it, or else returns the tab that has its key already. A pane's first tab is shown at once.
func (p *Pane) Add(tab Tab) Tab {
	if existing := p.Find(tab.Key()); existing != nil {
		return existing
	}
	p.tabs, p.recent = append(p.tabs, tab), append(p.recent, tab)
	if p.current == nil {
		p.Show(tab)
	}
	return tab
}

// Show brings one of the pane's tabs to the front, and leaves the keyboard where it is.
func (p *Pane) Show(tab Tab) {
	if tab == p.current {
		return
	}
	p.current = tab
	var content []fyne.CanvasObject
	if tab != nil {
		p.recent = slices.Insert(without(p.recent, tab), 0, tab)
		content = append(content, tab.Content(p))
	}
	if !slices.Equal(content, p.body.Objects) {
		p.body.Objects = content
		p.body.Refresh()
	}
	for _, shown := range p.area.onShow {
		shown(p)
	}
}

// Choose shows a tab that the person has picked, and gives it the keyboard.
func (p *Pane) Choose(tab Tab) {
	p.Show(tab)
	p.area.activate(p, true)
	p.area.Focus()
}

// Remove takes a tab away, and shows the one that was used before it.
func (p *Pane) Remove(tab Tab) {
	p.tabs, p.recent = without(p.tabs, tab), without(p.recent, tab)
	if editable, ok := tab.(EditableTab); ok {
		editable.Removed()
	}
	if len(p.recent) == 0 {
		p.Show(nil)
	} else {
		p.Show(p.recent[0])
	}
}

// close closes a tab because the person asked for that.
func (p *Pane) close(tab Tab) {
	area := p.area
	if editable, ok := tab.(EditableTab); ok && area.panes[1-p.Index].Find(tab.Key()) == nil {
		editable.RequestClose()
		return
	}
	p.Remove(tab)
	area.Activate(area.active)
	area.Focus()
}

func (p *Pane) takeTabsOf(other *Pane) {
	tab := other.current
	other.Show(nil)
	p.tabs, p.recent, other.tabs, other.recent = other.tabs, other.recent, nil, nil
	p.Show(tab)
}

func without(tabs []Tab, tab Tab) []Tab {
	return slices.DeleteFunc(tabs, func(other Tab) bool { return other == tab })
}
