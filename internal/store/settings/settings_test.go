package settings_test

import (
	"fmt"
	"testing"

	"flightdeck/internal/store/settings"
)

func TestAMisspeltKeyIsPointedOut(t *testing.T) {
	const valid = "[keys]\nx = 1\n[[agent.roslyn_mcp.profiles]]\nid = 'A'\nEdge_Kinds = ['call']\n"
	const ignored = " is not a key of this table, and is ignored"
	for text, want := range map[string]string{
		valid + "[editor.of_another_tool]\nx = 1\n[[agent.theirs]]\n[theirs]\nx = 1": "<nil>",
		valid + "max_nodes = 3":                     "s.toml:6: max_nodes" + ignored + "; did you mean max_nodes_per_query?",
		"[agent]\n\nreadonly = true":                "s.toml:3: readonly" + ignored + "; did you mean read_only?",
		"editor.fontSize = 20":                      "s.toml:1: fontSize" + ignored + "; did you mean font_size?",
		"[agent.roslyn_mcp.surface]\nmfd = 'A'":     "s.toml:1: surface" + ignored + "; did you mean surfaces?",
		"[appearance]\ntheme = 'dark'\nquirk = 'x'": "s.toml:3: quirk" + ignored,
	} {
		if got := fmt.Sprint(settings.Layers{{File: "s.toml", Text: []byte(text)}}.Stray()); got != want {
			t.Errorf("%q\ngives %s\nwant  %s", text, got, want)
		}
	}
}

func TestAKeysLineIsItsOwn(t *testing.T) {
	layer := settings.Layer{Text: []byte("[keys]\n'view.theme' = 'F4'\n[appearance]\nTheme = 'x'\n[[a]]\n[[a]]\nb = 1\n")}
	for path, want := range map[string]int{"keys.view.theme": 2, "appearance.theme": 4, "appearance.absent": 3,
		"a.1.b": 7, "a.0.b": 5, "absent": 0} {
		if got := layer.LineOf(path); got != want {
			t.Errorf("%s is on line %d, want %d", path, got, want)
		}
	}
}

func FuzzStray(f *testing.F) {
	f.Add("agent.roslyn_mcp = { profiles = [{ id = 'A', x = [[1], { y = 2 }] }], surfaces.mfd = 'A' }")
	f.Fuzz(func(t *testing.T, text string) {
		if stray := (settings.Layers{{File: "s.toml", Text: []byte(text)}}).Stray(); stray != nil && stray.Line < 1 {
			t.Errorf("no line: %v", stray)
		}
	})
}
