package replay_test

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/internal/proc"
	"flightdeck/internal/replay"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing/tracer"
)

func TestMain(m *testing.M) { rig.Main(m) }

func record(t *testing.T, sample daptest.Sample, megabytes int, args ...any) (launchjson.Config, *replay.Take) {
	t.Helper()
	config := launchjson.Config{"type": launchjson.DotNet, "request": "launch", "program": sample.Assembly, "cwd": sample.Dir, "args": args}
	take, err := replay.Record(t.Context(), config, tracer.Recording{Root: sample.Dir, Megabytes: megabytes})
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, take.Close()) })
	return config, take
}

// runPlainly runs a launch without a debugger, and gives what it printed.
func runPlainly(t *testing.T, config launchjson.Config) (string, error) {
	t.Helper()
	var output strings.Builder
	cmd := rig.SDK(t).Command(append([]string{config.Text("program")}, config.List("args")...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = config.Environ(), &output, &output
	err := proc.Run(t.Context(), cmd)
	return output.String(), err
}

// adapterFor starts the debug adapter behind a player of the take.
func adapterFor(t *testing.T, take *replay.Take) io.ReadWriteCloser {
	t.Helper()
	cmd, err := coreclr.Command(t.Context(), rig.SDK(t), func(string) {})
	rig.Must(t, err)
	adapter, err := dap.Spawn(cmd)
	rig.Must(t, err)
	return replay.Interpose(adapter, take)
}

func settle(t *testing.T, session *dap.Session) dap.State {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	state, err := session.Wait(ctx, func(state dap.State) bool { return state.Stop != nil || !state.Active() })
	rig.Must(t, err)
	rig.Must(t, state.Failure)
	return state
}

func start(t *testing.T, adapter io.ReadWriteCloser, config dap.Config, points ...dap.Point) *dap.Session {
	t.Helper()
	session := dap.Open(adapter, config)
	t.Cleanup(session.Close)
	rig.Must(t, session.SetPoints(t.Context(), dap.Points{List: points}))
	rig.Must(t, session.Start(t.Context()))
	return session
}

// The debugger reads these through their properties and proxies, which is slow and has no recorded counterpart.
var libraryType = regexp.MustCompile(`Exception|Time|^System\.(Func|Type)`)

// shown gives the text of each variable in the two innermost frames that have source, and of their children, by its path.
func shown(t *testing.T, session *dap.Session, stop *dap.Stop) map[string]string {
	t.Helper()
	values := map[string]string{}
	var list func(prefix string, variables []dap.Variable, depth int)
	list = func(prefix string, variables []dap.Variable, depth int) {
		for _, v := range variables {
			isLibrary := libraryType.MatchString(v.Type)
			if values[prefix+v.Name] = v.Value; v.Reference != 0 && depth < 2 && !v.IsView() && !isLibrary {
				children, err := session.Variables(t.Context(), v.Reference, dap.Page{})
				rig.Must(t, err)
				list(prefix+v.Name+"/", children, depth+1)
			}
		}
	}
	for depth, frame := range stop.Frames[:min(2, len(stop.Frames))] {
		// In a catch block, the debugger still lists the frame that threw.
		if frame.File == "" || depth > 0 && strings.Contains(frame.Name, "Risky") {
			break
		}
		locals, err := session.Locals(t.Context(), frame.ID)
		rig.Must(t, err)
		values[fmt.Sprint(depth, " line")] = fmt.Sprint(filepath.Base(frame.File), frame.Line)
		list(fmt.Sprint(depth, " "), locals, depth)
	}
	return values
}

type liveStop struct {
	dap.Frame
	thread int
	values map[string]string
}

// debugLive runs a recorded program under the debugger, and gives what that showed at each line with a marker.
func debugLive(t *testing.T, sample daptest.Sample) (stops []liveStop, take *replay.Take, printed string) {
	var points []dap.Point
	for _, file := range []string{sample.Source, filepath.Join(sample.Dir, "Kit.cs")} {
		for i, line := range strings.Split(rig.Read(t, file), "\n") {
			if strings.HasSuffix(line, "// stop") {
				points = append(points, dap.Point{Key: fmt.Sprint(file, i), File: file, Line: i + 1})
			}
		}
	}
	config, take := record(t, sample, 16)
	var printing sync.Mutex
	session := start(t, adapterFor(t, take), dap.Config{Type: "coreclr", Arguments: config, Output: func(category, text string) {
		printing.Lock()
		defer printing.Unlock()
		if category != "console" {
			printed += text
		}
	}}, points...)
	for state := settle(t, session); state.Stop != nil; state = settle(t, session) {
		stops = append(stops, liveStop{state.Stop.Frames[0], state.Stop.Thread, shown(t, session, state.Stop)})
		rig.Must(t, session.Continue(t.Context(), 0))
	}
	session.Close()
	return stops, take, strings.ReplaceAll(printed, "\r", "")
}

func TestSeededMomentsHaveTheDebuggersValues(t *testing.T) {
	rig.Slow(t)
	rounds, stopEvery := uint64(1), 8
	if rig.Long() {
		rounds, stopEvery = 3, 1
	}
	for seed := range rounds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { compareWithDebugger(t, seededProgram(t, seed, len(statements), stopEvery)) })
	}
}

func compareWithDebugger(t *testing.T, sample daptest.Sample) {
	stops, take, printed := debugLive(t, sample)
	if plain, err := runPlainly(t, launchjson.Config{"program": sample.Assembly}); err != nil || plain != printed {
		t.Fatalf("recorded, the program printed %q, and otherwise %q (%v)", printed, plain, err)
	}
	read, err := take.Read()
	rig.Must(t, err)
	session := start(t, replay.Alone(take, ""), dap.Config{})
	settle(t, session)
	// taken counts the passes of each line on each thread that have been compared.
	taken, equal, unknown, wrong := map[string]int{}, 0, map[string]int{}, map[string]bool{}
	for _, stop := range stops {
		place, err := read.Place(stop.File, stop.Line, false)
		rig.Must(t, err)
		key := fmt.Sprint(stop.File, stop.Line, stop.thread)
		for taken[key] < place.Passes() && read.Thread(place.Pass(taken[key])) != stop.thread {
			taken[key]++
		}
		if taken[key]++; taken[key] > place.Passes() {
			t.Fatalf("the debugger stopped at %s more often than is recorded", key)
		}
		rig.Must(t, session.GoTo(t.Context(), read.ID(place.Pass(taken[key]-1))))
		recorded := shown(t, session, settle(t, session).Stop)
		for name, live := range stop.values {
			switch past, has := recorded[name]; {
			case past == live:
				equal++
			case strings.Contains(past, "unknown") || !has && strings.Contains(name, "/"):
				unknown[name+" "+past[:min(len(past), 18)]]++
			case past == "{System.Threading.Thread}" || past == "{System.Func<int, int>}": // only its identity is recorded
			case strings.HasSuffix(name, "$exception"): // a recording has it at the throw, and not in the filters after that
			case !wrong[name]:
				wrong[name] = true
				t.Errorf("%s:%d: %s was %s, but the recording says %q", filepath.Base(stop.File), stop.Line, name, live, past)
			}
		}
	}
	t.Logf("%d stops, %d equal values, and these unknown: %v", len(stops), equal, unknown)
	missed := 0
	for _, count := range unknown {
		missed += count
	}
	if missed*5 > equal {
		t.Errorf("%d values are unknown, beside %d that are known", missed, equal)
	}
}

func TestOnlyTheEvaluatingThreadIsLeftOutOfThePast(t *testing.T) {
	rig.Slow(t)
	sample := build(t, `using System.Threading;
static class Program
{
static int Beside()
{
var other = new Thread(() => Kit.Bump(ref Kit.Shared, 1));
other.Start();
other.Join();
Kit.Bump(ref Kit.Shared, 10);
return Kit.Shared;
}
static void Main() => Thread.Yield(); // here
}
`)
	config, take := record(t, sample, 16)
	session := start(t, adapterFor(t, take), dap.Config{Type: "coreclr", Arguments: config},
		dap.Point{Key: "here", File: sample.Source, Line: sample.Line("here")})
	stop := settle(t, session).Stop
	result, err := session.Evaluate(t.Context(), stop.Frames[0].ID, "Beside()", "repl")
	rig.Must(t, err)
	read, err := take.Read()
	rig.Must(t, err)
	kit := filepath.Join(sample.Dir, "Kit.cs")
	place, err := read.Place(kit, rig.LineOf(t, kit, "target += by;"), false)
	rig.Must(t, err)
	if result.Value != "11" || place.Passes() != 1 || read.Thread(place.Pass(0)) == stop.Thread {
		t.Errorf("the call gave %s and left %d passes; want 11, and the other thread's pass alone", result.Value, place.Passes())
	}
}
