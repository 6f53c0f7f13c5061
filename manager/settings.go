package manager

import (
	"errors"
	"fmt"
	"slices"

	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

const section = "agent.roslyn_mcp"

// file is the part of one settings file that the Manager reads.
type file struct {
	Agent struct {
		Roslyn struct {
			Keys
			Profiles []struct {
				ID string `toml:"id"`
				Keys
			} `toml:"profiles"`
			Modes    modesTable `toml:"modes"`
			Surfaces struct {
				MFD *string `toml:"mfd"`
			} `toml:"surfaces"`
			UIModes struct {
				Edit  *string `toml:"edit"`
				Debug *string `toml:"debug"`
			} `toml:"ui_modes"`
		} `toml:"roslyn_mcp"`
	} `toml:"agent"`

	layer settings.Layer
}

type modesTable struct {
	AutoFocus       *string `toml:"auto_focus"`
	Combat          *string `toml:"combat"`
	Echelon         *string `toml:"echelon"`
	CombatEnterMS   *int    `toml:"combat_enter_ms"`
	CombatLeaveMS   *int    `toml:"combat_leave_ms"`
	EchelonEdits    *int    `toml:"echelon_edits"`
	EchelonWindowMS *int    `toml:"echelon_window_ms"`
	EchelonIdleMS   *int    `toml:"echelon_idle_ms"`
	MinDwellMS      *int    `toml:"min_dwell_ms"`
}

// Load reads the Manager's settings. It returns either a complete Config or a *store.Problem that names the line of the
// first value that is not allowed.
func Load(layers settings.Layers) (*Config, error) {
	files := make([]file, len(layers))
	base := defaultProfile()
	for i, layer := range layers {
		files[i].layer = layer
		err := layer.Decode(&files[i])
		if err != nil {
			return nil, err
		}
		base, err = base.With(files[i].Agent.Roslyn.Keys)
		if err != nil {
			return nil, files[i].problem(section, "["+section+"]", err)
		}
	}
	config := DefaultConfig()
	config.Profiles = builtIn(base)
	for _, f := range files {
		if err := f.declare(config, base); err != nil {
			return nil, err
		}
	}
	// One file may choose a profile that the other declares.
	for _, f := range files {
		if err := firstOf(f.choose(config), f.readTiming(&config.Timing)); err != nil {
			return nil, err
		}
	}
	return config, nil
}

func (f file) declare(config *Config, base Profile) error {
	var declared []string
	for i, table := range f.Agent.Roslyn.Profiles {
		path, name := fmt.Sprintf("%s.profiles.%d", section, i), fmt.Sprintf("profile %q", table.ID)
		profile, err := base.With(table.Keys)
		switch {
		case table.ID == "":
			return f.problem(path, "a profile", faultAt("id", "is missing"))
		case slices.Contains(declared, table.ID):
			return f.problem(path, name, faultAt("id", "is used twice in this file"))
		case err != nil:
			return f.problem(path, name, err)
		}
		profile.ID, declared = table.ID, append(declared, table.ID)
		if same := slices.Index(config.IDs(), table.ID); same >= 0 {
			config.Profiles[same] = profile
		} else {
			config.Profiles = append(config.Profiles, profile)
		}
	}
	return nil
}

func (f file) choose(config *Config) error {
	tables := f.Agent.Roslyn
	for _, choice := range []struct {
		table, key string
		id         *string
		set        func(string)
	}{
		{"modes", "auto_focus", tables.Modes.AutoFocus, func(id string) { config.Modes[AutoFocus] = id }},
		{"modes", "echelon", tables.Modes.Echelon, func(id string) { config.Modes[Echelon] = id }},
		{"modes", "combat", tables.Modes.Combat, func(id string) { config.Modes[Combat] = id }},
		{"surfaces", "mfd", tables.Surfaces.MFD, func(id string) { config.MFD = id }},
		{"ui_modes", "edit", tables.UIModes.Edit, func(id string) { config.uiModes[Editing] = id }},
		{"ui_modes", "debug", tables.UIModes.Debug, func(id string) { config.uiModes[Debugging] = id }},
	} {
		if choice.id == nil {
			continue
		}
		if _, err := config.Profile(*choice.id); err != nil {
			return f.problem(section+"."+choice.table, choice.table, faultAt(choice.key, "names nothing: %v", err))
		}
		choice.set(*choice.id)
	}
	return nil
}

func (f file) readTiming(timing *Timing) error {
	table := f.Agent.Roslyn.Modes
	if err := firstOf(
		between("combat_enter_ms", table.CombatEnterMS, 0, longestDelay),
		between("combat_leave_ms", table.CombatLeaveMS, 0, longestDelay),
		between("echelon_edits", table.EchelonEdits, 1, largestLimit),
		between("echelon_window_ms", table.EchelonWindowMS, 0, longestDelay),
		between("echelon_idle_ms", table.EchelonIdleMS, 0, longestDelay),
		between("min_dwell_ms", table.MinDwellMS, 0, longestDelay),
	); err != nil {
		return f.problem(section+".modes", "modes", err)
	}
	overlayMS(&timing.CombatEnter, table.CombatEnterMS)
	overlayMS(&timing.CombatLeave, table.CombatLeaveMS)
	overlay(&timing.EchelonEdits, table.EchelonEdits)
	overlayMS(&timing.EchelonWindow, table.EchelonWindowMS)
	overlayMS(&timing.EchelonIdle, table.EchelonIdleMS)
	overlayMS(&timing.MinDwell, table.MinDwellMS)
	return nil
}

// problem turns an error in the table at path into a Problem with a line. The message calls the table by name.
func (f file) problem(path, name string, err error) error {
	if wrong, ok := errors.AsType[*fault](err); ok {
		path += "." + wrong.key
	}
	return &store.Problem{File: f.layer.File, Line: f.layer.LineOf(path), Message: name + ": " + err.Error()}
}
