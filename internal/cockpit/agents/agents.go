// Package agents admits and records what coding agents do, and holds their rights.
package agents

import (
	"context"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

// keptCalls is as far back as anyone scrolls on the Agent page.
const keptCalls = 300

// Agent is who makes a call: a connection, or one session multiplexed over it.
type Agent struct {
	Connection int
	Session    string
	Name       string // for people; it takes no part in telling agents apart
}

func (a Agent) is(other Agent) bool {
	return a.Session == other.Session && (a.Session != "" || a.Connection == other.Connection)
}

// Call is a tool call, as the Agent page lists it.
type Call struct {
	ID                     int
	Agent, Tool, Arguments string
	Started                time.Time
	Took                   time.Duration
	Done, Failed           bool
	Outcome                string
	Edited                 []host.Place
}

// State is what the person sees of agents.
type State struct {
	Connected int
	Owner     string // the name of the agent that owns the debug session, if any
	Calls     []Call
}

// Agents admits and records what agents do. The person's commands never pass
// through it, which is why the person always wins.
type Agents struct {
	*host.Topic[State]
	// ReadOnly is on while the switch or the settings bar agents from changing anything.
	ReadOnly *host.Topic[bool]

	host     *host.Host
	state    host.Publisher[State]
	readOnly host.Publisher[bool]
	switched store.Record[bool]

	mu       sync.Mutex
	rights   rights
	switchOn bool
	lastCall int
	owner    *ownership
}

type ownership struct {
	agent Agent
	busy  int // calls in progress; the owner is not idle while one blocks
	lapse *time.Timer
}

// New loads the person's switch, and follows the settings.
func New(h *host.Host) *Agents {
	a := &Agents{host: h, switched: store.Record[bool]{Path: h.PersonalFile("agents-read-only.json"), Version: 1}}
	a.Topic, a.ReadOnly = &a.state.Topic, &a.readOnly.Topic
	host.DeclareAction(h.Commands, "agent.readOnly", "Agent: Toggle Read-Only", func(context.Context) error {
		return a.SetReadOnly(!a.ReadOnly.Get())
	})
	on, err := a.switched.Load()
	a.host.Alerts.Report("agents", err)
	a.switchOn, a.rights = on || err != nil, defaultRights()
	h.Settings.Faulty.SubscribeInline(func(settings.Layers) { a.readRights() }) // which is set after every reading
	a.readRights()
	return a
}

// readRights follows the settings. After a mistake the last rights stay, except that agents become read-only if that is
// what the settings may be asking for.
func (a *Agents) readRights() {
	layers, doubtful := a.host.Settings.Get(), a.host.Settings.Faulty.Get()
	rights, err := readRights(layers)
	a.host.Alerts.Report("settings:agent", err)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err == nil {
		a.rights = rights
	} else {
		doubtful = slices.Concat(doubtful, layers)
	}
	a.rights.readOnly = a.rights.readOnly || slices.ContainsFunc(doubtful, mayAskForReadOnly)
	a.readOnly.Set(a.switchOn || a.rights.readOnly)
}

// SetReadOnly sets the person's switch. The switch is remembered, so that it also binds a
// headless cockpit on this workspace.
func (a *Agents) SetReadOnly(on bool) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.switchOn = on
	a.readOnly.Set(on || a.rights.readOnly)
	if err := a.switched.Save(on); err != nil || on || !a.rights.readOnly {
		return err
	}
	return host.Fail("read_only", "agents stay read-only, because settings.toml sets read_only under [agent]")
}

// Connect counts an agent's connection until leave is called.
func (a *Agents) Connect(connection int) (leave func()) {
	a.change(func(s *State) { s.Connected++ })
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.owner != nil && a.owner.agent.Connection == connection {
			a.setOwner(nil)
		}
		a.change(func(s *State) { s.Connected-- })
	}
}

// Admit decides whether a call may go ahead. One that changes anything makes
// its agent the owner, unless another is. The caller calls done when it ends.
func (a *Agents) Admit(agent Agent, changes bool) (done func(), err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case changes && a.ReadOnly.Get():
		return nil, host.Fail("read_only", "the person has made agents read-only, which bars changes and evaluation: "+
			"read the state instead, or ask them to lift the switch on the Agent page")
	case changes && a.owner == nil:
		a.setOwner(&ownership{agent: agent})
	case changes && !a.owner.agent.is(agent):
		return nil, host.Fail("session_owned", "the debug session is owned by another agent (%s): you can read, "+
			"and can take over once it has been idle for %g seconds", a.owner.agent.Name, a.rights.idle.Seconds())
	case a.owner == nil || !a.owner.agent.is(agent):
		return func() {}, nil
	}
	owner := a.owner
	owner.busy++
	if owner.lapse != nil {
		owner.lapse.Stop()
	}
	return func() { a.release(owner) }, nil
}

// release ends one of the owner's calls. An owner that stays idle after its last call loses the session.
func (a *Agents) release(owner *ownership) {
	a.mu.Lock()
	defer a.mu.Unlock()
	owner.busy--
	if owner.busy > 0 {
		return
	}
	var lapse *time.Timer
	lapse = time.AfterFunc(a.rights.idle, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.owner == owner && owner.busy == 0 && owner.lapse == lapse {
			a.setOwner(nil)
		}
	})
	owner.lapse = lapse
}

func (a *Agents) setOwner(owner *ownership) {
	a.owner = owner
	a.change(func(s *State) {
		s.Owner = ""
		if owner != nil {
			s.Owner = owner.agent.Name
		}
	})
}

// Record lists a call as under way, until finish gives its outcome.
func (a *Agents) Record(agent Agent, tool, arguments string) (finish func(outcome string, failed bool, edited ...host.Place)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lastCall++
	call := Call{ID: a.lastCall, Agent: agent.Name, Tool: tool, Arguments: arguments, Started: time.Now()}
	a.change(func(s *State) { s.Calls = append(slices.Clone(s.Calls[max(len(s.Calls)-keptCalls+1, 0):]), call) })
	return func(outcome string, failed bool, edited ...host.Place) {
		call.Edited = edited
		call.Took, call.Done, call.Failed, call.Outcome = time.Since(call.Started), true, failed, outcome
		a.change(func(s *State) {
			if i := slices.IndexFunc(s.Calls, func(c Call) bool { return c.ID == call.ID }); i >= 0 {
				s.Calls = slices.Clone(s.Calls)
				s.Calls[i] = call
			}
		})
	}
}

func (a *Agents) change(apply func(*State)) {
	a.state.Update(func(s State) State {
		apply(&s)
		return s
	})
}
