package cockpit

import (
	"context"
	"slices"
	"strings"
	"sync"

	"flightdeck/dap"
)

// Inspection is what the windows show of a stop.
type Inspection struct {
	// Frame is the frame that the rows belong to. It is the zero Frame when
	// nothing is stopped, and the rows are then those of the last stop, or none.
	Frame           dap.Frame
	Locals, Watches []VariableRow
	Inline          []InlineValue
}

// Inspector reads the selected frame's variables and the watches, as trees that
// stay open from stop to stop. It runs only for the windows, so that an agent
// pays for nothing it has not asked for.
type Inspector struct {
	Topic[Inspection]
	Watches *StoredList

	d    *Debug
	wake Topic[int]

	mu sync.Mutex
	// shown says, for the path of each open row, how many of its items are listed.
	shown map[string]int
	// generation counts the times that values may have changed during a stop.
	generation int
}

func newInspector(d *Debug) *Inspector {
	return &Inspector{d: d, shown: map[string]int{}, Watches: newStoredList(d.c, "watches.json")}
}

func (i *Inspector) start() {
	i.d.Subscribe(func(DebugState) { i.poke() })
	i.Watches.Subscribe(func([]string) { i.poke() })
	i.d.c.Go(func(ctx context.Context) error {
		tree := &variableTree{}
		i.wake.Follow(ctx, func(int) { i.read(ctx, tree) })
		return nil
	})
}

func (i *Inspector) poke() { i.wake.Update(func(n int) int { return n + 1 }) }

func (i *Inspector) invalidate() { i.change(func() { i.generation++ }) }

func (i *Inspector) change(apply func()) {
	i.mu.Lock()
	apply()
	i.mu.Unlock()
	i.poke()
}

// Toggle opens or closes a row, or lists more items in place of a More row.
func (i *Inspector) Toggle(row VariableRow) {
	i.change(func() {
		if row.Open {
			delete(i.shown, row.Path)
		} else if row.More {
			i.shown[row.Path] = max(i.shown[row.Path], itemsPerPage) + itemsPerPage
		} else {
			i.shown[row.Path] = itemsPerPage
		}
	})
}

// Watch adds an expression to the watches, or puts it in the place of another.
// The empty expression only removes that other.
func (i *Inspector) Watch(expression, replaced string) {
	expression = strings.TrimSpace(expression)
	i.Watches.Change(func(old []string) []string {
		at := slices.Index(old, replaced)
		watches := without(old, func(o string) bool { return o == replaced })
		if at < 0 {
			at = len(watches)
		}
		if expression == "" || slices.Contains(watches, expression) {
			return watches
		}
		return slices.Insert(watches, at, expression)
	})
}

// Assign gives a row the value of an expression.
func (i *Inspector) Assign(ctx context.Context, row VariableRow, value string) (err error) {
	if row.parent == 0 {
		_, err = i.d.Current().Evaluate(ctx, row.Frame, row.Expression+" = "+value, dap.ForConsole)
	} else {
		_, err = i.d.Current().SetVariable(ctx, row.parent, row.Name, value)
	}
	return err
}

func (i *Inspector) read(ctx context.Context, tree *variableTree) {
	client, state, err := i.d.Current().Paused()
	if err != nil {
		i.rest(state)
		return
	}
	i.mu.Lock()
	tree.visit(client, state, i.generation, i.shown)
	i.mu.Unlock()
	now := Inspection{Frame: state.Frame, Locals: tree.locals(ctx), Watches: i.Get().Watches}
	if document, err := i.d.c.Documents.Read(state.Frame.File); err == nil {
		now.Inline = inlineValues(document.Text, state.Frame, now.Locals)
	}
	// The locals go out first, since a watch may wait for the compiler.
	if i.d.Get().Stop == state.Stop {
		i.Set(now)
		now.Watches = tree.watches(ctx, i.Watches.Get())
	}
	if i.d.Get().Stop == state.Stop {
		i.Set(now)
	}
}

// rest keeps the last rows while the program runs, so that a step does not flicker.
func (i *Inspector) rest(state DebugState) {
	old := i.Get()
	var now Inspection
	for _, expression := range i.Watches.Get() {
		now.Watches = append(now.Watches, VariableRow{Variable: dap.Variable{Name: expression}, Path: watchPath + expression})
	}
	if state.Active() {
		now.Locals = old.Locals
		if slices.Equal(i.Watches.Get(), rootNames(old.Watches)) {
			now.Watches = old.Watches
		}
	}
	if old.Frame != now.Frame || !slices.Equal(old.Locals, now.Locals) || !slices.Equal(old.Watches, now.Watches) {
		i.Set(now)
	}
}

func rootNames(rows []VariableRow) (names []string) {
	for _, row := range rows {
		if row.Depth == 0 {
			names = append(names, row.Name)
		}
	}
	return names
}
