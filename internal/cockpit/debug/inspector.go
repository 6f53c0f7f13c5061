package debug

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// Inspection is what the windows show of a stop.
type Inspection struct {
	// Frame is the frame that the rows belong to. It is the zero Frame when
	// nothing is stopped, and the rows are then those of the last stop, or none.
	Frame                 dap.Frame
	Locals, Watches, Pins []VariableRow
	Inline                []InlineValue

	// held has the rows of each held value, by the path of its first row.
	held map[string][]VariableRow
}

// Inspector reads the selected frame's variables and the watches, as trees that stay open from stop to stop. It runs only
// when there are windows, so that an agent does not wait for values that it has not asked for.
type Inspector struct {
	*host.Topic[Inspection]
	Watches *StoredList
	// Pins are the expressions that are pinned to the editor. They are evaluated at every stop, as a data tip is.
	Pins *host.Topic[[]string]

	pins       host.Publisher[[]string]
	debugger   *Debugger
	inspection host.Publisher[Inspection]
	wake       host.Counter

	mu sync.Mutex
	// shown says, for the path of each open row, how many of its items are listed.
	shown map[string]int
	// generation counts the times that values may have changed during a stop.
	generation int
	// held has the first row of each held value, by its path.
	held map[string]VariableRow
}

func newInspector(d *Debugger) *Inspector {
	i := &Inspector{debugger: d, shown: map[string]int{}, held: map[string]VariableRow{}}
	i.Topic, i.Pins, i.Watches = &i.inspection.Topic, &i.pins.Topic, newStoredList(d.host, "watches.json")
	return i
}

func (i *Inspector) start() {
	host.OnChange(i.debugger.host, i.debugger.Topic, func(State) { i.wake.Increment() })
	host.OnChange(i.debugger.host, i.Watches.Topic, func([]string) { i.wake.Increment() })
	i.debugger.host.Go(func(ctx context.Context) error {
		tree := &variableTree{}
		i.wake.Follow(ctx, func(int) { i.read(ctx, tree) })
		return nil
	})
}

func (i *Inspector) invalidate() { i.change(func() { i.generation++ }) }

func (i *Inspector) change(apply func()) {
	i.mu.Lock()
	apply()
	i.mu.Unlock()
	i.wake.Increment()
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

// Watch adds an expression to the watches, or puts it in the place of the watch replaced. If the expression is empty,
// Watch only removes that watch.
func (i *Inspector) Watch(expression, replaced string) {
	expression = strings.TrimSpace(expression)
	i.Watches.change(func(old []string) []string {
		at := slices.Index(old, replaced)
		watches := host.Without(old, func(o string) bool { return o == replaced })
		if at < 0 {
			at = len(watches)
		}
		if expression == "" || slices.Contains(watches, expression) {
			return watches
		}
		return slices.Insert(watches, at, expression)
	})
}

// Pin keeps an expression's value in view from stop to stop. At first the same children are open as in the row seenIn.
func (i *Inspector) Pin(expression string, seenIn VariableRow) {
	expression = strings.TrimSpace(expression)
	if expression == "" {
		return
	}
	i.pins.Update(func(old []string) []string {
		return append(host.Without(old, func(pin string) bool { return pin == expression }), expression)
	})
	i.change(func() {
		for path, listed := range maps.Clone(i.shown) {
			if below, ok := strings.CutPrefix(path+"\x00", seenIn.Path+"\x00"); ok && seenIn.Path != "" {
				i.shown[strings.TrimSuffix(pinPath+expression+"\x00"+below, "\x00")] = listed
			}
		}
	})
}

// Unpin removes pinned expressions.
func (i *Inspector) Unpin(expressions ...string) {
	i.pins.Update(func(old []string) []string {
		return host.Without(old, func(pin string) bool { return slices.Contains(expressions, pin) })
	})
	i.wake.Increment()
}

// Assign gives a row the value of an expression.
func (i *Inspector) Assign(ctx context.Context, row VariableRow, value string) (err error) {
	if row.parent == 0 {
		_, err = i.debugger.Current().Evaluate(ctx, row.Frame, row.Expression+" = "+value, dap.ForConsole)
	} else {
		_, err = i.debugger.Current().SetVariable(ctx, row.parent, row.Name, value)
	}
	return err
}

func (i *Inspector) read(ctx context.Context, tree *variableTree) {
	client, state, err := i.debugger.Current().Paused()
	if err != nil {
		i.showNoStop(ctx, state)
		return
	}
	i.mu.Lock()
	tree.visit(client, state, i.generation, i.shown)
	i.mu.Unlock()
	now := Inspection{Frame: state.Frame, Locals: tree.locals(ctx), Watches: i.Get().Watches, Pins: i.Get().Pins}
	now.held = i.readHeld(ctx, tree)
	if document, err := i.debugger.documents.Read(state.Frame.File); err == nil {
		now.Inline = inlineValues(document.Text, state.Frame, now.Locals)
	}
	// The locals are published first, because a watch may have to wait for the compiler.
	if i.debugger.Get().Stop.Is(state.Stop) {
		i.inspection.Set(now)
		now.Pins = tree.expressions(ctx, pinPath, dap.ForHover, i.Pins.Get())
		now.Watches = tree.expressions(ctx, watchPath, dap.ForWatch, i.Watches.Get())
	}
	if i.debugger.Get().Stop.Is(state.Stop) {
		i.inspection.Set(now)
	}
}

// showNoStop keeps the last rows while the program runs, so that a step does not flicker.
func (i *Inspector) showNoStop(ctx context.Context, state State) {
	old := i.Get()
	now := Inspection{held: i.readHeld(ctx, nil)}
	for _, expression := range i.Watches.Get() {
		now.Watches = append(now.Watches, VariableRow{Variable: dap.Variable{Name: expression}, Path: watchPath + expression})
	}
	if state.Active() {
		now.Locals = old.Locals
		if slices.Equal(i.Pins.Get(), rootNames(old.Pins)) {
			now.Pins = old.Pins
		}
		if slices.Equal(i.Watches.Get(), rootNames(old.Watches)) {
			now.Watches = old.Watches
		}
	}
	if old.Frame != now.Frame || !slices.Equal(old.Locals, now.Locals) || !slices.Equal(old.Watches, now.Watches) ||
		!slices.Equal(old.Pins, now.Pins) || !maps.EqualFunc(old.held, now.held, slices.Equal) {
		i.inspection.Set(now)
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
