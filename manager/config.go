package manager

import (
	"slices"
	"strings"
	"time"
)

// Timing holds the thresholds of the modes.
type Timing struct {
	CombatEnter, CombatLeave   time.Duration
	EchelonEdits               int
	EchelonWindow, EchelonIdle time.Duration
	MinDwell                   time.Duration
}

// Config is one complete and valid reading of the settings, so every id in it names one of its profiles. A Config never
// changes.
type Config struct {
	Profiles []Profile
	Timing   Timing
	Modes    map[Mode]string
	MFD      string
	// uiModes names, for each UI mode, the profile that replaces those of Auto-Focus and Echelon.
	uiModes map[UIMode]string
}

// DefaultConfig returns the Config that applies when there are no settings.
func DefaultConfig() *Config {
	return &Config{
		Profiles: builtIn(defaultProfile()),
		Timing: Timing{
			CombatEnter: 600 * time.Millisecond, CombatLeave: 2 * time.Second,
			EchelonEdits: 3, EchelonWindow: 1500 * time.Millisecond, EchelonIdle: 3 * time.Second,
			MinDwell: 500 * time.Millisecond,
		},
		Modes:   map[Mode]string{AutoFocus: "Flight", Echelon: "Cruise", Combat: "DeepScan"},
		MFD:     "GlobalMap",
		uiModes: map[UIMode]string{},
	}
}

// IDs lists the ids of the profiles.
func (c *Config) IDs() []string {
	ids := make([]string, len(c.Profiles))
	for i, profile := range c.Profiles {
		ids[i] = profile.ID
	}
	return ids
}

// Profile returns the profile with an id. If there is none, the error lists the ids that exist.
func (c *Config) Profile(id string) (Profile, error) {
	if i := slices.Index(c.IDs(), id); i >= 0 {
		return c.Profiles[i], nil
	}
	missing := faultAt("profile", "%q is not declared; choose from %s", id, strings.Join(c.IDs(), ", "))
	missing.code = "profile_not_found"
	return Profile{}, missing
}
