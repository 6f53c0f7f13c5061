// Package preferences holds how the person likes the windows: the theme, the editors' look and snippets, and where the
// windows are.
package preferences

import (
	"context"
	"path/filepath"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/text/snippet"
)

// Preferences publishes how the windows look. Each choice follows the settings and the person's last command, and is
// stored for the next run.
type Preferences struct {
	// Light is true while the light theme is on.
	Light *host.Topic[bool]
	// FontSize is the size of the editors' text.
	FontSize *host.Topic[float32]
	Editor   *host.Topic[EditorLook]
	Snippets *host.Topic[[]snippet.Snippet]

	host     *host.Host
	light    host.Publisher[bool]
	fontSize host.Publisher[float32]
	editor   host.Publisher[EditorLook]
	snippets host.Publisher[[]snippet.Snippet]
}

// New reads the person's preferences. A cockpit without windows has no use for them, and reads nothing.
func New(h *host.Host) *Preferences {
	p := &Preferences{host: h}
	p.Light, p.FontSize = &p.light.Topic, &p.fontSize.Topic
	p.Editor, p.Snippets = &p.editor.Topic, &p.snippets.Topic
	p.fontSize.Set(DefaultFontSize)
	if h.GUI {
		p.followTheme()
		p.followFontSize()
		p.followEditorLook()
		p.followSnippets()
	}
	return p
}

// storedChoice loads a value from the user's config folder, and returns its publisher. Each new value is stored in the
// background, and the last one at Close. A file that cannot be read or written is reported under alert.
func storedChoice[T comparable](h *host.Host, name, alert string) *host.Publisher[T] {
	record := store.Record[T]{Path: filepath.Join(store.ConfigDir(), name), Version: 1}
	stored, err := record.Load()
	h.Alerts.Report(alert, err)
	value := &host.Publisher[T]{}
	value.Set(stored)
	save := func(now T) {
		if now != stored {
			stored = now
			h.Alerts.Report(alert, record.Save(now))
		}
	}
	h.Go(func(ctx context.Context) error {
		value.Follow(ctx, save)
		save(value.Get())
		return nil
	})
	return value
}
