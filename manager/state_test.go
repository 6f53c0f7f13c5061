package manager_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"flightdeck/manager"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// clock drives a Manager as the cockpit does, with a tick at each deadline and at no other time.
type clock struct {
	manager.State
	now     time.Time
	stepped func(before manager.State, signal manager.Signal)
}

func newClock(config *manager.Config) *clock {
	return &clock{State: manager.Start(config), now: epoch, stepped: func(manager.State, manager.Signal) {}}
}

func (c *clock) send(signal manager.Signal) {
	before := c.State
	c.State = c.Step(signal, c.now)
	c.stepped(before, signal)
}

func (c *clock) until(moment time.Time) {
	for deadline, due := c.Deadline(); due && !deadline.After(moment); deadline, due = c.Deadline() {
		c.now = deadline
		c.send(manager.Tick{})
	}
	c.now = moment
}

func TestModesFollowTheirTable(t *testing.T) {
	type moment struct {
		ms     int
		signal manager.Signal
		want   manager.Mode
	}
	const auto, echelon, combat = manager.AutoFocus, manager.Echelon, manager.Combat
	edit, wait := manager.Edited{}, manager.Tick{}
	broken, clean := manager.Diagnosed{Error: "CS0103"}, manager.Diagnosed{}
	within, away := manager.Navigated{}, manager.Navigated{Elsewhere: true}
	pin := func(mode manager.Mode) manager.Signal { return manager.Pinned{Mode: mode} }
	for name, script := range map[string][]moment{
		"three edits in the window": {{0, edit, auto}, {700, edit, auto}, {1500, edit, echelon}, {4499, wait, echelon},
			{4500, wait, auto}},
		"three edits too slowly": {{0, edit, auto}, {700, edit, auto}, {1501, edit, auto}, {2200, edit, echelon}},
		"slow typing holds Echelon": {{0, edit, auto}, {1, edit, auto}, {2, edit, echelon}, {2900, edit, echelon},
			{5800, edit, echelon}},
		"navigation leaves Echelon": {{0, edit, auto}, {1, edit, auto}, {2, edit, echelon}, {600, within, echelon},
			{700, away, auto}},
		"but not before its dwell": {{0, edit, auto}, {1, edit, auto}, {2, edit, echelon}, {100, away, echelon},
			{501, wait, echelon}, {502, wait, auto}},
		"an error that lasts": {{0, broken, auto}, {599, wait, auto}, {600, wait, combat}, {900, clean, combat},
			{2899, wait, combat}, {2900, wait, auto}},
		"keystrokes hold it off": {{0, broken, auto}, {500, edit, auto}, {520, broken, auto}, {1099, wait, auto},
			{1100, wait, combat}},
		"a fix not yet diagnosed": {{0, broken, auto}, {500, edit, auto}, {2000, wait, auto}, {2001, clean, auto},
			{9000, wait, auto}},
		"an error that comes back": {{0, broken, auto}, {600, clean, combat}, {2500, broken, combat}, {9000, wait, combat}},
		"another member's error": {{0, broken, auto}, {500, away, auto}, {510, broken, auto}, {1109, wait, auto},
			{1110, wait, combat}},
		"Combat beats Echelon": {
			{0, broken, auto}, {600, edit, combat}, {700, edit, combat}, {800, edit, combat}, {810, clean, combat},
			{2810, wait, echelon}, {3800, wait, auto},
		},
		"a pin beats both": {{0, broken, auto}, {600, wait, combat}, {601, pin(echelon), echelon},
			{9000, wait, echelon}, {9001, pin(manager.Auto), combat}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClock(manager.DefaultConfig())
			for _, at := range script {
				c.until(epoch.Add(time.Duration(at.ms) * time.Millisecond))
				c.send(at.signal)
				if c.Mode != at.want || c.Reason == "" {
					t.Fatalf("at %d ms the mode is %s (%q), want %s", at.ms, c.Mode, c.Reason, at.want)
				}
			}
		})
	}
}

func TestTheUIModeStandsInOnlyByItsTable(t *testing.T) {
	for settings, want := range map[string][]string{
		"": {"Flight", "Cruise", "DeepScan"},
		"[agent.roslyn_mcp.ui_modes]\ndebug = 'Debug'": {"Debug", "Debug", "DeepScan"},
	} {
		c := newClock(load(t, settings))
		c.send(manager.Switched{To: manager.Debugging})
		for i, mode := range []manager.Mode{manager.AutoFocus, manager.Echelon, manager.Combat} {
			c.send(manager.Pinned{Mode: mode})
			if c.Profile(manager.PFD).ID != want[i] {
				t.Errorf("with %q, %s uses %s, want %s", settings, mode, c.Profile(manager.PFD).ID, want[i])
			}
		}
	}
}

// history is the test's own record of the signals, so that the test does not rely on the Manager's bookkeeping.
type history struct {
	edits     []time.Time
	lastError time.Time
	paused    time.Time // when typing last ended, through idleness or navigation
	broken    bool
	pin       manager.Mode
	entered   time.Time
}

func TestRandomSignalsKeepTheRules(t *testing.T) {
	tiny := "[[agent.roslyn_mcp.profiles]]\nid = 'Tiny'\n[agent.roslyn_mcp.modes]\nauto_focus = " +
		"'Tiny'\n[agent.roslyn_mcp.ui_modes]\ndebug = 'Debug'"
	configs := []*manager.Config{manager.DefaultConfig(), load(t, tiny)}
	seen := map[manager.Mode]int{}
	for seed := range uint64(200) {
		random, c, h := rand.New(rand.NewPCG(seed, 0)), newClock(configs[0]), history{pin: manager.Auto}
		c.stepped = func(before manager.State, signal manager.Signal) {
			h.note(signal, c.now)
			if fault := h.judge(before, c.State, signal, c.now); fault != "" {
				t.Fatalf("seed %d, at %v, after %#v: %s", seed, c.now.Sub(epoch), signal, fault)
			}
			if c.Mode != before.Mode && h.pin == manager.Auto {
				seen[c.Mode]++
			}
		}
		for range 300 {
			c.until(c.now.Add(time.Duration(random.ExpFloat64()*350) * time.Millisecond))
			c.send(randomSignal(random, configs))
		}
	}
	if min(seen[manager.AutoFocus], seen[manager.Echelon], seen[manager.Combat]) < 100 {
		t.Errorf("the signals hardly tried some mode: %v", seen)
	}
}

func randomSignal(random *rand.Rand, configs []*manager.Config) manager.Signal {
	pick := func(signals ...manager.Signal) manager.Signal { return signals[random.IntN(len(signals))] }
	if random.IntN(12) > 0 {
		return pick(manager.Edited{}, manager.Edited{}, manager.Edited{}, manager.Tick{},
			manager.Navigated{Elsewhere: random.IntN(2) == 0},
			manager.Diagnosed{}, manager.Diagnosed{}, manager.Diagnosed{Error: "CS0103"})
	}
	return pick(
		manager.Pinned{Mode: []manager.Mode{manager.AutoFocus, manager.Echelon, manager.Combat}[random.IntN(3)]},
		manager.Pinned{Mode: manager.Auto}, manager.Pinned{Mode: manager.Auto},
		manager.ProfilePinned{Surface: []manager.Surface{manager.PFD, manager.MFD}[random.IntN(2)],
			ID: []string{"Tiny", "Debug", "None"}[random.IntN(3)]},
		manager.Switched{To: []manager.UIMode{manager.Editing, manager.Debugging}[random.IntN(2)]},
		manager.Configured{Config: configs[random.IntN(len(configs))]})
}

func (h *history) note(signal manager.Signal, now time.Time) {
	if h.broken {
		h.lastError = now
	}
	switch s := signal.(type) {
	case manager.Edited:
		if len(h.edits) > 0 && now.Sub(h.edits[len(h.edits)-1]) >= manager.DefaultConfig().Timing.EchelonIdle {
			h.paused = now
		}
		h.edits = append(h.edits, now)
	case manager.Navigated:
		if s.Elsewhere {
			h.paused = now
		}
	case manager.Diagnosed:
		h.broken = s.Error != ""
	case manager.Pinned:
		h.pin = s.Mode
	}
}

func (h *history) judge(before, after manager.State, signal manager.Signal, now time.Time) string {
	timing, entered := after.Config.Timing, h.entered
	automatic := before.Pin == manager.Auto && h.pin == manager.Auto
	switched := after.Mode != before.Mode
	if switched {
		h.entered = now
	}
	var lastEdit time.Time
	if len(h.edits) > 0 {
		lastEdit = h.edits[len(h.edits)-1]
	}
	_, reconfigured := signal.(manager.Configured)
	pinned, _ := signal.(manager.ProfilePinned)
	switch {
	case !slices.Contains(after.Config.IDs(), after.Profile(manager.PFD).ID) ||
		!slices.Contains(after.Config.IDs(), after.Profile(manager.MFD).ID):
		return "a profile is in use that is not declared"
	case !reconfigured && pinned.Surface != manager.MFD &&
		!reflect.DeepEqual(before.Profile(manager.MFD), after.Profile(manager.MFD)):
		return "a tactical signal changed the MFD's profile"
	case h.pin != manager.Auto && after.Mode != h.pin:
		return "the pin does not hold"
	case !automatic || !switched:
		return ""
	case now.Sub(entered) < timing.MinDwell:
		return "an automatic mode was shorter than the dwell time"
	case before.Mode == manager.Combat && now.Sub(h.lastError) < timing.CombatLeave:
		return "Combat gave way while its error was recent"
	case after.Mode == manager.Combat && !h.broken && now.Sub(h.lastError) > timing.CombatLeave:
		return "Combat began without an error"
	case after.Mode == manager.Echelon && (len(h.edits) < timing.EchelonEdits || now.Sub(lastEdit) >= timing.EchelonIdle):
		return "Echelon began without typing"
	case before.Mode == manager.Echelon && after.Mode == manager.AutoFocus && now.Sub(lastEdit) < timing.EchelonIdle &&
		h.paused.Before(entered):
		return "Echelon gave way to Auto-Focus during typing"
	}
	return ""
}

func TestTypingChangesOnlyWhenTheMapRefreshes(t *testing.T) {
	const tiny = "[[agent.roslyn_mcp.profiles]]\nid = 'Tiny'\nmax_nodes_per_query = 12\ndeclutter = 'off'\n[agent.roslyn_mcp.modes]\n"
	for _, c := range []struct {
		settings, id string
		nodes        int
	}{{tiny + "auto_focus = 'Tiny'", "Cruise", 12}, {tiny + "auto_focus = 'Tiny'\nechelon = 'Debug'", "Debug", 80}} {
		typing := newClock(load(t, c.settings))
		for range typing.Config.Timing.EchelonEdits {
			typing.until(typing.now.Add(300 * time.Millisecond))
			typing.send(manager.Edited{})
		}
		own, _ := typing.Config.Profile(c.id)
		if p := typing.Profile(manager.PFD); p.ID != c.id || p.MaxNodes != c.nodes || p.Debounce != own.Debounce {
			t.Errorf("with %q, typing uses %+v", c.settings, p)
		}
	}
}
