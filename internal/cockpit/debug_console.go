package cockpit

import (
	"context"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/store"
)

const (
	// consoleEntries and historyLength are more than anyone scrolls back through.
	consoleEntries = 500
	historyLength  = 100
	// glimpseMembers fits a hover card.
	glimpseMembers = 12
)

// ConsoleEntry is an expression and what came of it.
type ConsoleEntry struct {
	Expression string
	Result     dap.Variable
	// Members are the first of the result's, read at once since its reference ends with the stop.
	Members []dap.Variable
	Error   string
}

// DebugConsole evaluates what the person types, oldest entry first.
type DebugConsole struct {
	Topic[[]ConsoleEntry]
	// History is what has been typed, oldest first. It is kept between runs of Flightdeck.
	History *StoredList
	d       *Debug
}

func newDebugConsole(d *Debug) *DebugConsole {
	return &DebugConsole{d: d, History: newStoredList(d.c, "debug-history.json")}
}

// Enter evaluates an expression in the selected frame or, if the program is running, in passing.
func (c *DebugConsole) Enter(ctx context.Context, expression string) error {
	if expression = strings.TrimSpace(expression); expression == "" {
		return nil
	}
	c.History.Change(func(old []string) []string {
		old = without(old, func(o string) bool { return o == expression })
		return append(old[max(0, len(old)+1-historyLength):], expression)
	})
	entry := ConsoleEntry{Expression: expression}
	var err error
	session := c.d.Current()
	if entry.Result, err = session.Peek(ctx, 0, expression); err != nil {
		entry.Error = err.Error()
	}
	entry.Members = session.Glimpse(ctx, entry.Result)
	c.Update(func(old []ConsoleEntry) []ConsoleEntry {
		return append(slices.Clip(old[max(0, len(old)+1-consoleEntries):]), entry)
	})
	return nil
}

// Peek evaluates an expression whether the program is stopped or running. A
// running one is paused for that moment, and nobody hears of the pause.
func (s *DebugSession) Peek(ctx context.Context, frame int, expression string) (dap.Variable, error) {
	client, err := s.Client()
	if state := s.Get(); err == nil && state.Phase == dap.Running && !state.NoDebug {
		return client.Peek(ctx, expression)
	}
	return s.Evaluate(ctx, frame, expression, dap.ForConsole)
}

// Glimpse gives the first members or items of a value, and then one called "…" if it has more.
func (s *DebugSession) Glimpse(ctx context.Context, value dap.Variable) []dap.Variable {
	client, err := s.Client()
	if err != nil || value.Reference == 0 {
		return nil
	}
	members, _ := client.Variables(ctx, value.Reference, dap.Page{Count: glimpseMembers + 1}) // the value is worth showing without them
	if members = without(members, dap.Variable.IsView); len(members) > glimpseMembers {
		members[glimpseMembers] = dap.Variable{Name: "…"}
	}
	return members
}

// StoredList is a list of expressions that belongs to this user and workspace.
type StoredList struct {
	Topic[[]string]
	c    *Cockpit
	file store.Record[[]string]
}

func newStoredList(c *Cockpit, name string) *StoredList {
	l := &StoredList{c: c, file: store.Record[[]string]{Path: c.personalFile(name), Version: 1}}
	items, err := l.file.Load()
	c.Alerts.Report(name, err)
	l.Set(items)
	return l
}

// Change publishes what change makes of the list, and stores it in the background.
func (l *StoredList) Change(change func([]string) []string) {
	l.Update(change)
	l.c.Go(func(context.Context) error { return l.file.Update(func(stored *[]string) { *stored = l.Get() }) })
}
