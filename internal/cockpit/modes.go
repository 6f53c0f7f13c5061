package cockpit

import (
	"context"
	"reflect"
	"sync"
	"time"

	"flightdeck/internal/store/settings"
	"flightdeck/manager"
)

// ModeStatus is what the Manager has decided.
type ModeStatus struct {
	Mode manager.Mode
	// Reason says why the mode was entered.
	Reason string
	Pinned bool
	// Profile is the PFD's profile, and MFD the EFB's.
	Profile, MFD  manager.Profile
	ProfilePinned bool
	Config        *manager.Config
}

// Modes runs the Manager: it gives it the clock, the settings, and the signals
// of the editor, Roslyn and the debugger.
type Modes struct {
	Topic[ModeStatus]
	c *Cockpit

	mu    sync.Mutex
	state manager.State
	timer *time.Timer
	watch memberWatch
}

func newModes(c *Cockpit) *Modes {
	m := &Modes{c: c, state: manager.Start(manager.DefaultConfig()), timer: time.NewTimer(0)}
	m.watch.wake = newWakeup()
	m.signal(manager.Tick{})
	return m
}

func (m *Modes) start() {
	m.c.Settings.Apply("roslyn_mcp", m.configure)
	m.c.Documents.Changed.Subscribe(m.edited)
	m.c.Documents.Cursor.Subscribe(m.moved)
	m.c.Analysis.Compiled.Subscribe(func(int) { m.watch.wake.signal() })
	m.c.Trust.Subscribe(func(bool) { m.watch.wake.signal() })
	m.c.Debug.Subscribe(m.debugging)
	m.c.Go(m.keepTime)
	m.c.Go(m.watchMember)
}

// configure swaps in the settings as a whole. If they are invalid, the last good ones stay.
func (m *Modes) configure(layers settings.Layers) error {
	config, err := manager.Load(layers)
	if err == nil {
		m.signal(manager.Configured{Config: config})
	}
	return err
}

func (m *Modes) debugging(state DebugState) {
	if state.Active() && !state.NoDebug {
		m.signal(manager.Switched{To: manager.Debugging})
	} else {
		m.signal(manager.Switched{To: manager.Editing})
	}
}

// Pin holds the Manager in a mode; "auto" lifts the pin, and that of the PFD's
// profile. by says who asked, for the annunciator.
func (m *Modes) Pin(mode, by string) error {
	pinned, err := manager.ParseMode(mode)
	if err == nil {
		m.signal(manager.Pinned{Mode: pinned, By: by})
	}
	return err
}

// PinProfile holds a surface, "pfd" or "mfd", at a declared profile. "auto"
// lifts the pin, unless a profile has that id.
func (m *Modes) PinProfile(id, surface string) error {
	where, err := manager.ParseSurface(surface)
	if err != nil {
		return err
	}
	if _, err := m.Get().Config.Profile(id); err != nil && id != string(manager.Auto) {
		return err
	}
	m.signal(manager.ProfilePinned{Surface: where, ID: id})
	return nil
}

// profile returns the profile with an id, or for the empty id the one in use.
func (m *Modes) profile(id string, inUse manager.Profile) (manager.Profile, error) {
	if id == "" {
		return inUse, nil
	}
	return m.Get().Config.Profile(id)
}

func (m *Modes) signal(signal manager.Signal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.step(signal)
}

func (m *Modes) step(signal manager.Signal) {
	s := m.state.Step(signal, time.Now())
	m.state = s
	if deadline, due := s.Deadline(); due {
		m.timer.Reset(time.Until(deadline))
	}
	status := ModeStatus{s.Mode, s.Reason, s.Pin != manager.Auto, s.Profile(manager.PFD), s.Profile(manager.MFD), s.PFDPin != "", s.Config}
	if !reflect.DeepEqual(status, m.Get()) {
		m.Set(status)
	}
}

func (m *Modes) keepTime(ctx context.Context) error {
	defer m.timer.Stop()
	for {
		select {
		case <-m.timer.C:
			m.signal(manager.Tick{})
		case <-ctx.Done():
			return nil
		}
	}
}
