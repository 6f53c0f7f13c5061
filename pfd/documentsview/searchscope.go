package documentsview

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

// newScope makes the boxes that say which files are searched.
func (s *searchPanel) newScope() fyne.CanvasObject {
	s.masks, s.folder = ui.NewEntry("Files, such as *.cs, !*Tests*"), ui.NewEntry("In folder")
	for entry, value := range map[*ui.Entry]*string{s.masks: &s.query.Masks, s.folder: &s.query.Folder} {
		entry.OnKey, entry.OnChanged = s.fieldKey, func(text string) {
			*value = text
			s.changed()
		}
	}
	minified := ui.NewButton(s.area.Surface, "Minified", nil)
	minified.Outlined, minified.Tone = false, ui.Muted
	minified.Tip = func() string { return "Also search minified scripts, style sheets and source maps" }
	minified.OnTapped = func() {
		s.query.Minified = !s.query.Minified
		minified.Outlined, minified.Tone = s.query.Minified, ui.Muted
		if s.query.Minified {
			minified.Tone = ui.Cyan
		}
		minified.Refresh()
		s.area.Focus(s.pattern)
		s.changed()
	}
	return ui.Row(4, ui.Grow(s.masks), ui.Grow(s.folder), minified)
}

// showScope hides those boxes while the panel lists something that they do not narrow.
func (s *searchPanel) showScope(shown bool) {
	s.more = nil
	if shown {
		s.more = []*ui.Entry{s.masks, s.folder}
	}
	if s.scope.Visible() != shown {
		ui.SetVisible(s.scope, shown)
		s.area.Bottom.Pages.Refresh()
	}
}

// findIn opens the panel for a search of one folder.
func (s *searchPanel) findIn(folder string) {
	s.reveal()
	s.showScope(true)
	if folder == s.area.Host.Root {
		s.folder.Fill("")
	} else {
		s.folder.Fill(s.area.Host.Rel(folder))
	}
	s.enter(s.pattern)
}
