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

// The modes. Auto is none of them: it stands for the lack of a pin.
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

// ParseSurface reads the name of a surface. The empty name is the PFD's.
func ParseSurface(name string) (Surface, error) {
	name = cmp.Or(name, string(PFD))
	return Surface(name), oneOf("surface", &name, string(PFD), string(MFD))
}

// UIMode is what the person is doing. It is an axis of its own, beside Mode.
type UIMode string

// The UI modes.
const (
	Editing   UIMode = "edit"
	Debugging UIMode = "debug"
)

// State is all that the Manager knows. It is a value: Step returns a new one.
type State struct {
	Config *Config
	Mode   Mode
	Reason string    // why Mode was entered
	since  time.Time // when
	uiMode UIMode
	Pin    Mode // Auto if there is none
	// PFDPin and MFDPin are the ids of pinned profiles, or empty.
	PFDPin, mfdPin string

	pinnedBy string
	why      map[Mode]string // the reason to give on entering each mode

	edits    []time.Time // those within the Echelon window
	lastEdit time.Time
	typing   bool // Echelon's condition holds

	broken        bool // the cursor's member had an error when last diagnosed
	brokenChanged time.Time
	diagnosed     bool // and nothing has happened since
	moved         bool // the cursor has left that member
	fighting      bool // Combat's condition holds
}

// Start is the state before any signal.
func Start(config *Config) State {
	const reason = "the default"
	return State{Config: config, Mode: AutoFocus, Reason: reason, uiMode: Editing, Pin: Auto, why: map[Mode]string{AutoFocus: reason}}
}

// Step gives the state after a signal. now must never go back.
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

// expire applies what follows from the passing of time alone.
func (s *State) expire(now time.Time) {
	timing := s.Config.Timing
	if at, due := s.typingEnds(); due && !now.Before(at) {
		s.typing, s.edits = false, nil
		s.why[AutoFocus] = fmt.Sprintf("no edit for %d ms", timing.EchelonIdle.Milliseconds())
	}
	if at, due := s.fightingTurns(); due && !now.Before(at) {
		if s.fighting = !s.fighting; !s.fighting {
			s.why[AutoFocus] = fmt.Sprintf("no error in the cursor's member for %d ms", timing.CombatLeave.Milliseconds())
		}
	}
}

func (s State) typingEnds() (time.Time, bool) {
	return s.lastEdit.Add(s.Config.Timing.EchelonIdle), s.typing
}

// fightingTurns says when Combat's condition starts or stops holding, if nothing
// else happens. It starts only on a fresh diagnosis: the last keystroke may have
// been the fix.
func (s State) fightingTurns() (time.Time, bool) {
	if s.fighting {
		return s.brokenChanged.Add(s.Config.Timing.CombatLeave), !s.broken
	}
	quiet := s.brokenChanged
	if s.lastEdit.After(quiet) {
		quiet = s.lastEdit
	}
	return quiet.Add(s.Config.Timing.CombatEnter), s.broken && s.diagnosed
}

func (s State) dwellEnds() time.Time { return s.since.Add(s.Config.Timing.MinDwell) }

func (s State) wanted() Mode {
	switch {
	case s.fighting:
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
	if at, due := s.fightingTurns(); due {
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

// Profile is the profile that a surface uses now. The MFD's depends on no mode.
func (s State) Profile(surface Surface) Profile {
	id := cmp.Or(s.PFDPin, s.Config.uiModes[s.uiMode], s.Config.Modes[s.Mode])
	switch {
	case surface == MFD:
		id = cmp.Or(s.mfdPin, s.Config.MFD)
	case s.Mode == Combat:
		id = cmp.Or(s.PFDPin, s.Config.Modes[Combat])
	}
	return s.Config.Profiles[slices.Index(s.Config.IDs(), id)]
}
