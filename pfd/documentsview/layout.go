package documentsview

import (
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/text"
)

// restore arranges the tabs as they were at the end of the last run.
func (a *Editors) restore(layout *documents.Layout) {
	if layout == nil {
		layout = &documents.Layout{}
	}
	for i, saved := range layout.Panes[:min(len(layout.Panes), len(a.panes))] {
		pane := a.panes[i]
		for j, place := range saved.Tabs {
			if document, open := a.docs.Lookup(place.File); open {
				tab := pane.add(document)
				tab.view.Restore(text.Position{Line: place.Line, Column: place.Column}, place.Top)
				if j <= saved.Active {
					pane.tabs.Show(tab)
				}
			}
		}
		if i == layout.Active {
			a.Editors.SetActive(pane.tabs)
		}
	}
	a.Editors.Restoring = false
	a.syncTabs()
	if a.docs.Shown.Get().Serial == 0 {
		a.report(false)
	}
	a.Editors.Focus()
}

// recordLayout tells the model how the text tabs are arranged, for the next run.
func (a *Editors) recordLayout() {
	if a.Editors.Restoring {
		return
	}
	layout := documents.Layout{Active: a.Editors.Active().Index}
	for _, pane := range a.panes {
		tabs := textTabs(pane.tabs.Tabs())
		saved := documents.PaneLayout{Active: -1, Tabs: make([]documents.TabLayout, len(tabs))}
		for i, tab := range tabs {
			at := tab.view.Caret()
			saved.Tabs[i] = documents.TabLayout{
				File: tab.view.File(), Line: at.Line, Column: at.Column, Top: tab.view.Top(),
			}
			if tab.view == pane.View() {
				saved.Active = i
			}
		}
		layout.Panes = append(layout.Panes, saved)
	}
	a.docs.Arrange(layout)
}
