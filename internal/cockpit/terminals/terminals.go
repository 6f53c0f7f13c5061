// Package terminals holds the person's terminals: their shells, and the console program that F5 has started.
// Agents have no tool for them.
package terminals

import (
	"context"
	"image/color"
	"slices"
	"sync/atomic"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/terminal"
)

// State is the terminals at one moment.
type State struct {
	All []*Terminal
	// Active is the one that the panel shows. It is nil only if there are none.
	Active *Terminal
}

// Call is a terminal's reason to be shown.
type Call int

// The reasons to show the active terminal.
const (
	// ToLook leaves the keyboard where it is.
	ToLook Call = iota
	// ToType gives the terminal the keyboard.
	ToType
	// ToReadResult follows the end of a program. It shows the terminal only in place of the debugger's panels.
	ToReadResult
)

// Looks are what a program may ask about the place where its terminal is shown.
type Looks struct {
	Size       terminal.Size
	Ink, Paper color.NRGBA
}

// Terminals is the feature.
type Terminals struct {
	*host.Topic[State]
	// Called asks the windows to show the active terminal.
	Called *host.Event[Call]
	// Printed counts the frames of the active terminal.
	Printed *host.Topic[int]

	host     *host.Host
	solution *solution.Solution
	state    host.Publisher[State]
	called   host.Emitter[Call]
	printed  host.Counter
	looks    host.Publisher[Looks]
	focused  atomic.Bool
}

// New makes the feature. It starts no shell.
func New(h *host.Host, solution *solution.Solution, runner *run.Runner) *Terminals {
	t := &Terminals{host: h, solution: solution}
	t.Topic, t.Called, t.Printed = &t.state.Topic, &t.called.Event, &t.printed.Topic
	t.looks.Set(Looks{Size: terminal.Size{Columns: 80, Rows: 24}})
	t.declareCommands()
	runner.Amend(t.offerTerminal)
	host.OnChange(h, &t.looks.Topic, func(Looks) {
		for _, one := range t.Get().All {
			t.fit(one)
		}
	})
	return t
}

// SetLooks says how the panel shows a terminal. It does not wait for the terminals to follow.
func (t *Terminals) SetLooks(looks Looks) {
	if looks != t.looks.Get() {
		t.looks.Set(looks)
	}
}

func (t *Terminals) fit(one *Terminal) {
	if session := one.session.Load(); session != nil {
		session.Fit(func() (terminal.Size, color.Color, color.Color) {
			looks := t.looks.Get()
			return looks.Size, looks.Ink, looks.Paper
		})
	}
}

// SetFocused says whether the active terminal has the keyboard.
func (t *Terminals) SetFocused(focused bool) { t.focused.Store(focused) }

// TypingElsewhere reports whether the person is typing, and not in a terminal. A flood of output then gives way.
func (t *Terminals) TypingElsewhere() bool { return !t.focused.Load() && t.host.Keyboard.Typing() }

// Select makes a terminal the active one.
func (t *Terminals) Select(one *Terminal) {
	t.state.Update(func(state State) State {
		if slices.Contains(state.All, one) {
			state.Active = one
		}
		return state
	})
}

func (t *Terminals) add(one *Terminal) {
	t.state.Update(func(state State) State { return State{append(slices.Clip(state.All), one), one} })
}

// Close removes a terminal, and ends whatever runs in it.
func (t *Terminals) Close(one *Terminal) {
	one.end()
	t.state.Update(func(state State) State {
		place := slices.Index(state.All, one)
		state.All = host.Without(state.All, func(other *Terminal) bool { return other == one })
		if len(state.All) == 0 {
			return State{}
		} else if state.Active == one {
			state.Active = state.All[max(place-1, 0)]
		}
		return state
	})
}

func (t *Terminals) declareCommands() {
	commands := t.host.Commands
	host.DeclareImmediate(commands, "terminal.new", "Terminal: New Terminal", func() { t.NewShell(t.host.Root) }, "Ctrl+Shift+`")
	declare := func(id, title string, act func(active *Terminal), keys ...string) {
		host.Declare(commands, host.Command[host.NoArguments]{
			ID: id, Title: title, Keys: keys, Immediate: true, Enabled: func() bool { return t.Get().Active != nil },
			Run: host.Action(func(context.Context) error {
				if active := t.Get().Active; active != nil {
					act(active)
				}
				return nil
			}),
		})
	}
	step := func(by int) func(*Terminal) {
		return func(active *Terminal) {
			if all := t.Get().All; len(all) > 0 {
				t.Select(all[(slices.Index(all, active)+len(all)+by)%len(all)])
				t.called.Emit(ToType)
			}
		}
	}
	declare("terminal.next", "Terminal: Next Terminal", step(1), "Ctrl+PageDown")
	declare("terminal.previous", "Terminal: Previous Terminal", step(-1), "Ctrl+PageUp")
	declare("terminal.clear", "Terminal: Clear", func(active *Terminal) {
		if session := active.session.Load(); session != nil {
			t.host.Go(func(context.Context) error {
				session.Change((*terminal.Screen).Clear)
				return nil
			})
		}
	})
	declare("terminal.kill", "Terminal: Kill Terminal", t.Close)
	host.EnabledDependsOn(commands, t.Topic)
}
