package debug

import (
	"context"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

const (
	// consoleEntries and historyLength are more than anyone scrolls back through.
	consoleEntries = 500
	historyLength  = 100
	// previewedMembers fits a hover card.
	previewedMembers = 12
)

// ConsoleEntry is an expression and what came of it.
type ConsoleEntry struct {
	Expression string
	Result     dap.Variable
	// Members are the result's first members. They are read at once, since the result's reference ends with the stop.
	Members []dap.Variable
	Error   string
}

// Console evaluates what the person types, oldest entry first.
type Console struct {
	*host.Topic[[]ConsoleEntry]
	// History is what has been typed, oldest first. It is kept between runs of Flightdeck.
	History *StoredList

	debugger *Debugger
	entries  host.Publisher[[]ConsoleEntry]
}

func newConsole(d *Debugger) *Console {
	c := &Console{debugger: d, History: newStoredList(d.host, "debug-history.json")}
	c.Topic = &c.entries.Topic
	return c
}

// Clear removes the entries, and keeps the history.
func (c *Console) Clear() { c.entries.Set(nil) }

// Enter evaluates an expression in the selected frame. A running program is paused for just that long.
func (c *Console) Enter(ctx context.Context, expression string) error {
	expression = strings.TrimSpace(expression)
	if expression == "" {
		return nil
	}
	c.History.change(func(old []string) []string {
		old = host.Without(old, func(o string) bool { return o == expression })
		return append(old[max(0, len(old)+1-historyLength):], expression)
	})
	entry := ConsoleEntry{Expression: expression}
	var err error
	session := c.debugger.Current()
	entry.Result, err = session.Peek(ctx, 0, expression)
	if err != nil {
		entry.Error = err.Error()
	}
	entry.Members = session.FirstMembers(ctx, entry.Result)
	c.entries.Update(func(old []ConsoleEntry) []ConsoleEntry {
		return append(slices.Clip(old[max(0, len(old)+1-consoleEntries):]), entry)
	})
	return nil
}

// Peek evaluates an expression whether the program is stopped or running. A
// running one is paused for that moment, and the pause is not shown.
func (s *Session) Peek(ctx context.Context, frame int, expression string) (dap.Variable, error) {
	client, err := s.Client()
	if state := s.Get(); err == nil && state.Phase == dap.Running && !state.NoDebug {
		return client.Peek(ctx, expression)
	}
	return s.Evaluate(ctx, frame, expression, dap.ForConsole)
}

// FirstMembers gives the first members or items of a value, and then one called "…" if it has more.
func (s *Session) FirstMembers(ctx context.Context, value dap.Variable) []dap.Variable {
	client, err := s.Client()
	if err != nil || value.Reference == 0 {
		return nil
	}
	members, _ := client.Variables(ctx, value.Reference, dap.Page{Count: previewedMembers + 1}) // the value is worth showing without them
	members = host.Without(members, dap.Variable.IsView)
	if len(members) > previewedMembers {
		members[previewedMembers] = dap.Variable{Name: "…"}
	}
	return members
}
