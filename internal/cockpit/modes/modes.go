// Package modes runs the Manager, which chooses the mode and the Roslyn profile of each map.
package modes

import (
	"context"
	"reflect"
	"sync"
	"time"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/store/settings"
	"flightdeck/manager"
)

// Status is what the Manager has decided.
type Status struct {
	Mode manager.Mode
	// Reason says why the mode was entered.
	Reason string
	Pinned bool
	// Profile is the PFD's profile, and MFD the EFB's.
	Profile, MFD  manager.Profile
	ProfilePinned bool
	Config        *manager.Config
}

// Modes runs the Manager, and feeds it the clock, the settings, and the signals of the editor, Roslyn and the debugger.
type Modes struct {
	*host.Topic[Status]

	host     *host.Host
	analysis *language.Analysis
	status   host.Publisher[Status]

	mu    sync.Mutex
	state manager.State
	timer *time.Timer
	watch memberWatch
	// awaitMap, if set, returns once the flow map has caught up with the cursor.
	awaitMap func(context.Context)
}

// New starts the Manager in Auto-Focus.
func New(h *host.Host, documents *documents.Documents, analysis *language.Analysis, debugger *debug.Debugger) *Modes {
	m := &Modes{host: h, analysis: analysis, state: manager.Start(manager.DefaultConfig()), timer: time.NewTimer(0)}
	m.Topic, m.watch.wake = &m.status.Topic, host.NewWakeup()
	m.signal(manager.Tick{})
	m.declareCommands()
	h.Settings.Apply("roslyn_mcp", m.configure)
	// The Manager must get edits, moves and launches in the order in which they happen.
	documents.Changed.SubscribeInline(m.edited)
	documents.Cursor.SubscribeInline(m.moved)
	debugger.SubscribeInline(m.debugging)
	host.OnChange(h, analysis.Compiled, func(int) { m.watch.wake.Signal() })
	host.OnChange(h, h.Trust.Topic, func(bool) { m.watch.wake.Signal() })
	h.Go(m.keepTime)
	h.Go(m.watchMember)
	return m
}

// YieldTo makes the search for errors in the cursor's member wait for the flow map.
// Roslyn cannot be interrupted while it binds a member, and the map matters more.
func (m *Modes) YieldTo(awaitMap func(context.Context)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.awaitMap = awaitMap
}

// configure swaps in the settings as a whole. If they are invalid, the last good ones stay.
func (m *Modes) configure(layers settings.Layers) error {
	config, err := manager.Load(layers)
	if err == nil {
		m.signal(manager.Configured{Config: config})
	}
	return err
}

func (m *Modes) debugging(state debug.State) {
	if state.Active() && !state.NoDebug {
		m.signal(manager.Switched{To: manager.Debugging})
	} else {
		m.signal(manager.Switched{To: manager.Editing})
	}
}

// Pin holds the Manager in a mode. The mode "auto" lifts the pin, and also the pin of the PFD's profile. by says who
// asked, which is shown with the mode.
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

// Profile returns the profile with an id, or for the empty id the one in use.
func (m *Modes) Profile(id string, inUse manager.Profile) (manager.Profile, error) {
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
	status := Status{
		s.Mode, s.Reason, s.Pin != manager.Auto, s.Profile(manager.PFD), s.Profile(manager.MFD), s.PFDPin != "", s.Config,
	}
	if !reflect.DeepEqual(status, m.Get()) {
		m.status.Set(status)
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
