//go:build linux

package coreclr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

func TestValues(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "values")
		for _, check := range []func(*session){scalars, collections, objects, spans, changes, hoisted, trouble} {
			check(s)
		}
		same(t, "exit code", s.finish(), 0)
	})
}

func scalars(s *session) {
	s.runTo("scalars")
	s.shows("", "result = 5", "letter = 233 'é'", "huge = 18446744073709551615", "third = 0.33333334", "price = -0.050",
		`text = "a \"b\"\n\\ ⚓"`, `essay = "`+strings.Repeat("x", 4096)+`"...`, "lights = Port | Stern", "unnamed = 4",
		"launched = {1892-10-26 13:05:00}", "absent = null", "zoned = {2020-01-02 03:04:05 +02:00}", "day = {2024-02-29}",
		"watch = {04:10:00}", "id = {00112233-4455-6677-8899-aabbccddeeff}", `fix = (59.9, ("Oslo", 1))`, "boxed = 17",
		"Gravity = 9.81", "Usual = Ketch")
	s.shows("fix", "Lat = 59.9", `Place = ("Oslo", 1)`)
	same(s.t, "types", []string{s.variable("boxed").Type, s.variable("absent").Type}, []string{"object {long}", "Lab.Rig?"})
	same(s.t, "a nullable's member", s.variable("launched", "Year").Value, "1892")
	whole := s.expression("essay,nq")
	whole["context"] = "clipboard"
	same(s.t, "the whole string", len(call[dap.EvaluateResponseBody](s.client, "evaluate", whole).Result), 10_000)
	same(s.t, "in hexadecimal", s.children(s.variable(), object{"format": object{"hex": true}})[0].Value, "0x00000005")
}

func collections(s *session) {
	s.runTo("collections")
	s.shows("jagged", "[0] = {int[1]}", "[1] = {int[2]}")
	s.shows("chart", `[0, 0] = "a"`, `[0, 1] = "b"`, `[1, 0] = "c"`, `[1, 1] = "d"`)
	s.shows("depths", `["bay"] = 4`, `["sound"] = 30`, "Raw View")
	s.shows("berths/[{Berth { Pier = 1, Side = north }}]", "Key = {Berth { Pier = 1, Side = north }}", "Value = Ketch")
	s.shows("marks", "[0] = 110 'n'", "[1] = 115 's'", "Raw View")
	s.shows("queue", "[0] = 2", "[1] = 3", "[2] = 4", "Raw View")
	s.shows("stack", "[0] = 2", "[1] = 1", "Raw View")
	s.shows("linked", "[0] = 7", "[1] = 8", "Raw View")
	s.shows("frozen", "[0] = 5", "[1] = 6", "Raw View")
	s.shows("hold/[0]", `Name = "tea"`, "Value = 2.5")
	s.shows("lazy/Results View", "[0] = 1", "[1] = 4", "[2] = 9")
	contains(s.t, "a sorted dictionary", fmt.Sprint(lines(s.children(s.variable("sorted")))), `"one"`, `"two"`, "Raw View")
	s.gives("jagged", "{int[2][]}", "shared", "Count = 1", "depths", "Count = 2", "frozen", "Length = 2", "stack,raw",
		"{System.Collections.Generic.Stack<int>}")
	same(s.t, "the raw view", s.variable("queue", "Raw View", "Non-Public members", "_head").Value, "1")
	for _, path := range [][]string{{"hold", "[0]", "Name"}, {"depths", `["sound"]`}, {"marks", "[1]"}, {"chart", "[1, 0]"}} {
		v := s.variable(path...)
		s.gives(v.EvaluateName, v.Value)
	}

	many := s.variable("many")
	same(s.t, "items", many.IndexedVariables, 1_000_000)
	same(s.t, "a page", lines(s.children(many, object{"filter": "indexed", "start": 999_998, "count": 5})),
		[]string{"[999998] = 999998", "[999999] = 999999"})
	same(s.t, "the named", lines(s.children(many, object{"filter": "named"})), []string{"Raw View"})
	same(s.t, "without paging", s.variable("many", "[More]", "[1000]").Value, "1000")
}

func objects(s *session) {
	s.runTo("objects")
	s.shows("", `hull = { Name = "Maud", Length = 36, Rig = Ketch, Tender = null, ... }`,
		"berth = {Berth { Pier = 3, Side = east }}", `anchor = bower at 0x0000001f {"rusty"}`,
		"flag = {red-white}", "chest = { items = {string[2]} }", `anonymous = { Knots = 7, Wind = "SW" }`,
		"failure = {System.IO.IOException: torn}")
	s.shows("hull", "Fee = 54.0", `Kind = "vessel"`, "Lab.IFloats.Draught = 3", "Length = 36", "length = 36",
		`Name = "Maud"`, "Planks = 40", "Rig = Ketch", "Tender = null", "_calls = 0", "Static members")
	s.shows("hull/Static members", "MaxCrew = 12", `Registry = "NIS"`)
	s.shows("chest", `[0] = "gold"`, `[1] = "map"`, "Size = 2", "Raw View")
	same(s.t, "the path", s.variable("hull", "Name").EvaluateName, "((Lab.Vessel)hull).Name")
	contains(s.t, "the address", s.variable("hull").MemoryReference, "0x")
}

func spans(s *session) {
	s.runTo("spans")
	s.shows("numbers", "[0] = 4", "[1] = 5", "[2] = 6", "Raw View")
	s.shows("names", `[0] = "y"`, `[1] = "z"`, "Raw View")
	s.shows("places/[1]", "Pier = 2", `Side = "b"`)
	s.shows("pointer", "* = 11")
	s.gives("word", `"board"`, "alias", "5", "numbers[2] + numbers.Length", "9", "word.Slice(1, 3)", `"oar"`,
		"numbers[1..]", "{int[2]}", "*pointer + 1", "12")
}

func changes(s *session) {
	s.runTo("change")
	set := func(parent dap.Variable, name, value string) object {
		return object{"variablesReference": parent.VariablesReference, "name": name, "value": value}
	}
	for _, c := range [][4]string{
		{"", "count", "count + 41", "42"}, {"", "label", "null", "null"}, {"", "label", `"new"`, `"new"`}, {
			"", "fee", "2.75m", "2.75",
		},
		{"", "maybe", "7", "7"}, {"", "rig", "Rig.Ketch", "Ketch"}, {
			"", "berth", `new Berth(8, "x")`, "{Berth { Pier = 8, Side = x }}",
		},
		{"berth", "Pier", "9", "9"}, {"boat", "Name", `"Maud"`, `"Maud"`}, {"list", "[1]", "6", "6"}, {"", "thing", "5", "5"},
	} {
		answer := call[dap.SetVariableResponseBody](s.client, "setVariable", set(s.variable(strings.Fields(c[0])...), c[1], c[2]))
		same(s.t, "the new "+c[1], answer.Value, c[3])
	}
	s.refuses("setVariable", set(s.variable(), "count", `"text"`), "Cannot implicitly convert")
	s.refuses("setVariable", set(s.variable("boat"), "Length", "1"), "read-only")
	s.do("setExpression", object{"expression": "count", "value": "count + 1", "frameId": s.top().Id})
}

func hoisted(s *session) {
	s.runTo("hoisted")
	contains(s.t, "the output", s.output("stdout"), "changed 43 new 2.75 7 Ketch 9 Maud 6 5")
	s.shows("", "seed = 12", "both = {Method = Lab.Shelves.Hoisted.AnonymousMethod()}", `after = "awake"`, "kept = 13")
	s.gives("kept += 2", "15", "both()", "27")
}

func trouble(s *session) {
	s.runTo("trouble")
	s.shows("trouble", "Calm = 1", "Circular = <Circular.get calls itself without end, so it was not run.>",
		"Leaks = 'Leaks' threw an exception of type 'System.InvalidOperationException'",
		"Spins = <The evaluation timed out after 1500 ms and was aborted.>")
	s.step("next", "trouble-over")
}

func TestSimpleExpressionsNeedNoCompiler(t *testing.T) {
	t.Parallel()
	s := launch(t, rig.SDK(t), "expressions")
	s.runTo("expressions")
	s.children(s.variable("this"))
	s.gives(simpleExpressions...)
	s.refuses("evaluate", s.expression("nowhere"), "does not exist")
	if strings.Contains(rig.Read(t, fmt.Sprintf("/proc/%d/maps", s.adapter.Pid())), "Microsoft.CodeAnalysis") {
		t.Error("the compiler was loaded")
	}
}
