package coverage_test

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/coverage"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

// The steps share one cockpit, because loading and building the solution costs more than all of them. Each leaves the
// files as it has found them.
func TestSeededEditsOfAShop(t *testing.T) {
	rig.Slow(t)
	s := openShop(t)
	s.agent.Call("get_coverage", agenttest.Args{"file": pricing}).Expect(t, "data.lines", "[]")
	if first := s.run(t, tests.Request{Affected: true}); !first.Good() || first.Skipped != 1 || s.failAlone(t) != "" {
		t.Fatalf("the first run has %v, with the failures %q and %v", first.Tally, methods(first.Tests, failed), first.Problems)
	}
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"each line has its tests", s.eachLineHasItsTests},
		{"the export", s.exports},
		{"a later session", s.isStored},
		{"edits dim what they can reach", s.editsDim},
		{"a killed host names its test", s.survivesAKill},
		{"under the debugger", s.debugs},
		{"edits affect what they can reach", s.editsAffect},
		{"no mutation goes unnoticed", s.mutations},
		{"the windows", s.windows},
	} {
		t.Run(step.name, func(t *testing.T) {
			s.agent = agenttest.Join(t, agenttest.NewServer(s.Cockpit))
			step.run(t)
		})
	}
}

var (
	marker   = regexp.MustCompile(`// by (.*)`)
	testName = regexp.MustCompile(`[\w*-]+(\([^)]*\))?`)
)

// testsByLine gives the names that get_coverage has for each line, without their namespace and class.
func (s *shop) testsByLine(file string) map[int][]string {
	lines := map[int][]string{}
	for _, line := range s.agent.Call("get_coverage", agenttest.Args{"file": file}).List("data.lines") {
		names := []string{}
		for _, name := range line.List("tests") {
			names = append(names, strings.SplitN(name.Text(""), ".", 3)[2])
		}
		lines[line.Int("line")] = slices.Sorted(slices.Values(names))
	}
	return lines
}

func (s *shop) eachLineHasItsTests(t *testing.T) {
	s.while(t, "meet", func() { s.run(t, tests.Request{}) })
	for _, file := range []string{pricing, cart, caches} {
		lines := s.testsByLine(file)
		for i, line := range strings.Split(rig.Read(t, s.Abs(file)), "\n") {
			got, listed := lines[i+1]
			switch match := marker.FindStringSubmatch(line); {
			case match == nil && listed && (strings.Trim(line, " {}") == "" || strings.Contains(line, "Excluded")):
				t.Errorf("%s:%d is listed", file, i+1)
			case match == nil:
			case !listed || match[1] == "*" && len(got) != 1: // a static initialiser runs for whichever test comes first
				t.Errorf("%s:%d has %q", file, i+1, got)
			case match[1] != "*":
				want := slices.Sorted(slices.Values(testName.FindAllString(strings.TrimPrefix(match[1], "-"), -1)))
				expect(t, fmt.Sprintf("%s:%d", file, i+1), strings.Join(got, " "), strings.Join(want, " "))
			}
		}
	}
	expect(t, "the rows of a theory with an enum", strings.Join(s.testsByLine(testsFile)[rig.LineOf(t, s.Abs(testsFile), "Calls()++")], " "),
		`Forms(level: High, note: "a, b", price: 2.5) Forms(level: Low, note: null, price: 1.5)`)
	if last, _ := s.Coverage.TestsAt(s.Abs("Shop/Long.cs"), rig.LineOf(t, s.Abs("Shop/Long.cs"), "return")); len(last) != 1 {
		t.Errorf("the end of a long method has the tests %v", last)
	}
	s.agent.Refused("not_found", "get_coverage", agenttest.Args{"file": "Shop/Missing.cs"})
}

func (s *shop) exports(t *testing.T) {
	total, err := s.Coverage.Export("out/coverage.xml", nil)
	rig.Must(t, err)
	var export struct {
		Valid    int `xml:"lines-valid,attr"`
		Covered  int `xml:"lines-covered,attr"`
		Packages []struct {
			Name    string `xml:"name,attr"`
			Classes []struct {
				File  string `xml:"filename,attr"`
				Lines []struct {
					Number int `xml:"number,attr"`
					Hits   int `xml:"hits,attr"`
				} `xml:"lines>line"`
			} `xml:"classes>class"`
		} `xml:"packages>package"`
	}
	rig.Must(t, xml.Unmarshal([]byte(rig.Read(t, s.Abs("out/coverage.xml"))), &export))
	if len(export.Packages) != 1 || export.Packages[0].Name != "Shop" || export.Valid != total.Lines || export.Covered != total.Covered {
		t.Fatalf("the export is %+v", export)
	}
	var counted coverage.Tally
	for _, class := range export.Packages[0].Classes {
		lines := s.testsByLine(class.File)
		for _, line := range class.Lines {
			counted.Lines, counted.Covered = counted.Lines+1, counted.Covered+min(line.Hits, 1)
			// The lines of the long method fill more than one page of the tool's answer.
			if line.Hits != len(lines[line.Number]) && class.File != "Shop/Long.cs" {
				t.Errorf("%s:%d has %d hits, and the tests %q", class.File, line.Number, line.Hits, lines[line.Number])
			}
		}
	}
	if counted != total || total.Covered == total.Lines {
		t.Errorf("the lines add up to %v, and the total is %v", counted, total)
	}
	expect(t, "outdated by the export", s.outdated(t), "")
}

func (s *shop) isStored(t *testing.T) {
	later := coverage.NewLedger(s.Root)
	defer s.replace(t, bodyEdit.file, bodyEdit.old, bodyEdit.now)()
	files, err := later.Scan(t.Context())
	rig.Must(t, err)
	outdated := later.Outdated(files)
	expect(t, "outdated", methods(s.Tests.Get().Tests, func(test *tests.Test) bool { return ordinary(test) && outdated[test.ID] }), bodyEdit.reaches)
}

// An edit has the tests that it can reach, as far as the text tells.
type edit struct{ file, old, now, reaches string }

var (
	bodyEdit     = edit{pricing, "price - 3", "price - 4", "Member Rows"}
	constantEdit = edit{pricing, "Threshold = 100", "Threshold = 200", "all"}
	dataEdit     = edit{"data/limit.txt", "250", "251", "all"}
	// Only the first of two tests runs the code that fills a cache. Both tests of the rates read one table.
	cacheEdits = []edit{
		{caches, "40 + 2", "40 + 3", "LazyFirst LazySecond"},
		{caches, `"shop" + 1`, `"shop" + 2`, "NameFirst NameSecond"},
		{caches, "key + 0", "key + 1", "MemoFirst MemoSecond"},
		{caches, "s_table[kind] * 2", "s_table[kind] * 3", "DoubledRate"},
	}
)

func (s *shop) editsDim(t *testing.T) {
	edits := append([]edit{
		bodyEdit, constantEdit, dataEdit,
		{pricing, "return price;", "price++;\n        return price;", "Guest Member Rows"},
		{pricing, "price + 1)", "price + 2)", "Awaits"},
		{pricing, "price * 2", "price * 3", ""},
		{pricing, "=> 13", "=> 31", "Requests"},
		{pricing, "=> 14", "=> 41", "LoadsByPath"},
		{pricing, "    static int Discount", "    // a remark\n\n    static int Discount", ""},
		{pricing, "Discount(int price)", "Discount(long price)", "all"},
		{pricing, "return price;", "return price; } static int Other() { return 0;", "all"},
		{pricing, "price * 2;", "price * 2; static int Other() => 0;", "all"},
		{cart, "_prices.Add(price);", "", "Adds"},
		{cart, "_prices.Add(first);", "", "Adds Counts"},
		{cart, "DefaultValue(5)", "DefaultValue(6)", "all"},
		{caches, "= 19", "= 20", "all"},
		{testsFile, "Assert.Equal(47", "Assert.Equal(48", "Member"},
	}, cacheEdits...)
	if rig.Long() { // Roslyn and MSBuild load the project again, twice
		edits = append(edits, edit{"Shop/Shop.csproj", "<ImplicitUsings>", "<Optimize>false</Optimize><ImplicitUsings>", "all"})
	}
	for _, e := range edits {
		if strings.HasSuffix(e.file, ".cs") {
			s.typeIn(t, e)
			expect(t, "dimmed by typing "+e.now, s.outdated(t), e.reaches)
			rig.Must(t, s.Documents.Revert(e.file))
			s.Documents.Close(e.file)
		} else {
			undo := s.replace(t, e.file, e.old, e.now)
			rig.Eventually(t, "the results to dim after "+e.now, func() bool { return s.outdated(t) == e.reaches })
			undo()
		}
		rig.Eventually(t, "the results to hold again after "+e.now, func() bool { return s.outdated(t) == "" })
	}
}

// typeIn makes an edit in a buffer.
func (s *shop) typeIn(t *testing.T, e edit) {
	document, err := s.Documents.Load(e.file)
	rig.Must(t, err)
	at := strings.Index(document.Text.String(), e.old)
	from, to := document.Text.Position(at), document.Text.Position(at+len(e.old))
	rig.Must(t, s.Documents.ApplyEdit(documents.Edit{
		File: e.file, Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column, Text: e.now, Expected: &e.old,
	}))
}

func (s *shop) survivesAKill(t *testing.T) {
	s.while(t, "crash", func() {
		report := s.run(t, tests.Request{Filter: "PricingTests"})
		expect(t, "failed", methods(report.Tests, failed), "Crashes")
	})
	line := rig.LineOf(t, s.Abs(pricing), "int Unused")
	expect(t, "the tests of its last line", strings.Join(s.testsByLine(pricing)[line], " "), "Crashes")
	report := s.run(t, tests.Request{Affected: true})
	expect(t, "run again", methods(report.Tests, ordinary), "Crashes")
}

func (s *shop) debugs(t *testing.T) {
	line := rig.LineOf(t, s.Abs(testsFile), "Pricing.Excluded();")
	s.agent.Call("add_breakpoint", agenttest.Args{"file": s.Abs(testsFile), "line": line})
	s.agent.Call("run_tests", agenttest.Args{"filter": "AllocatesNothing", "debug": true})
	wait := agenttest.Args{"timeout_seconds": 200}
	s.agent.Call("wait_for_stop", wait).Expect(t, "location.line", strconv.Itoa(line))
	s.agent.Call("step_into", nil).Expect(t, "location.line", strconv.Itoa(rig.LineOf(t, s.Abs(pricing), "int Excluded")))
	s.agent.Call("step_out", nil).Expect(t, "location.line", strconv.Itoa(line))
	s.agent.Call("step_over", nil).Expect(t, "location.line", strconv.Itoa(line+1))
	s.agent.Call("step_over", nil).Expect(t, "location.line", strconv.Itoa(line+2))
	s.agent.Call("clear_breakpoints", nil)
	s.agent.Call("continue_execution", nil)
	rig.Eventually(t, "the debugged run to end", func() bool { return !s.Tests.Get().Running })
	expect(t, "the tests of the debugged line", strings.Join(s.testsByLine(testsFile)[line], " "), "AllocatesNothing")
	s.Documents.Close(testsFile)
	s.Documents.Close(pricing)
}

// runAffected also checks that the run has found every failure that a full run without Flightdeck has.
func (s *shop) runAffected(t *testing.T, what string) tests.Report {
	t.Helper()
	report := s.run(t, tests.Request{Affected: true})
	expect(t, "failed after "+what, methods(report.Tests, failed), s.failAlone(t))
	expect(t, "outdated after the run for "+what, s.outdated(t), "")
	return report
}

func (s *shop) editsAffect(t *testing.T) {
	ran := func(what string) string { return s.short(methods(s.runAffected(t, what).Tests, ordinary)) }
	before := rig.Read(t, s.Abs(caches))
	for _, e := range cacheEdits {
		s.replace(t, e.file, e.old, e.now)
	}
	undo := s.replace(t, bodyEdit.file, bodyEdit.old, bodyEdit.now)
	// The last edit renumbers the tokens, and moves the lines of the methods below it.
	s.replace(t, pricing, "        await Task.Yield();", "        await Task.Yield();\n        Console.Out.Write(new[] { \"\" }.Select(x => x).First());")
	const reached = "Awaits DoubledRate LazyFirst LazySecond Member MemoFirst MemoSecond NameFirst NameSecond Rows"
	expect(t, "affected by the bodies", ran("the bodies"), reached)
	expect(t, "the tests of a line that has moved",
		strings.Join(s.testsByLine(pricing)[rig.LineOf(t, s.Abs(pricing), "yield return")], " "), "Iterates")

	undo()
	s.write(t, caches, before)
	expect(t, "affected by the undoing", ran("the undoing"), reached)

	defer s.replace(t, dataEdit.file, dataEdit.old, dataEdit.now)()
	expect(t, "affected by data", ran("data"), dataEdit.reaches)
}

// mutable matches a number, or an operator between operands. None of their mutations keeps the code from compiling.
var mutable = regexp.MustCompile(`\b\d+\b|\b [-*>] \b|\b < \d`)

func (s *shop) mutations(t *testing.T) {
	type site struct {
		file       string
		start, end int
	}
	var sites []site
	for _, file := range []string{pricing, cart, caches, testsFile, dataEdit.file} {
		code := marker.ReplaceAllStringFunc(rig.Read(t, s.Abs(file)), func(remark string) string { return strings.Repeat(" ", len(remark)) })
		code, _, _ = strings.Cut(code, "// If the file") // a mutation below that could make a test wait for ever
		for _, at := range mutable.FindAllStringIndex(code, -1) {
			sites = append(sites, site{file, at[0], at[1]})
		}
	}
	const seed = 18
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(sites), func(i, j int) { sites[i], sites[j] = sites[j], sites[i] })
	if !rig.Long() {
		sites = sites[:3]
	}
	s.runAffected(t, "the steps before")
	for _, at := range sites {
		code := rig.Read(t, s.Abs(at.file))
		mutant := strings.NewReplacer("-", "+", "*", "+", ">", "<", "<", ">=").Replace(code[at.start:at.end])
		if number, err := strconv.Atoi(mutant); err == nil {
			mutant = strconv.Itoa(number + 1)
		}
		what := fmt.Sprintf("%q in %s:%d", mutant, at.file, strings.Count(code[:at.start], "\n")+1)
		undo := s.write(t, at.file, code[:at.start]+mutant+code[at.end:])
		listed, err := s.Tests.List(t.Context())
		rig.Must(t, err)
		trusted := methods(listed, func(test *tests.Test) bool { return test.State == tests.Passed && !test.Outdated })
		report := s.runAffected(t, what)
		for _, test := range report.Tests[:report.Failed] {
			if slices.ContainsFunc(listed, func(old *tests.Test) bool { return old.ID == test.ID && old.State == tests.Passed && !old.Outdated }) {
				t.Errorf("%s fails after %s, and was still shown as passed among %s", test.Name, what, trusted)
			}
		}
		t.Logf("%s: %v", what, report.Tally)
		undo()
	}
}
