package dap_test

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/dap/netcoredbg"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// flight is one debug session on the sample program, with a record of what the session has reported.
type flight struct {
	*dap.Session
	daptest.Sample
	t       *testing.T
	ctx     context.Context
	adapter *dap.Adapter
	own     bool

	mu       sync.Mutex
	output   strings.Builder
	stops    []*dap.Stop
	observed map[string][]string
	bindings map[string]dap.Binding
}

// underBothAdapters runs a test under our adapter, and under one that leaves
// hit counts, logpoints and observers to the client.
func underBothAdapters(t *testing.T, scene string, test func(*flight)) {
	t.Parallel()
	t.Run("own", func(t *testing.T) { test(underOwnAdapter(t, scene)) })
	t.Run("netcoredbg", func(t *testing.T) { test(openFlight(t, netcoredbg.Command(daptest.StandIn(t), rig.SDK(t)), scene)) })
}

func underOwnAdapter(t *testing.T, scene string) *flight {
	cmd, err := coreclr.Command(t.Context(), rig.SDK(t), func(string) {})
	rig.Must(t, err)
	f := openFlight(t, cmd, scene)
	f.own = true
	return f
}

func openFlight(t *testing.T, cmd *exec.Cmd, scene string, changes ...func(*dap.Config)) *flight {
	f := &flight{Sample: daptest.BuildSample(t), t: t, observed: map[string][]string{}, bindings: map[string]dap.Binding{}}
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	t.Cleanup(cancel)
	var err error
	f.adapter, err = dap.Spawn(cmd)
	rig.Must(t, err)
	config := dap.Config{
		Type: "coreclr", Arguments: map[string]any{"program": f.Assembly, "args": []string{scene}, "cwd": f.Dir},
		Output: func(_, text string) { f.record(func() { f.output.WriteString(strings.ReplaceAll(text, "\r", "")) }) },
		Bound:  func(key string, binding dap.Binding) { f.record(func() { f.bindings[key] = binding }) },
		Changed: func(state dap.State) {
			f.record(func() {
				if state.Stop != nil && !slices.Contains(f.stops, state.Stop) {
					f.stops = append(f.stops, state.Stop)
				}
			})
		},
	}
	for _, change := range changes {
		change(&config)
	}
	f.ctx, f.Session = ctx, dap.Open(f.adapter, config)
	t.Cleanup(f.Close)
	return f
}

func (f *flight) record(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *flight) printed() (text string) {
	f.record(func() { text = f.output.String() })
	return text
}

func (f *flight) at(marker string) dap.Point {
	return dap.Point{Key: marker, File: f.Source, Line: f.Line(marker)}
}

func (f *flight) observer(key, marker, expression string) dap.Point {
	return dap.Point{Key: key, File: f.Source, Line: f.Line(marker), Observer: &dap.Observer{
		Expressions: []string{expression},
		Seen: func(seen dap.Observation) {
			value := "skipped"
			if !seen.Skipped {
				value = seen.Values[0].Value
			}
			if !seen.Skipped && seen.Values[0].Error != "" {
				value = "error"
			}
			f.record(func() { f.observed[key] = append(f.observed[key], value) })
		},
	}}
}

func (f *flight) set(points ...dap.Point) {
	f.t.Helper()
	rig.Must(f.t, f.SetPoints(f.ctx, dap.Points{List: points}))
}

func (f *flight) start(points ...dap.Point) {
	f.t.Helper()
	f.set(points...)
	rig.Must(f.t, f.Start(f.ctx))
}

func (f *flight) settle() dap.State {
	f.t.Helper()
	state, err := f.Wait(f.ctx, func(s dap.State) bool { return s.Stop != nil || !s.Active() })
	rig.Must(f.t, err)
	return state
}

// expectStop waits for a stop, and checks its reason and its marked line.
func (f *flight) expectStop(reason, marker string) dap.Frame {
	f.t.Helper()
	state := f.settle()
	if state.Stop == nil || state.Stop.Reason != reason || state.Stop.Frames[0].Line != f.Line(marker) {
		f.t.Fatalf("want a %s at %s (line %d); the program is %s at %+v\n%s", reason, marker, f.Line(marker),
			state.Phase, state.Stop, f.printed())
	}
	return state.Stop.Frames[0]
}

func (f *flight) expectExit() {
	f.t.Helper()
	if state := f.settle(); state.ExitCode == nil || *state.ExitCode != 3 {
		f.t.Fatalf("want the exit code 3; the program is %s at %+v (%v)", state.Phase, state.Stop, state.Failure)
	}
}

func (f *flight) value(expression string) dap.Variable {
	f.t.Helper()
	value, err := f.Evaluate(f.ctx, f.State().Stop.Frames[0].ID, expression, dap.ForWatch)
	rig.Must(f.t, err)
	return value
}

func (f *flight) expectValue(expression, want string) {
	f.t.Helper()
	if got := f.value(expression).Value; got != want {
		f.t.Fatalf("%s = %s, want %s", expression, got, want)
	}
}

func (f *flight) expectObserved(key, want string) {
	f.t.Helper()
	var got string
	f.record(func() { got = strings.Join(f.observed[key], " ") })
	if got != want {
		f.t.Fatalf("the observer %s saw %q, want %q", key, got, want)
	}
}

func (f *flight) do(move func(context.Context, int) error) {
	f.t.Helper()
	rig.Must(f.t, move(f.ctx, 0))
}

func expectCode(t *testing.T, err error, code string) {
	t.Helper()
	if failure, ok := err.(*dap.Error); !ok || failure.Code != code { //nolint:errorlint // the code must not be buried
		t.Fatalf("got the error %v, want one with the code %s", err, code)
	}
}
