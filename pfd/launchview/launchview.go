// Package launchview shows on the toolbar which launch profile F5 starts, and lets the user choose another.
package launchview

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/launchprofiles"
	"flightdeck/internal/dotnet"
	"flightdeck/pfd"
	"flightdeck/profiles"
	"flightdeck/ui"
)

const (
	switcherWidth  = 210
	switcherHeight = 28
)

type view struct {
	*pfd.Window
	launch *launchprofiles.Profiles
	builds *build.Builder
}

// Add adds the switcher of launch profiles to the PFD's toolbar, and the build commands.
func Add(w *pfd.Window, launch *launchprofiles.Profiles, builds *build.Builder) {
	v := &view{Window: w, launch: launch, builds: builds}
	w.AddToolbarItem(v.newSwitcher())
	v.addBuildCommands()
}

func (v *view) newSwitcher() fyne.CanvasObject {
	const command = "launch.switchProfile"
	label := ui.NewLabel("", ui.Ink).Stretch()
	back := ui.NewFill(ui.Canvas)
	back.Outline, back.Radius = ui.Border, 4
	face := ui.Grow(back, ui.Row(0, ui.Grow(ui.Inset(ui.Gap-2, 0, label)), v.CommandIcon(command, ui.ChevronDown, ui.Muted)))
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
	v.Add(ui.Command{ID: command, Title: "Debug: Switch Launch Profile", Keys: []string{"Ctrl+Alt+P"}, Run: func() {
		v.Raise()
		v.pickProfile(box)
	}})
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
		item.Run = v.Do(func(context.Context) error { return v.launch.Use(profile.ID) })
		items = append(items, item)
	}
	items = append(items, ui.Item{Label: "Edit profiles…", Run: func() { v.Commands.Run("view.profiles") }})
	v.Pick(ui.Picker{
		Placeholder: "Search launch profiles", Items: items, Under: under,
		Selected: slices.IndexFunc(catalog.Profiles, func(p profiles.Profile) bool { return p.ID == catalog.Active }),
	})
}

func (v *view) addBuildCommands() {
	do := func(verb dotnet.Verb) func() {
		return v.Do(func(ctx context.Context) error { return v.builds.Solution(ctx, verb) })
	}
	v.Add(
		ui.Command{ID: "build.build", Title: "Build: Build Solution", Keys: []string{"Ctrl+Shift+B"}, Run: do(dotnet.VerbBuild)},
		ui.Command{ID: "build.rebuild", Title: "Build: Rebuild Solution", Run: do(dotnet.VerbRebuild)},
		ui.Command{ID: "build.clean", Title: "Build: Clean Solution", Run: do(dotnet.VerbClean)},
		ui.Command{ID: "build.restore", Title: "Build: Restore Packages", Run: do(dotnet.VerbRestore)},
		ui.Command{ID: "build.cancel", Title: "Build: Cancel", Keys: []string{"Ctrl+Alt+C"}, Run: v.builds.Cancel},
	)
}
