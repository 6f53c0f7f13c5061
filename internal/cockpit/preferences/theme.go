package preferences

import (
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

// followTheme starts with the theme that the settings name, or else with the one that was last toggled to.
func (p *Preferences) followTheme() {
	toggled := storedChoice[bool](p.host, "light-theme.json", "theme")
	p.light.Set(toggled.Get())
	var named string
	p.host.Settings.Apply("appearance", func(layers settings.Layers) error {
		name, err := themeName(layers)
		if name != named && name != "" {
			p.light.Set(name == "light")
		}
		named = name
		return err
	})
	host.DeclareImmediate(p.host.Commands, "view.theme", "View: Toggle Dark and Light Theme", func() {
		p.light.Update(func(light bool) bool { return !light })
		toggled.Set(p.light.Get())
	})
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
			return "", &store.Problem{
				File: layer.File, Line: layer.LineOf("appearance.theme"), Message: `theme must be "dark" or "light"`,
			}
		}
	}
	return strings.ToLower(file.Appearance.Theme), nil
}
