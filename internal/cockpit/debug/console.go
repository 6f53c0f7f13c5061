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
)

// ConsoleEntry is an expression and its result.
type ConsoleEntry struct {
	Expression string
	// Result is a held value of the Inspector, so Inspection.Rows gives the rows that are open below it.
	Result VariableRow
	Error  string
}

// Console evaluates what the person types. It publishes its entries, oldest first.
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
func (c *Console) Clear() { c.keep(0) }

// keep drops all entries except the given number of last ones, and then adds more.
func (c *Console) keep(last int, added ...ConsoleEntry) {
	var dropped []ConsoleEntry
	c.entries.Update(func(old []ConsoleEntry) []ConsoleEntry {
		dropped = old[:max(0, len(old)-last)]
		return slices.Concat(old[len(dropped):], added)
	})
	for _, entry := range dropped {
		c.debugger.Inspector.Release(entry.Result)
	}
}

// Enter evaluates an expression in the selected frame. A running program is paused for the evaluation only.
func (c *Console) Enter(ctx context.Context, expression string) error {
	expression = strings.TrimSpace(expression)
	if expression == "" {
		return nil
	}
	c.History.change(func(old []string) []string {
		old = host.Without(old, func(o string) bool { return o == expression })
		return append(old[max(0, len(old)+1-historyLength):], expression)
	})
	result, err := c.debugger.Current().Peek(ctx, 0, expression)
	entry := ConsoleEntry{Expression: expression, Result: c.debugger.Inspector.Hold(result)}
	if err != nil {
		entry.Error = err.Error()
	}
	c.keep(consoleEntries-1, entry)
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
