package host

import (
	"context"
	"reflect"
	"sync"

	"flightdeck/internal/store/settings"
)

// Settings follows the user's and the workspace's settings.toml. A file that
// stops parsing is named on the alert line, and its last good content stays.
type Settings struct {
	*Topic[settings.Layers]
	// Faulty holds the files that are there but do not parse.
	Faulty *Topic[settings.Layers]

	host    *Host
	layers  Publisher[settings.Layers]
	faulty  Publisher[settings.Layers]
	loading sync.Mutex
}

func newSettings(h *Host) *Settings {
	s := &Settings{host: h}
	s.Topic, s.Faulty = &s.layers.Topic, &s.faulty.Topic
	h.Watcher.File(settings.UserFile(), s.reload)
	h.Watcher.File(settings.WorkspaceFile(h.Root), s.reload)
	s.reload()
	return s
}

func (s *Settings) reload() {
	s.loading.Lock()
	defer s.loading.Unlock()
	layers, err := settings.Load(s.host.Root, s.Get())
	s.host.Alerts.Report("settings", err)
	if !reflect.DeepEqual(layers, s.Get()) {
		s.pointOutStray(layers)
		s.layers.Set(layers)
	}
	var faulty settings.Layers
	if err != nil {
		faulty = settings.Faulty(s.host.Root)
	}
	s.faulty.Set(faulty)
}

func (s *Settings) pointOutStray(layers settings.Layers) {
	const key = "settings:stray-key"
	if stray := layers.Stray(); stray != nil {
		s.host.Alerts.Raise(AlertFor(key, LevelCaution, stray))
	} else {
		s.host.Alerts.Clear(key)
	}
}

// Trusted gives the layers that may name programs and paths: the workspace's
// counts only once the workspace is trusted.
func (s *Settings) Trusted() settings.Layers {
	if s.host.Trust.Get() {
		return s.Get()
	}
	return s.Get().User()
}

// Apply calls apply with the settings now, and in the background after each change. The alert
// line shows apply's error for this part of the settings, until a later call succeeds.
func (s *Settings) Apply(part string, apply func(settings.Layers) error) {
	var mu sync.Mutex
	var outdated <-chan struct{} // closed once the settings differ from those that were applied
	run := func() {
		var layers settings.Layers
		layers, outdated = s.Next()
		s.host.Alerts.Report("settings:"+part, apply(layers))
	}
	update := func() {
		mu.Lock()
		defer mu.Unlock()
		select {
		case <-outdated:
			run()
		default:
		}
	}
	run()
	s.host.OnCatchUp(func(context.Context) { update() })
	Follow(s.host, s.Topic, func(settings.Layers) { update() })
}
