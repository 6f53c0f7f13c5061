package manager_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/manager"
)

func layers(texts ...string) (all settings.Layers) {
	for i, text := range texts {
		all = append(all, settings.Layer{File: fmt.Sprint("file", i), Text: []byte(text)})
	}
	return all
}

func load(t *testing.T, texts ...string) *manager.Config {
	t.Helper()
	config, err := manager.Load(layers(texts...))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func profile(t *testing.T, config *manager.Config, id string) manager.Profile {
	t.Helper()
	p, err := config.Profile(id)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAKeyComesFromItsProfileThenTheSectionThenTheDefault(t *testing.T) {
	config := load(t, `
[agent.roslyn_mcp]
timeout_ms = 700
max_recursion_depth = 2
[[agent.roslyn_mcp.profiles]]
id = "Tiny"
max_nodes_per_query = 5
debounce_ms = 9
[agent.roslyn_mcp.modes]
combat = "Later"
min_dwell_ms = 40
`, `
[agent.roslyn_mcp]
allow_stale = false
profiles = [{ id = "Tiny", max_nodes_per_query = 12 }, { id = "Later" }, { id = "Cruise", declutter = "off" }]
`)
	want := manager.Profile{ID: "Tiny", Preset: "flow", MaxNodes: 12, Depth: 2, Timeout: 700 * time.Millisecond,
		Declutter: "normal"}
	if got := profile(t, config, "Tiny"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	if flight := profile(t, config, "Flight"); flight.Depth != 1 || flight.Timeout != want.Timeout {
		t.Errorf("a built-in profile keeps its own keys, and takes the others from the section: %+v", flight)
	}
	if cruise := profile(t, config, "Cruise"); cruise.Debounce != 0 || cruise.Declutter != "off" ||
		len(config.Profiles) != 7 {
		t.Errorf("the same id replaces a built-in profile as a whole: %+v", cruise)
	}
	if config.Modes[manager.Combat] != "Later" || config.Timing.MinDwell != 40*time.Millisecond {
		t.Errorf("modes: %v, %v", config.Modes, config.Timing)
	}
	if argued, err := want.With(manager.Keys{MaxNodes: new(3)}); err != nil || argued.MaxNodes != 3 || argued.Depth != 2 {
		t.Errorf("an argument beats the profile: %+v, %v", argued, err)
	}
}

func TestEveryThresholdIsRead(t *testing.T) {
	got := load(t, "[agent.roslyn_mcp.modes]\ncombat_enter_ms=1\ncombat_leave_ms=2\nechelon_edits=3\nechelon_window_ms=4\nechelon_idle_ms=5\nmin_dwell_ms=6").Timing
	const ms = time.Millisecond
	if want := (manager.Timing{CombatEnter: ms, CombatLeave: 2 * ms, EchelonEdits: 3, EchelonWindow: 4 * ms,
		EchelonIdle: 5 * ms, MinDwell: 6 * ms}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestAnInvalidSettingIsNamedWithItsLine(t *testing.T) {
	const good = "[[agent.roslyn_mcp.profiles]]\nid = 'Good'\nmax_nodes_per_query = 9\n"
	const second = good + "[[agent.roslyn_mcp.profiles]]\nid = 'Bad'\n"
	for text, want := range map[string]string{
		second + "max_nodes_per_query = 0":                        `file0:6: profile "Bad": max_nodes_per_query must be from 1`,
		second + "\r\n\r\npreset = 'deep'\r\n":                    `file0:8: profile "Bad": preset cannot be "deep"; choose from flow,`,
		second + "included_kinds = ['call',\n 'loop']":            `file0:6: profile "Bad": included_kinds cannot hold "loop"`,
		second + "timeout_ms = 'soon'":                            `file0:6: `,
		good + "[[agent.roslyn_mcp.profiles]]\ndeclutter = 'off'": `file0:4: a profile: id is missing`,
		good + good: `file0:5: profile "Good": id is used twice`,
		good + "[agent.roslyn_mcp.modes]\n\ncombat = 'Gone'":         `file0:6: modes: combat names nothing: profile "Gone" is not declared`,
		"[agent]\nroslyn_mcp.surfaces = { mfd = 'Gone' }":            `file0:2: surfaces: mfd names nothing`,
		"[agent.roslyn_mcp]\nprofiles = [\n{id='A',debounce_ms=-1}]": `file0:3: profile "A": debounce_ms`,
		"[agent.roslyn_mcp]\ndeclutter = 'loud'":                     `file0:2: [agent.roslyn_mcp]: declutter`,
		"[agent.roslyn_mcp.modes]\nechelon_edits = 0":                `file0:2: modes: echelon_edits`,
	} {
		if config, err := manager.Load(layers(text)); config != nil || err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q\ngives %v\nwant  %s", text, err, want)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("[[agent.roslyn_mcp.profiles]]\nid = 'A'\nedge_kinds = ['call']\n[agent.roslyn_mcp.modes]\ncombat = 'A'")
	f.Add("agent.roslyn_mcp = { profiles = [{ id = 'A', x = [[1], { y = 2 }] }], surfaces.mfd = 'A' }")
	f.Fuzz(func(t *testing.T, text string) {
		config, err := manager.Load(layers(text))
		if problem, named := errors.AsType[*store.Problem](err); err != nil && (!named || problem.File != "file0") {
			t.Fatalf("the error does not name its file: %v", err)
		}
		if err == nil && manager.Start(config).Profile(manager.MFD).MaxNodes < 1 {
			t.Fatal("an invalid profile got through")
		}
	})
}
