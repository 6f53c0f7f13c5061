package manager

import (
	"fmt"
	"slices"
	"time"
)

// Signal is something that the Manager hears of.
type Signal interface {
	apply(s *State, now time.Time)
}

// Tick says only that time has passed.
type Tick struct{}

func (Tick) apply(*State, time.Time) {}

// Edited is one keystroke. A cursor move that it causes is not navigation.
type Edited struct{}

func (Edited) apply(s *State, now time.Time) {
	timing := s.Config.Timing
	recent := slices.DeleteFunc(slices.Clone(s.edits), func(t time.Time) bool { return now.Sub(t) > timing.EchelonWindow })
	s.edits, s.lastEdit, s.diagnosed = append(recent, now), now, false
	if len(s.edits) >= timing.EchelonEdits && !s.typing {
		s.typing = true
		s.why[Echelon] = fmt.Sprintf("%d edits within %d ms", timing.EchelonEdits, timing.EchelonWindow.Milliseconds())
	}
}

// Navigated says that the cursor was moved by other means than typing.
type Navigated struct {
	// Elsewhere is set once it is known to have left the member that it was in.
	Elsewhere bool
}

func (n Navigated) apply(s *State, _ time.Time) {
	s.diagnosed = false
	if !n.Elsewhere {
		return
	}
	if s.typing {
		s.why[AutoFocus] = "the cursor moved to another member"
	}
	s.typing, s.edits, s.moved = false, nil, true
}

// Diagnosed gives the first error that counts in the cursor's member, as the
// text and the cursor are now. It is empty if there is none.
type Diagnosed struct{ Error string }

func (d Diagnosed) apply(s *State, now time.Time) {
	broken := d.Error != ""
	if broken != s.broken || broken && s.moved {
		s.brokenChanged = now
	}
	s.broken, s.diagnosed, s.moved = broken, true, false
	if broken {
		s.why[Combat] = d.Error
		// Combat may be waiting out its dwell time. It does not end on an error.
		s.fighting = s.fighting || s.Mode == Combat && s.Pin == Auto
	}
}

// Pinned holds a mode against all heuristics. The mode Auto lifts every pin of the PFD.
type Pinned struct {
	Mode Mode
	By   string // who asked, such as "the agent"
}

func (p Pinned) apply(s *State, _ time.Time) {
	s.Pin, s.pinnedBy, s.PFDPin = p.Mode, p.By, ""
}

// ProfilePinned holds a surface at one profile. An id that is not declared lifts the pin.
type ProfilePinned struct {
	Surface Surface
	ID      string
}

func (p ProfilePinned) apply(s *State, _ time.Time) {
	if p.Surface == MFD {
		s.mfdPin = p.ID
	} else {
		s.PFDPin = p.ID
	}
}

// Switched gives the UI mode.
type Switched struct{ To UIMode }

func (w Switched) apply(s *State, _ time.Time) { s.uiMode = w.To }

// Configured swaps all profiles and thresholds at once.
type Configured struct{ Config *Config }

func (c Configured) apply(s *State, _ time.Time) { s.Config = c.Config }
