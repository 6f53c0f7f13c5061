package debug

import (
	"context"
	"fmt"
	"maps"

	"flightdeck/dap"
)

const (
	// itemsPerPage is enough items to fill a tall panel. A page costs the same however long the list is.
	itemsPerPage = 100
	watchPath    = "watch\x00"
	pinPath      = "pin\x00"
)

// VariableRow is a row of a tree of values.
type VariableRow struct {
	dap.Variable
	// Path identifies the row from one stop to the next.
	Path  string
	Depth int
	Open  bool
	// Changed means that the variable had another value when this function last stopped.
	Changed bool
	// Failed means that the evaluation failed, and Value says why.
	Failed bool
	// More means that the row stands for the items of Path that are not listed yet.
	More bool
	// Past means that the row is a held value whose stop is over.
	Past bool

	parent int
}

// variableTree reads the rows of one frame, and asks the adapter for each only once.
type variableTree struct {
	client *dap.Session
	state  State
	shown  map[string]int

	generation int
	fetched    map[string]fetched
	// before and now hold the values at the previous stop and at this one, by function and path.
	before, now map[string]string
}

type fetched struct {
	variables []dap.Variable
	err       error
}

func (t *variableTree) visit(client *dap.Session, state State, generation int, shown map[string]int) {
	if client != t.client {
		t.before, t.now = map[string]string{}, map[string]string{}
	}
	if !state.Stop.Is(t.state.Stop) {
		maps.Copy(t.before, t.now)
		clear(t.now)
	}
	if !state.Stop.Is(t.state.Stop) || state.Frame.ID != t.state.Frame.ID || generation != t.generation {
		t.fetched = map[string]fetched{}
	}
	t.client, t.state, t.generation, t.shown = client, state, generation, maps.Clone(shown)
}

func (t *variableTree) once(key string, fetch func() ([]dap.Variable, error)) ([]dap.Variable, error) {
	got, done := t.fetched[key]
	if !done {
		got.variables, got.err = fetch()
		t.fetched[key] = got
	}
	return got.variables, got.err
}

// locals lists the first scope's variables, and then any other scope as a row to open.
func (t *variableTree) locals(ctx context.Context) (rows []VariableRow) {
	if t.state.Frame.ID == 0 || t.state.Frame.Label {
		return nil
	}
	scopes, err := t.once("scopes", func() ([]dap.Variable, error) { return t.client.Scopes(ctx, t.state.Frame.ID) })
	if err != nil {
		return []VariableRow{failedRow("", "", 0, err)}
	}
	for i, scope := range scopes {
		if i > 0 {
			rows = t.add(ctx, rows, VariableRow{Variable: scope, Path: "scope\x00" + scope.Name})
		} else if scope.Reference != 0 {
			rows = t.addChildren(ctx, rows, VariableRow{Variable: scope, Depth: -1})
		}
	}
	return rows
}

// has reports whether a reference belongs to the tree's stop.
func (t *variableTree) has(reference int) bool {
	_, err := t.client.Parent(reference)
	return err == nil
}

// expressions evaluates a list of expressions for a purpose, and gives their rows paths that start with prefix.
func (t *variableTree) expressions(ctx context.Context, prefix, purpose string, list []string) (rows []VariableRow) {
	for _, expression := range list {
		path := prefix + expression
		values, err := t.once(path, func() ([]dap.Variable, error) {
			value, err := t.client.Evaluate(ctx, t.state.Frame.ID, expression, purpose)
			return []dap.Variable{value}, err
		})
		if err != nil {
			rows = append(rows, failedRow(expression, path, 0, err))
		} else {
			rows = t.add(ctx, rows, VariableRow{Variable: values[0], Path: path})
		}
	}
	return rows
}

func failedRow(name, path string, depth int, err error) VariableRow {
	return VariableRow{Variable: dap.Variable{Name: name, Value: err.Error()}, Path: path, Depth: depth, Failed: true}
}

func (t *variableTree) add(ctx context.Context, rows []VariableRow, row VariableRow) []VariableRow {
	key := t.state.Frame.Name + "\x00" + row.Path
	old, seen := t.before[key]
	t.now[key], row.Changed = row.Value, seen && old != row.Value
	row.Open = row.Reference != 0 && t.shown[row.Path] > 0
	if row.Open {
		return t.addChildren(ctx, append(rows, row), row)
	}
	return append(rows, row)
}

func (t *variableTree) addChildren(ctx context.Context, rows []VariableRow, parent VariableRow) []VariableRow {
	addPage := func(page dap.Page) {
		children, err := t.once(fmt.Sprint(parent.Path, page), func() ([]dap.Variable, error) {
			return t.client.Variables(ctx, parent.Reference, page)
		})
		if err != nil {
			rows = append(rows, failedRow("", parent.Path, parent.Depth+1, err))
		}
		for _, child := range children {
			rows = t.add(ctx, rows, VariableRow{
				Variable: child, Path: parent.Path + "\x00" + child.Name, Depth: parent.Depth + 1, parent: parent.Reference,
			})
		}
	}
	listed, total, filter := max(t.shown[parent.Path], itemsPerPage), parent.Indexed, dap.Items
	if total == 0 { // netcoredbg counts an array's items as members
		total, filter = parent.Named, ""
	}
	if total <= itemsPerPage {
		addPage(dap.Page{})
		return rows
	}
	for start := 0; start < min(listed, total); start += itemsPerPage {
		addPage(dap.Page{Filter: filter, Start: start, Count: itemsPerPage})
	}
	if left := total - listed; left > 0 {
		more := dap.Variable{Name: "More…", Value: fmt.Sprintf("%d further items", left)}
		rows = append(rows, VariableRow{Variable: more, Path: parent.Path, Depth: parent.Depth + 1, More: true})
	}
	if filter == dap.Items {
		addPage(dap.Page{Filter: dap.Members})
	}
	return rows
}

// Shorten cuts a value to so many characters, and ends it in "…" if that leaves any out.
func Shorten(value string, characters int) string {
	for at := range value {
		characters--
		if characters < 0 {
			return value[:at] + "…"
		}
	}
	return value
}
