package preferences

import (
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store/settings"
)

// EditorLook says what the editors show besides the text.
type EditorLook struct {
	WordWrap   bool `toml:"word_wrap"`
	InlayHints bool `toml:"inlay_hints"`
}

// followEditorLook publishes the look in the settings. A command changes it until the settings of the look change.
func (p *Preferences) followEditorLook() {
	var applied *EditorLook
	p.host.Settings.Apply("editor-look", func(layers settings.Layers) error {
		file := struct {
			Editor EditorLook `toml:"editor"`
		}{EditorLook{InlayHints: true}}
		for _, layer := range layers {
			if err := layer.Decode(&file); err != nil {
				return err
			}
		}
		if applied == nil || *applied != file.Editor {
			applied = &file.Editor
			p.editor.Set(file.Editor)
		}
		return nil
	})
	host.DeclareImmediate(p.host.Commands, "view.wordWrap", "View: Toggle Word Wrap", func() {
		p.editor.Update(func(old EditorLook) EditorLook { return EditorLook{!old.WordWrap, old.InlayHints} })
	}, "Alt+Z")
	host.DeclareImmediate(p.host.Commands, "view.inlayHints", "View: Toggle Inlay Hints", func() {
		p.editor.Update(func(old EditorLook) EditorLook { return EditorLook{old.WordWrap, !old.InlayHints} })
	})
}
