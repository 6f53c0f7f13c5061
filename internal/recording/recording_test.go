package recording_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"flightdeck/internal/proc"
	"flightdeck/internal/recording"
	"flightdeck/internal/replay"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing/tracer"
)

func TestMain(m *testing.M) { rig.Main(m) }

// run is a recording of testdata/Program.cs, whose lines are found by their marker comments.
type run struct {
	*recording.Recording
	t      *testing.T
	source string
}

// saved opens the file that version 1 of the format was first written as. It must never be made again.
func saved(t *testing.T) run {
	root, err := filepath.Abs("testdata")
	rig.Must(t, err)
	take, err := replay.Open("testdata/version1.fdrec", root)
	rig.Must(t, err)
	read, err := take.Read()
	rig.Must(t, err)
	return run{read, t, filepath.Join(root, "Program.cs")}
}

func fresh(t *testing.T, args ...string) run {
	return record(t, rig.Read(t, "testdata/Program.cs"), args...)
}

// record runs a program, which must fail exactly if it is given arguments.
func record(t *testing.T, source string, args ...string) run {
	rig.Slow(t)
	sample := daptest.Build(t, "Van", fstest.MapFS{
		"Program.cs": {Data: []byte(source)}, "nuget.config": {Data: []byte(rig.NoFeeds)},
		"Van.csproj": {Data: []byte(rig.ConsoleProject(t))},
	})
	config := launchjson.Config{"type": launchjson.DotNet, "program": sample.Assembly}
	take, err := replay.Record(t.Context(), config, tracer.Recording{Root: sample.Dir, Megabytes: recording.MinMegabytes})
	rig.Must(t, err)
	defer func() { rig.Must(t, take.Close()) }()
	cmd := rig.SDK(t).Command(append([]string{sample.Assembly}, args...)...)
	cmd.Env, cmd.Dir = config.Environ(), t.TempDir()
	if err := proc.Run(t.Context(), cmd); (err != nil) != (len(args) > 0) {
		t.Fatalf("the program with %q ended with %v", args, err)
	}
	read, err := take.Read()
	rig.Must(t, err)
	return run{read, t, sample.Source}
}

func (r run) place(marker string) recording.Place {
	r.t.Helper()
	place, err := r.Place(r.source, rig.LineOf(r.t, r.source, "// "+marker+"\n"), false)
	rig.Must(r.t, err)
	return place
}

func (r run) at(marker string) recording.Moment { return r.place(marker).Pass(0) }

// marker names a line by its marker, or else by its text.
func (r run) marker(line int) string {
	text := strings.Split(rig.Read(r.t, r.source), "\n")[line-1]
	_, marker, _ := strings.Cut(text, "// ")
	return cmp.Or(marker, strings.TrimSpace(text))
}

func (r run) value(m recording.Moment, expression string) string {
	v, err := r.Top(m).Evaluate(expression)
	if errors.Is(err, recording.ErrNeedsCode) {
		return "needs code"
	} else if err != nil {
		return err.Error()
	}
	return r.Top(m).Text(v)
}

func TestSavedAndFreshRecordingsAnswerAlike(t *testing.T) {
	for name, open := range map[string]func(*testing.T) run{"saved": saved, "fresh": func(t *testing.T) run { return fresh(t) }} {
		t.Run(name, func(t *testing.T) {
			r := open(t)
			checkValues(r)
			checkOrigins(r)
			checkSteps(r)
			checkFunctions(r)
		})
	}
}

func checkValues(r run) {
	for _, c := range [][3]string{
		{"start", "van", "null"}, {"load", "van.Load", "0"}, {"add", "van.Load", "15.00"}, {"add", "van.Parcels.Count", "0"},
		{"either", "van.Parcels[0]", "{Parcel { Label = crate, Weight = 15.00, Size = Large }}"},
		{"print", "van.Room", "unknown (it would run code)"}, {"print", "words", "{System.Text.StringBuilder}"},
		{"print", "words.Length", "needs code"}, {"print", "counts.Sum()", "needs code"}, {"print", "(long)most", "needs code"},
		// The delegate empties the list, and nothing looks at the list again.
		{"exit", "hidden", "unknown (last seen: Count = 1)"}, {"exit", "hidden.Count == 1", "unknown (library code may have changed it)"},
		{"print", "Van.Made + Van.Limit", "47"}, {"made", "Van.Made", "unknown (not recorded)"},
		{"print", "parcel.Size == Size.Large && parcel.Label != \"box\"", "true"}, {"print", "parcel == parcel", "needs code"},
		{"print", "van == van", "true"}, {"print", "nothing ?? -1", "-1"}, {"print", "nothing.HasValue", "false"}, {"print", "nothing < 1", "false"},
		{"print", "van?.Parcels[0].Label.Length", "5"}, {"print", "van is not null ? 'y' : 'n'", "121 'y'"},
		{"print", "fetched / 4", "3.75"}, {"print", "fetched / 7", "needs code"}, {"print", "fetched * 1.5m - 1", "21.500"}, {"print", "fetched > 1.5", "needs code"},
		{"print", "most / 4 + most % 4 * 0.5", "2"}, {"print", "most / 0", "it divides by zero"}, {"print", "2147483647 + most", "-2147483643"},
		{"print", "large + 1", "0"}, {"print", "large + most", "4294967301"}, {"print", "-large", "-4294967295"}, {"print", "1 << 33", "2"},
		{"print", "1e15 * most", "6E+15"}, {"print", "1f / 3", "0.33333334"}, {"print", "counts[3]", "the index 3 is out of range"},
		{"print", "missing.x", "missing.x is not among the recorded values here"}, {"print", "most +", "the expression is not complete"},
		{"caught", "failure", "{System.InvalidOperationException: too heavy}"},
	} {
		if got := r.value(r.at(c[0]), c[1]); got != c[2] {
			r.t.Errorf("at %s, %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
	h, err := r.History(r.t.Context(), r.place("count"), "i > 0", 1, 5)
	if err != nil || h.Total != 2 || len(h.Passes) != 1 || h.Passes[0].Number != 3 {
		r.t.Errorf("the history is %+v (%v)", h, err)
	}
	if _, err := r.History(r.t.Context(), r.place("count"), "j > 0", 0, 5); err == nil {
		r.t.Error("a condition with a wrong name gives an empty history")
	}
}

func checkFunctions(r run) {
	for name, want := range map[string]string{
		"Weigh": "Program.Weigh", "Program.Weigh(int)": "Program.Weigh", "Weigh( System.Int32 )": "Program.Weigh", "Fetch": "Program.Fetch",
		"Main(string[])": "Program.Main", "Refuse(Parcel)": "Program.Refuse", "Parcel.Parcel(string, decimal, Size)": "Parcel.new",
		"Van..ctor": "Van.new", "eigh": "none", "Van.Weigh": "none", "Weigh(long)": "none", "Weigh()": "none", "Van.new": "none",
		"Van.Room.get": "not run", "get_Room": "not run", "Room": "none", "Program<List<T>>.Weigh<U>": "Program.Weigh",
	} {
		got := "none"
		if place, err := r.Entry(name); err == nil && place.Passes() == 1 {
			got, _, _ = strings.Cut(r.Top(place.Pass(0)).Function, "(")
		} else if err == nil && place.Passes() == 0 {
			got = "not run"
		}
		if got != want {
			r.t.Errorf("the function %s is %s, want %s", name, got, want)
		}
	}
}

func checkOrigins(r run) {
	for _, c := range [][3]string{
		{"print", "van.Load", "load Load=15.00, record Parcel(string Label, decimal Weight, Size Size); Weight=15.00, parcel Weight=15.00, " +
			"fetch fetched=15.00, fetched return value=15.00, weighed return value=15.00, weigh weight=15.00: The value was made"},
		{"weigh", "count", "fetched count=6, fetch count=6, most most=6, count [2]=6: The value was made"},
		{"print", "either", "either either=6: Several values"},
		{"print", "parsed", "parse parsed=12: The value was made"},
		{"print", "Van.Made", "made Made=7: The value was made"},
		{"print", "van.Parcels[0]", "add [0]={Parcel"},
		{"caught", "failure", "throw failure={System.InvalidOperationException: too heavy}: The exception was thrown"},
	} {
		origin, err := r.Top(r.at(c[0])).Origin(c[1])
		var links []string
		for _, w := range origin.Writes {
			links = append(links, fmt.Sprintf("%s %s=%s", r.marker(w.Line), w.Name, w.Value))
		}
		if got := strings.Join(links, ", ") + ": " + origin.End; err != nil || !strings.HasPrefix(got, c[2]) {
			r.t.Errorf("at %s, the origin of %s is\n%s (%v)\nwant\n%s", c[0], c[1], got, err, c[2])
		}
	}
}

func checkSteps(r run) {
	for _, c := range []struct {
		from, to string
		move     func(recording.Moment, recording.Stride) (recording.Moment, bool)
		stride   recording.Stride
		times    int
	}{
		{"parcel", "fetch", r.Back, recording.Over, 1}, {"parcel", "fetched", r.Back, recording.Into, 6}, {"fetched", "yield", r.Back, recording.Over, 1},
		{"weighed", "fetched", r.Back, recording.Out, 1}, {"weighed", "fetch", r.Back, recording.Out, 2}, {"caught", "throw", r.Back, recording.Into, 3},
		{"fetch", "parcel", r.Forward, recording.Over, 1}, {"fetch", "yield", r.Forward, recording.Into, 2}, {"weigh", "parcel", r.Forward, recording.Out, 2},
	} {
		m := r.at(c.from)
		for range c.times {
			m, _ = c.move(m, c.stride)
		}
		if got := r.marker(r.Top(m).Line); got != c.to {
			r.t.Errorf("%d steps %s from %s end at %s, want %s", c.times, c.stride, c.from, got, c.to)
		}
	}
	var names []string
	for _, frame := range r.Stack(r.at("weigh"), r.Thread(r.at("weigh")), 0) {
		names = append(names, fmt.Sprint(frame.Function, frame.Awaits))
	}
	if want := "Program.Weigh(int count)false Program.Fetch(int count)false Program.Main(string[] args)true"; strings.Join(names, " ") != want {
		r.t.Errorf("the stack after an await is %s", names)
	}
	if _, marks := r.Timeline(0, r.End(), 1000); len(marks) != 1 || r.marker(r.Top(marks[0].Moment).Line) != "throw" || len(r.Lanes()) != 1 {
		r.t.Errorf("the timeline has the exceptions %v and the lanes %v", marks, r.Lanes())
	}
}

func TestAFullRingKeepsTheEndOfARunThatCrashes(t *testing.T) {
	r := fresh(t, "crash")
	loop := r.place("loop")
	if got := r.marker(r.Top(r.Last()).Line); got != "crash" || !r.HasLostStart() || r.place("start").Passes() != 0 || loop.Passes() < 50_000 {
		t.Fatalf("the recording ends at %s, and has %d passes of the loop: %v", got, loop.Passes(), r.Gaps())
	}
	for _, pass := range []int{1, loop.Passes() / 2, loop.Passes() - 1} {
		if got := r.value(loop.Pass(pass), fmt.Sprintf("i == %d && sum == i * (i - 1L) / 2", 2_000_000-loop.Passes()+pass)); got != "true" {
			t.Errorf("in pass %d, the loop's values are right: %s", pass, got)
		}
	}
	if got := r.value(r.Last(), "twin"); got != "unknown (dropped from the ring)" {
		t.Errorf("a value from before the ring's start is %s", got)
	}

	// A file that is cut or damaged gives the passes before that place, with the same values.
	file := filepath.Join(t.TempDir(), "run.fdrec")
	rig.Must(t, r.Tape().Save(file))
	whole := []byte(rig.Read(t, file))
	flipped := append([]byte{}, whole...)
	flipped[len(whole)/2] ^= 1
	for _, content := range [][]byte{whole[:len(whole)/2], flipped} {
		rig.Must(t, os.WriteFile(file, content, 0o600))
		take, err := replay.Open(file, filepath.Dir(r.source))
		rig.Must(t, err)
		read, err := take.Read()
		rig.Must(t, err)
		half := run{read, t, r.source}
		last := half.place("loop").Passes() - 1
		if last < loop.Passes()/3 || last > loop.Passes()/2 || !strings.Contains(fmt.Sprint(half.Gaps()), "damaged") ||
			half.value(half.place("loop").Pass(last), "sum") != r.value(loop.Pass(last), "sum") {
			t.Errorf("half a file has %d of %d passes: %v", last+1, loop.Passes(), half.Gaps())
		}
	}
}

func TestAFieldThatALibraryMayHaveSetLaterIsUnknown(t *testing.T) {
	r := record(t, `using static System.Linq.Expressions.Expression;
Order tracked = new(), own = new();
var save = Lambda<System.Action>(Assign(Field(Constant(tracked), "Id"), Constant(7))).Compile();
save();
System.Environment.Exit(0); // saved
class Order { public int Id = 1; }
`)
	for expression, want := range map[string]string{"tracked.Id": "unknown (last seen: 1)", "own.Id": "1"} {
		if got := r.value(r.at("saved"), expression); got != want {
			t.Errorf("%s is %s, want %s", expression, got, want)
		}
	}
}
