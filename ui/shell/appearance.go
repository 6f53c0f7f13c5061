package shell

import (
	"context"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/ui"
)

// followTheme applies the theme: the one in the settings, else the one last toggled to.
func followTheme(app fyne.App, w *Window) {
	toggled := store.Record[bool]{Path: filepath.Join(store.ConfigDir(), "light-theme.json"), Version: 1}
	light, err := toggled.Load()
	w.Host.Alerts.Report("theme", err)
	set := func(to bool) {
		light = to
		if app.Settings().Theme() != ui.Theme(light) {
			app.Settings().SetTheme(ui.Theme(light))
		}
	}
	var named string
	ui.Watch(w.Surface, w.Host.Settings.Topic, func(layers settings.Layers) {
		name, err := themeName(layers)
		w.Host.Alerts.Report("settings:appearance", err)
		if err == nil && name != named && name != "" {
			light = name == "light"
		}
		named = name
		set(light)
	})
	w.Add(ui.Command{ID: "view.theme", Title: "View: Toggle Dark and Light Theme", Run: func() {
		set(!light)
		chosen := light
		w.Host.Go(func(context.Context) error { return toggled.Save(chosen) })
	}})
}

func themeName(layers settings.Layers) (string, error) {
	var file struct {
		Appearance struct {
			Theme string `toml:"theme"`
		} `toml:"appearance"`
	}
	for _, layer := range layers {
		if err := layer.Decode(&file); err != nil {
			return "", err
		}
		if name := strings.ToLower(file.Appearance.Theme); name != "" && name != "dark" && name != "light" {
			return "", &store.Problem{File: layer.File, Line: layer.LineOf("appearance.theme"), Message: `theme must be "dark" or "light"`}
		}
	}
	return strings.ToLower(file.Appearance.Theme), nil
}

func followKeys(w *Window) {
	ui.Watch(w.Surface, w.Host.Settings.Topic, func(layers settings.Layers) {
		w.Host.Alerts.Report("settings:keys", w.Commands.rebind(layers))
	})
}
