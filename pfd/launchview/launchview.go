// Package launchview shows on the toolbar which launch profile F5 starts, and lets the person choose another.
package launchview

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/launchprofiles"
	"flightdeck/pfd"
	"flightdeck/profiles"
	"flightdeck/ui"
)

const (
	switcherWidth  = 210
	switcherHeight = 28
)

const command = "launch.switchProfile"

type view struct {
	*pfd.Window
	launch *launchprofiles.Profiles
}

// Add adds the switcher of launch profiles to the PFD's toolbar.
func Add(w *pfd.Window, launch *launchprofiles.Profiles) {
	v := &view{Window: w, launch: launch}
	w.AddToolbarItem(v.newSwitcher())
}

func (v *view) newSwitcher() fyne.CanvasObject {
	label := ui.NewLabel("", ui.Ink).Stretch()
	back := ui.NewFill(ui.Canvas)
	back.Outline, back.Radius = ui.Border, 4
	face := ui.Grow(back, ui.Row(0, ui.Grow(ui.Inset(ui.Gap-2, 0, label)),
		v.CommandIcon(command, ui.ChevronDown, ui.Muted)))
	box := ui.Sized(switcherWidth, switcherHeight, ui.NewTappable(face, func() { v.Commands.Run(command) }))
	ui.Watch(v.Surface, v.launch.Topic, func(catalog profiles.Catalog) {
		switch active, err := catalog.Find(""); {
		case err == nil:
			label.Set(spaced(active.ID), ui.Ink)
		case len(catalog.Profiles) > 0:
			label.Set("Choose a launch profile", ui.Amber)
		default:
			label.Set("No launch profile", ui.Muted)
		}
	})
	v.Prompt(command, func() {
		v.Raise()
		v.pickProfile(box)
	})
	return ui.Middle(box)
}

func spaced(id string) string { return strings.Replace(id, "/", " / ", 1) }

func (v *view) pickProfile(under fyne.CanvasObject) {
	catalog := v.launch.Get()
	var items []ui.Item
	for _, profile := range catalog.Profiles {
		item := ui.Item{Label: spaced(profile.ID), Detail: profile.Summary(), Hint: profile.Configuration}
		if profile.ID == catalog.Active {
			item.Hint = "active"
		}
		item.Run = func() { v.Invoke(command, launchprofiles.UseArguments{ProfileName: profile.ID}) }
		items = append(items, item)
	}
	items = append(items, ui.Item{Label: "Edit profiles…", Run: func() { v.Commands.Run("view.profiles") }})
	v.Pick(ui.Picker{
		Placeholder: "Search launch profiles", Items: items, Under: under,
		Selected: slices.IndexFunc(catalog.Profiles, func(p profiles.Profile) bool { return p.ID == catalog.Active }),
	})
}
