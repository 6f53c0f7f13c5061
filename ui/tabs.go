package ui

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// Tab is one page of Tabs.
type Tab struct {
	Title   string
	Content fyne.CanvasObject
	// Tools, if set, is shown at the right of the strip while the page is.
	Tools fyne.CanvasObject
	// Focus, if set, is called when the person asks for the page.
	Focus func()
	// OnSelect, if set, is called whenever the page is selected, whether or not it gets the keyboard.
	OnSelect func()
}

// Tabs shows one of several pages. The caller places its three parts, or has Framed do it.
type Tabs struct {
	Strip, Tools, Pages *fyne.Container
	OnSelected          func(title string)

	tabs     []*tabHead
	selected string
	// stripChanged is called when the strip has a new width or another selected tab.
	stripChanged func()
}

type tabHead struct {
	Tab
	label, badge *Label
	underline    *Fill
}

// NewTabs makes Tabs with the first page showing.
func NewTabs(tabs ...Tab) *Tabs {
	t := &Tabs{Strip: Row(0), Tools: container.NewStack(), Pages: container.NewStack(), stripChanged: func() {}}
	for _, tab := range tabs {
		t.Append(tab)
	}
	return t
}

// Append adds a page.
func (t *Tabs) Append(tab Tab) {
	head := &tabHead{tab, NewLabel(tab.Title, Muted), NewLabel("", Muted).Small(), NewFill(Cyan)}
	head.badge.Hide()
	face := container.NewStack(Row(6, head.label, head.badge), Column(0, Grow(), Sized(0, 2, head.underline)))
	t.Strip.Add(NewTappable(Inset(Gap, 0, face), func() { t.Focus(tab.Title) }))
	t.Pages.Add(tab.Content)
	if tab.Tools != nil {
		t.Tools.Add(tab.Tools)
	}
	t.tabs = append(t.tabs, head)
	t.show(cmp.Or(t.selected, tab.Title))
}

// Selected is the title of the page that is showing.
func (t *Tabs) Selected() string { return t.selected }

// Select shows the page with this title, and leaves the keyboard where it is.
func (t *Tabs) Select(title string) {
	if title != t.selected && t.find(title) != nil {
		t.show(title)
	}
	if t.OnSelected != nil {
		t.OnSelected(t.selected)
	}
	if head := t.find(title); head != nil && head.OnSelect != nil {
		head.OnSelect()
	}
}

// Focus shows a page and gives it the keyboard.
func (t *Tabs) Focus(title string) {
	t.Select(title)
	if head := t.find(title); head != nil && head.Focus != nil {
		head.Focus()
	}
}

// SetBadge shows a short text, such as a count, after a page's title.
func (t *Tabs) SetBadge(title, text string, tone Tone) {
	if head := t.find(title); head != nil && (head.badge.Text != text || head.badge.Tone != tone) {
		head.badge.Set(text, tone)
		SetVisible(head.badge, text != "")
		t.Strip.Refresh()
		t.stripChanged()
	}
}

func (t *Tabs) find(title string) *tabHead {
	for _, head := range t.tabs {
		if head.Title == title {
			return head
		}
	}
	return nil
}

func (t *Tabs) show(title string) {
	t.selected = title
	for _, head := range t.tabs {
		on, tone := head.Title == title, Muted
		if on {
			tone = Ink
		}
		head.label.Set(head.Title, tone)
		for _, part := range []fyne.CanvasObject{head.underline, head.Content, head.Tools} {
			if part != nil {
				SetVisible(part, on)
			}
		}
	}
	t.Tools.Refresh()
	t.stripChanged()
}
