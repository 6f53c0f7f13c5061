//go:build linux

package coreclr_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

var simpleExpressions = []string{
	"a + 2 * -a % 4", "7", "a / 2 + half", "4.5", "wide >> 38 | 1", "5", "bits - 241", "4294967295", "small + small", "400",
	"(byte)(small + small)", "144", "(int)-2.9", "-2", "1m / 8", "0.125", "'a' + 1", "98", "a > 3 ? word : null", `"keel"`,
	"none ?? a", "9", "none + 1", "null", "none < 1", "false", "nothing?.Tender.Length ?? -1", "-1", "boat?.Length", "39",
	"word[1]", "101 'e'", `word + "s" == "keels"`, "true", "word.Substring(1, 2).ToUpper()", `"EE"`,
	"_fleet[1].Rig == Rig.Ketch", "true",
	"Rig", "Ketch", "tide == Tide.Flood", "true", "(Rig)1", "Ketch", "floats.Draught", "3", "((Hull)boxed).Kind", `"vessel"`,
	"boxed is IFloats && nothing is null", "true", "boxed == boat", "true", "name", `"Oslo"`, "s_visits + Berths(1)", "6",
	"Vessel.Registry.Length + Vessel.MaxCrew", "15", "Vessel.Secret(a)", "10", "System.Math.Min(a, 2)", "2",
	"manifest[1].Value * 2", "20",
	"boat.Planks", "40", "bits,h", "0x000000f0", "word,nq", "keel",
}

var compiledExpressions = []string{
	"_fleet.Where(v => v.Length > a * 3).Select(v => v.Name).Single()", `"Fram"`,
	"(from item in manifest where item.Value > Berths(1) select item.Name).First()", `"silk"`,
	"rows.Max(row => row.Double) + rows[0].Name", `"78Fram"`,
	"_fleet.GroupBy(v => v.Rig).Select(g => new { g.Key, Count = g.Count() }).Last()", "{ Key = Ketch, Count = 1 }",
	"boxed is Vessel { Length: > 30, Name: var name } ? name : \"\"", `"Fram"`,
	"a switch { < 5 => Tide.Ebb, _ => tide }", "Flood",
	`$"{word,6}|{half:P0}|{name}"`, `"  keel|50 %|Oslo"`,
	`$"{ReferenceEquals(word, word)}"`, `"True"`,
	"new Vessel(word, a) { Rig = Rig }.Fee", "13.5",
	"new Manifest(manifest).Count + Max(a, 10) + new StringBuilder(\"ab\").Length", "14",
	"pair.Word + pair.Count + triple(2)", `"two26"`,
	"boat.Hail(a) + boat._calls + nameof(boat)", `"9 x10boat"`,
	"typeof(TName) == typeof(string) && local.Entries.Sum() == 3", "true",
	`int.TryParse("12", out var parsed) ? parsed : 0`, "12",
	"System.Text.Json.JsonSerializer.Serialize(manifest[0]),nq", `{"Name":"tea","Value":2.5}`,
	"await Task.FromResult(a) + 1", "10",
	"loose.Length + 1", "5", `loose == "ROPE".ToLower()`, "true",
	"log.Clear().Append(a).ToString()", `"9"`,
	"manifest.Clear()", "Expression has been evaluated and has no value",
	"GC.Collect()", "Expression has been evaluated and has no value",
	"manifest.Count", "0",
	"a = 10;", "10",
}

func TestExpressions(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "expressions")
		s.runTo("expressions")
		s.gives(simpleExpressions...)
		s.gives(compiledExpressions...)
		query := call[dap.Variable](s.client, "evaluate", s.expression("_fleet.Select(v => v.Length),results"))
		same(t, "a query's results", lines(s.children(query)), []string{"[0] = 39", "[1] = 21"})
		s.gives("boat.Call() + new[] { 0 }[0]", "1", "boat.Call()", "2")
		for expression, reason := range map[string]string{
			"a +": "CS1733", "boat.Sink()": "CS1061", "word - 1": "CS0019", "a / (a - a)": "DivideByZeroException",
			"word[9]":        "IndexOutOfRange",
			"nothing.Length": "NullReferenceException", "(string)boxed": "InvalidCastException",
			"int.Parse(word)": "FormatException", " ": "no expression",
		} {
			s.refuses("evaluate", s.expression(expression), reason)
		}
		for text, want := range map[string]string{
			"boat.Le": "Length", "1 + wo": "word", "_fleet[0].Tender?.Ha": "Hail", "_fleet.Whe": "Where", "Tide.": "Ebb",
			"StringB": "StringBuilder", "pair.W": "Word",
		} {
			targets := call[dap.CompletionsResponseBody](s.client, "completions",
				object{"frameId": s.top().Id, "text": text, "column": len(text) + 1}).Targets
			if !slices.ContainsFunc(targets, func(item dap.CompletionItem) bool { return item.Label == want }) {
				t.Errorf("completions of %s: got %v, want %s", text, targets, want)
			}
		}
		s.finish()
		contains(t, "the output", s.output("stdout"), "a is 10")
	})
}

func TestCallingLocalFunctions(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "breakpoints")
		s.runTo("local-function")
		s.gives("Course(10)", "16", "new[] { 1, 2 }.Sum(turn => Course(turn))", "15")
		s.refuses("evaluate", s.expression("Twice(1)"), "'Twice' does not exist")
		s.runTo("local-functions")
		s.gives("Deeper(Twice(3))", `"11m"`, "new[] { 1, 2 }.Select(Twice).Sum()", "6")
		s.refuses("evaluate", s.expression(`Twice("1")`), "CS1503")
		contains(t, "completions",
			string(s.do("completions", object{"frameId": s.top().Id, "text": "Twi", "column": 4})), `"Twice"`)
	})
}

func TestEvaluationsThatNeverReturn(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "expressions", object{"evaluationTimeout": 300})
		s.runTo("expressions")
		for _, expression := range []string{
			"Thread.Sleep(-1)", "Monitor.Enter(s_gate)", "new Trouble().Spins", "new TaskCompletionSource<int>().Task.Result",
		} {
			s.refuses("evaluate", s.expression(expression), "timed out after 300 ms and was aborted")
		}
		// This one blocks in native code, beyond the reach of an abort, until it gets its line.
		s.refuses("evaluate", s.expression("Console.ReadLine()"), "timed out")
		s.gives("a", "9")
		s.do("flightdeck/input", object{"text": "\n"})
		same(t, "exit code", s.finish(), 0)
	})
}

// The interpreter must agree with the compiler, which an expression is forced through by an array around it.
func TestTheInterpreterAgreesWithTheCompiler(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	s := launch(t, rig.SDK(t), "expressions")
	s.runTo("expressions")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string { return strings.Fields(words)[random.IntN(len(strings.Fields(words)))] }
	operand := func() string {
		return strings.TrimPrefix(pick("_ _ _ _ - ~ (int) (uint) (short) (double) (decimal)"), "_") +
			pick("a wide bits small half word[0] boat.Fee none")
	}
	for range 40 {
		expression := fmt.Sprintf("%s %s %s", operand(), pick("+ - * / % << >> & | ^ < >= =="),
			pick(operand()+" 3 -2 5u 7L 1.5f 2m"))
		direct, compiled := s.try("evaluate", s.expression(expression)), s.try("evaluate",
			s.expression("new object[] { "+expression+" }[0]"))
		if direct.Success != compiled.Success {
			t.Errorf("%s: interpreted %q, compiled %q", expression, direct.Message, compiled.Message)
		} else if direct.Success {
			got, want := decode[dap.EvaluateResponseBody](t, direct.Body), decode[dap.EvaluateResponseBody](t, compiled.Body)
			same(t, expression, got.Result, want.Result)
			if got.Result != "null" {
				same(t, "the type of "+expression, got.Type, want.Type)
			}
		}
	}
}
