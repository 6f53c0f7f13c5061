package manager

import (
	"fmt"
	"slices"
	"time"
)

// Signal is an event that the Manager reacts to.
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

// Navigated says that something other than typing has moved the cursor.
type Navigated struct {
	// Elsewhere is set once the cursor is known to have left the member that it was in.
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

// Diagnosed reports the first error that counts in the cursor's member, for the current text and cursor. Error is empty
// if there is none.
type Diagnosed struct{ Error string }

func (d Diagnosed) apply(s *State, now time.Time) {
	hasError := d.Error != ""
	if hasError != s.hasError || hasError && s.moved {
		s.errorChanged = now
	}
	s.hasError, s.diagnosed, s.moved = hasError, true, false
	if hasError {
		s.why[Combat] = d.Error
		// Combat may be about to end, and only waiting for its minimum time to pass. A new error keeps it going.
		s.combatHolds = s.combatHolds || s.Mode == Combat && s.Pin == Auto
	}
}

// Pinned keeps a mode whatever the other signals say. The mode Auto lifts the flow map's mode pin and its profile pin.
type Pinned struct {
	Mode Mode
	By   string // who asked, such as "the agent"
}

func (p Pinned) apply(s *State, _ time.Time) {
	s.Pin, s.pinnedBy, s.PFDPin = p.Mode, p.By, ""
}

// ProfilePinned keeps a surface at one profile. An id that is not declared lifts the pin.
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

// Switched says that the UI mode has changed.
type Switched struct{ To UIMode }

func (w Switched) apply(s *State, _ time.Time) { s.uiMode = w.To }

// Configured swaps all profiles and thresholds at once.
type Configured struct{ Config *Config }

func (c Configured) apply(s *State, _ time.Time) { s.Config = c.Config }
