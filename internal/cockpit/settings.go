package cockpit

import (
	"reflect"

	"flightdeck/internal/store/settings"
)

// Settings follows the user's and the workspace's settings.toml. A file that
// stops parsing is named on the alert line, and its last good content stays.
type Settings struct {
	Topic[settings.Layers]
	c *Cockpit
}

func newSettings(c *Cockpit) *Settings {
	s := &Settings{c: c}
	s.reload()
	return s
}

func (s *Settings) start() {
	s.c.watcher.File(settings.UserFile(), s.reload)
	s.c.watcher.File(settings.WorkspaceFile(s.c.Root), s.reload)
}

func (s *Settings) reload() {
	layers, err := settings.Load(s.c.Root, s.Get())
	s.c.Alerts.Report("settings", err)
	if !reflect.DeepEqual(layers, s.Get()) {
		s.pointOutStray(layers)
		s.Set(layers)
	}
}

func (s *Settings) pointOutStray(layers settings.Layers) {
	const key = "settings:stray-key"
	if stray := layers.Stray(); stray != nil {
		s.c.Alerts.Raise(alertFor(key, LevelCaution, stray))
	} else {
		s.c.Alerts.Clear(key)
	}
}

// Trusted gives the layers that may name programs and paths: the workspace's
// counts only once the workspace is trusted.
func (s *Settings) Trusted() settings.Layers {
	if s.c.Trust.Get() {
		return s.Get()
	}
	return s.Get().User()
}

// Apply calls apply with the settings now and after each change. Its error, or
// the lack of one, is what the alert line shows for this part of the settings.
func (s *Settings) Apply(part string, apply func(settings.Layers) error) (cancel func()) {
	run := func(layers settings.Layers) { s.c.Alerts.Report("settings:"+part, apply(layers)) }
	run(s.Get())
	return s.Subscribe(run)
}
