package manager

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Mode is how the flow map behaves.
type Mode string

// The modes. Auto is not a real mode, but stands for the absence of a pin.
const (
	AutoFocus Mode = "auto_focus"
	Echelon   Mode = "echelon"
	Combat    Mode = "combat"
	Auto      Mode = "auto"
)

// ParseMode reads the name of a mode, or "auto".
func ParseMode(name string) (Mode, error) {
	return Mode(name), oneOf("mode", &name, string(AutoFocus), string(Echelon), string(Combat), string(Auto))
}

// Surface is a map that has a profile of its own.
type Surface string

// The surfaces.
const (
	PFD Surface = "pfd"
	MFD Surface = "mfd"
)

// ParseSurface reads the name of a surface. The empty name means the PFD.
func ParseSurface(name string) (Surface, error) {
	name = cmp.Or(name, string(PFD))
	return Surface(name), oneOf("surface", &name, string(PFD), string(MFD))
}

// UIMode says whether the person is editing or debugging. It is independent of Mode.
type UIMode string

// The UI modes.
const (
	Editing   UIMode = "edit"
	Debugging UIMode = "debug"
)

// State is everything that the Manager knows. A State never changes, and Step returns a new one.
type State struct {
	Config *Config
	Mode   Mode
	Reason string    // why Mode was entered
	since  time.Time // when Mode was entered
	uiMode UIMode
	Pin    Mode // Auto if there is none
	// PFDPin and mfdPin are the ids of the pinned profiles, or empty.
	PFDPin, mfdPin string

	pinnedBy string
	why      map[Mode]string // the reason to give on entering each mode

	edits    []time.Time // the times of the edits within the Echelon window
	lastEdit time.Time
	typing   bool // Echelon's condition holds

	hasError     bool // the cursor's member had an error when last diagnosed
	errorChanged time.Time
	diagnosed    bool // there has been no edit or navigation since the last diagnosis
	moved        bool // the cursor has left the member that was last diagnosed
	combatHolds  bool // Combat's condition holds
}

// Start is the state before any signal.
func Start(config *Config) State {
	const reason = "the default"
	return State{Config: config, Mode: AutoFocus, Reason: reason, uiMode: Editing, Pin: Auto,
		why: map[Mode]string{AutoFocus: reason}}
}

// Step returns the state after a signal. The time now must never go backwards.
func (s State) Step(signal Signal, now time.Time) State {
	s.why = maps.Clone(s.why)
	wasPinned := s.Pin != Auto
	s.expire(now)
	signal.apply(&s, now)
	s.expire(now)
	for _, pin := range []*string{&s.PFDPin, &s.mfdPin} {
		if !slices.Contains(s.Config.IDs(), *pin) {
			*pin = ""
		}
	}
	switch wanted := s.wanted(); {
	case s.Pin != Auto:
		s.enter(s.Pin, "pinned by "+s.pinnedBy, now)
	case wasPinned:
		s.why[AutoFocus] = "the pin was lifted"
		s.Mode, s.Reason, s.since = wanted, s.why[wanted], now
	case wanted != s.Mode && !now.Before(s.dwellEnds()):
		s.enter(wanted, s.why[wanted], now)
	}
	return s
}

func (s *State) enter(mode Mode, reason string, now time.Time) {
	if mode != s.Mode {
		s.since = now
	}
	s.Mode, s.Reason = mode, reason
}

// expire applies the changes that the passing of time causes by itself.
func (s *State) expire(now time.Time) {
	timing := s.Config.Timing
	if at, due := s.typingEnds(); due && !now.Before(at) {
		s.typing, s.edits = false, nil
		s.why[AutoFocus] = fmt.Sprintf("no edit for %d ms", timing.EchelonIdle.Milliseconds())
	}
	if at, due := s.combatTurns(); due && !now.Before(at) {
		s.combatHolds = !s.combatHolds
		if !s.combatHolds {
			s.why[AutoFocus] = fmt.Sprintf("no error in the cursor's member for %d ms", timing.CombatLeave.Milliseconds())
		}
	}
}

func (s State) typingEnds() (time.Time, bool) {
	return s.lastEdit.Add(s.Config.Timing.EchelonIdle), s.typing
}

// combatTurns says when Combat's condition will start or stop holding, if nothing else happens. The condition starts to
// hold only after a fresh diagnosis, because the last keystroke may have fixed the error.
func (s State) combatTurns() (time.Time, bool) {
	if s.combatHolds {
		return s.errorChanged.Add(s.Config.Timing.CombatLeave), !s.hasError
	}
	quiet := s.errorChanged
	if s.lastEdit.After(quiet) {
		quiet = s.lastEdit
	}
	return quiet.Add(s.Config.Timing.CombatEnter), s.hasError && s.diagnosed
}

func (s State) dwellEnds() time.Time { return s.since.Add(s.Config.Timing.MinDwell) }

func (s State) wanted() Mode {
	switch {
	case s.combatHolds:
		return Combat
	case s.typing:
		return Echelon
	}
	return AutoFocus
}

// Deadline is the next moment at which a Tick would change something, if there is one.
func (s State) Deadline() (time.Time, bool) {
	var moments []time.Time
	if at, due := s.typingEnds(); due {
		moments = append(moments, at)
	}
	if at, due := s.combatTurns(); due {
		moments = append(moments, at)
	}
	if s.Pin == Auto && s.wanted() != s.Mode {
		moments = append(moments, s.dwellEnds())
	}
	if len(moments) == 0 {
		return time.Time{}, false
	}
	return slices.MinFunc(moments, time.Time.Compare), true
}

// Profile returns the profile that a surface uses now. The MFD's profile does not depend on any mode.
func (s State) Profile(surface Surface) Profile {
	id := cmp.Or(s.PFDPin, s.Config.uiModes[s.uiMode], s.Config.Modes[s.Mode])
	switch {
	case surface == MFD:
		id = cmp.Or(s.mfdPin, s.Config.MFD)
	case s.Mode == Combat:
		id = cmp.Or(s.PFDPin, s.Config.Modes[Combat])
	}
	profile := s.Config.Profiles[slices.Index(s.Config.IDs(), id)]
	if surface == PFD && s.Mode == Echelon && s.Pin != Echelon && s.PFDPin == "" && profile.isPlainCruise() {
		// Nobody has asked for this mode or chosen its look, so it changes only when the map refreshes.
		shown := s.Config.Profiles[slices.Index(s.Config.IDs(), s.Config.Modes[AutoFocus])]
		shown.ID, shown.Debounce = profile.ID, profile.Debounce
		return shown
	}
	return profile
}
