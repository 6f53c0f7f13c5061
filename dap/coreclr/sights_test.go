//go:build linux

package coreclr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

func sights(t *testing.T, sdk dotnet.SDK, scenario string, options ...object) *session {
	t.Helper()
	s := initialize(t, sdk, "Sights")
	s.launch(append([]object{{"args": []string{scenario}}}, options...)...)
	return s
}

func TestValuesAreWhatTheProgramHas(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := sights(t, sdk, "objects")
		checks := []func(*session){withoutCode, members, emittedClasses, sequences, largeCollections, structResults, namesakes}
		for _, check := range checks {
			check(s)
		}
		same(t, "exit code", s.finish(), 0)
	})
}

func withoutCode(s *session) {
	s.runTo("objects")
	noCode := object{"runCode": false}
	locals := s.children(s.scope(s.top()), noCode)
	ticker := locals[slices.IndexFunc(locals, func(v dap.Variable) bool { return v.Name == "ticker" })]
	same(s.t, "an object whose ToString has an effect", ticker.Value, "{ Twice = 0, Ticks = 0, ... }")
	same(s.t, "its members", lines(s.children(ticker, noCode)),
		[]string{"Next = <Not evaluated, because this client may not run the program's code.>", "Ticks = 0", "Twice = 0"})
	for _, expression := range []string{"ticker.Next", "ticker.Ticks = 9"} {
		s.refuses("evaluate", object{"expression": expression, "frameId": s.top().Id, "runCode": false}, "may not run")
	}
	s.gives("ticker.Ticks", "0")
}

func members(s *session) {
	s.shows("pump", `fuel = "diesel"`, "Position = { X = 0 }")
	s.gives("book", `{ Id = 7, Title = "Sea Room", Pages = 391, Author = {Sights.Pump}, ... }`, "version", "version 1")
	s.shows("trio", "[0] = 5", "[1] = 0", "[2] = 7", "Raw View")
	s.shows("names", "[0] = null", `[1] = "mid"`, "[2] = null", "Raw View")
	s.shows("spots/[1]", "X = 3")
	s.shows("packet/Header", "[0] = 0", "[1] = 0")
	s.shows("packed", "High = 1", "Low = 2", "Raw View")
	same(s.t, "a JsonArray", lines(s.children(s.variable("json")))[:2], []string{"[0] = 1", `[1] = "two"`})
	s.gives("trio[1] = 77", "77")
	s.do("setVariable", object{"variablesReference": s.variable("spots", "[1]").VariablesReference, "name": "X", "value": "8"})
	// The property gives a copy, so a change to it would be lost.
	s.refuses("setVariable", object{
		"variablesReference": s.variable("pump", "Position").VariablesReference, "name": "X", "value": "8",
	}, "CS1612")
}

func emittedClasses(s *session) {
	s.set("proxies", object{"condition": "blog.Posts > 0 && i == 1"})
	s.reach("breakpoint", "proxies")
	contains(s.t, "the output", s.output("stdout"), "sees 77 8 0")
	s.gives("blog.Posts", "42", "mock.Reading", "42")
	s.shows("blog", "Posts = 42")
	s.shows("mock", "Reading = 42")
	same(s.t, "the type", s.variable("blog").Type, "Sights.Blog {Proxies.BlogProxy}")
}

func (s *session) typed(expression string) (result string, children []string) {
	s.t.Helper()
	answer := call[dap.EvaluateResponseBody](s.client, "evaluate",
		object{"expression": expression, "frameId": s.top().Id, "context": "repl"})
	return answer.Result, lines(s.children(dap.Variable{VariablesReference: answer.VariablesReference}))
}

func sequences(s *session) {
	s.runTo("sequences")
	result, children := s.typed("items.Select(x => x.Title)")
	same(s.t, "a query in the console", append(children, result),
		[]string{`[0] = "Fram"`, `[1] = "Maud"`, `Count = 2 ["Fram", "Maud"]`})
	result, children = s.typed("endless")
	contains(s.t, "an endless sequence", result+children[len(children)-1], "Count > 100000 [1, 1,", "[Cut] = The sequence goes on")
	s.typed("table")
	s.children(s.variable("table"))
	s.gives("table.Queries", "0")
	s.shows("table/Results View", "[0] = 1")
}

func largeCollections(s *session) {
	s.runTo("large")
	for _, name := range []string{"linked", "queue", "observed", "sorted", "immutable"} {
		collection := s.variable(name)
		same(s.t, "the items of "+name, collection.IndexedVariables, 5000)
		page := s.children(collection, object{"filter": "indexed", "start": 1500, "count": 2})
		end := s.children(collection, object{"filter": "indexed", "start": 4999, "count": 2})
		same(s.t, "pages of "+name, lines(append(page, end...)), []string{"[1500] = 1500", "[1501] = 1501", "[4999] = 4999"})
	}
	// The proxy's array is a copy, so a change to it would be lost.
	s.refuses("setVariable", object{
		"variablesReference": s.variable("queue").VariablesReference, "name": "[0]", "value": "8",
	}, "read-only")
}

func structResults(s *session) {
	results := func(next string, want ...string) {
		s.t.Helper()
		s.step("next", next)
		var got []string
		for _, line := range lines(s.children(s.variable())) {
			if _, value, isResult := strings.Cut(line, " returned = "); isResult {
				got = append(got, value)
			}
		}
		same(s.t, "the results before @"+next, got, want)
	}
	s.runTo("small-results")
	results("wide-result", "{Narrow { A = 1, B = 2, C = 3 }}", "{Mixed { Ratio = 0.5, Count = 7, Weight = 2.25 }}",
		"{Named { Name = nn, Size = 4 }}")
	s.gives("$ReturnValue.Name + $ReturnValue1.C", `"nn3"`)
	results("framework-results", "{Wide { First = 1, Inner = Named { Name = ww, Size = 2 }, Price = 3.5, Last = 4 }}", "true")
	results("span-results", "5", "null", `(1, "one")`, "{2024-02-29}")
	results("results-over", `"board"`, "5", "{int[2]}", "2")
	s.gives("$ReturnValue3[1]", "6")
}

func namesakes(s *session) {
	s.runTo("not-captured")
	s.refuses("evaluate", s.expression("Count"), "not captured")
	s.runTo("twice")
	s.gives("xs.Sum(x => x.X)", "5")
	s.runTo("logged")
	s.gives("xs.ToArray()", "{Sights.Spot[2]}")
}

// refusesRecursion checks that a getter which recurses without end is stopped, when it runs unasked for a data tip.
func (s *session) refusesRecursion(getter string) {
	s.t.Helper()
	s.refuses("evaluate", object{"expression": getter, "frameId": s.top().Id, "context": "hover"}, "was aborted")
}

func TestLookingAtValuesDoesNoHarm(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := sights(t, sdk, "hazards")
		s.runTo("hazards")
		s.shows("", "first = {Link { Name = a, Next = Link { Name = b, Next = Link { ... } } }}",
			"second = {Link { Name = b, Next = Link { Name = a, Next = Link { ... } } }}",
			"slow = { Runs = 1 }", "loops = {Sights.Loops}", "detours = {Sights.Detours}", "ring = { Next = {Sights.Ring} }")
		for _, member := range s.children(s.variable("loops")) {
			if want := map[byte]string{'P': "calls itself without end", 'T': "The evaluation "}[member.Name[0]]; want != "" {
				contains(t, member.Name, member.Value, want)
			}
		}
		s.refuses("evaluate", s.expression("new[] { loops }.Sum(each => each.Tick)"), "was aborted")
		s.gives("Loops.Depth(60)", "60")
		for _, getter := range []string{"Callback", "Lambda", "Reflection", "Joined", "Enumerated"} {
			s.refusesRecursion("detours." + getter)
		}
		s.gives("detours.Wide", "5000")
		s.step("next", "hazards-again")
		same(t, "a slow ToString, at the next stop", s.variable("slow").Value, "{ Runs = 1 }")
		same(t, "exit code", s.finish(), 0)
		contains(t, "the output", s.output("stdout"), "survived")
	})
}

// The calls here would never end, and may take as long as they like, so only giving way lets the test go on.
func TestASlowCallGivesWay(t *testing.T) {
	t.Parallel()
	s := sights(t, rig.SDK(t), "hazards", object{"evaluationTimeout": 10 * patience.Milliseconds()})
	s.runTo("hazards")
	begin := func(context string, times int) int {
		sent := s.send("evaluate", object{"expression": "slow.ToString()", "frameId": s.top().Id, "context": context})
		s.await("the call", 0, func(m message) bool {
			return m.Event == "output" && strings.Count(s.output("stdout"), "slow has begun") == times
		})
		return sent
	}
	watch := begin("watch", 1)
	s.step("next", "hazards-again")
	contains(t, "the watch", s.await("its answer", 0, func(m message) bool { return m.RequestSeq == watch }).Message, "in the way")
	begin("repl", 2)
	s.do("disconnect", nil)
}

func TestAStackOverflowCanBeLookedAt(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := sights(t, sdk, "overflow")
		s.reach("exception", "")
		contains(t, "the exception", string(s.do("exceptionInfo", object{"threadId": s.stop.ThreadId})),
			"System.StackOverflowException")
		s.children(s.variable("$exception"))
		// The stack may have run out before a call had its frame, and the top frame must then be the caller's.
		same(t, "the top frame", s.where(s.top()), "overflow")
		s.gives("depth > 1000", "true")
		s.refuses("evaluate", s.expression("depth.ToString()"), "has overflowed")
		// The runtime prints this when a call is started on the full stack, and the call then hangs.
		if strings.Contains(s.output(""), "on the same thread again") {
			t.Error("code was run on the thread")
		}
	})
}

func TestImplicitEvaluationCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	s := sights(t, rig.SDK(t), "objects", object{"expressionEvaluationOptions": object{"allowImplicitFuncEval": false}})
	s.runTo("objects")
	s.shows("ticker", "Next = <Not evaluated, because implicit evaluation is off. Evaluate it in the console.>",
		"Ticks = 0", "Twice = 0")
	s.refuses("evaluate", object{"expression": "ticker.Next", "frameId": s.top().Id, "context": "hover"}, "is off")
	s.gives("ticker.Next", "1")
}

func TestVisualBasic(t *testing.T) {
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Basic")
	s.launch()
	s.runTo("basic-async")
	var names []string
	for _, local := range s.children(s.variable()) {
		names = append(names, local.Name)
	}
	slices.Sort(names)
	same(t, "the locals", names, []string{"fare", "knots", "miles", "port", "this", "toll"})
	s.gives("knots", "7", "miles + toll", "19", `$"{port} {_name}"`, `"Oslo Ada"`)
	s.runTo("basic-closure")
	s.gives("fee + pier", "5")
}
