package testsview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/dotnet/testrun"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

func aTest(class, method, row string, line int, result tests.Result) *tests.Test {
	name := "Shop." + class + "." + method
	return &tests.Test{
		ID: name + row, MethodID: name, Name: name + row, ProjectName: "Shop", Type: "Shop." + class, DeclaringType: "Shop." + class,
		Method: method, File: "/a.cs", Line: line, ClassPlaces: []roslyn.TestPlace{{File: "/a.cs", Line: 1}}, Result: result,
	}
}

func someTests() []*tests.Test {
	all := []*tests.Test{
		aTest("Till", "Adds", "", 3, tests.Result{State: tests.Passed, Outdated: true}),
		aTest("Till", "Rows", "(1)", 5, tests.Result{State: tests.Passed}),
		aTest("Till", "Rows", "(2)", 5, tests.Result{
			State: tests.Failed, Message: "Values differ\nExpected: 120\nActual:   130", FailureFile: "/a.cs", FailureLine: 7,
			Comparison: &testrun.Comparison{Expected: "120", Actual: "130"}, Output: "counted\n",
			Stack: "   at Shop.Till.Rows(Int32 a) in /a.cs:line 7\n   at System.Invoke()",
		}),
		aTest("Till", "New", "", 9, tests.Result{State: tests.NotRun}),
	}
	all[3].Traits, all[3].DisplayName = []string{"Category=Fast"}, "Own name"
	return all
}

func TestTheTreeAndItsFilter(t *testing.T) {
	for filter, want := range map[string]string{
		"": "Shop >Till >>Adds >>Rows >>>(1) >>>(2) >>Own name", "rows @fail": "Shop >Till >>Rows >>>(2)",
		"FAST": "Shop >Till >>Own name", "@outdated": "Shop >Till >>Adds", "nothing": "",
	} {
		var got []string
		for _, n := range newTree(someTests(), filter).visible(func(*node) bool { return true }) {
			got = append(got, strings.Repeat(">", n.depth)+n.label)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q leaves %q", filter, got)
		}
	}
}

func TestMarksShowAPassOnlyForThePresentCode(t *testing.T) {
	var got []string
	for _, mark := range marksOf(someTests())["/a.cs"] {
		got = append(got, fmt.Sprint(mark.Line, mark.Mark, " ", mark.Color, " ", mark.Note))
	}
	line := func(number int, mark editor.Mark, tone ui.Tone, note string) string {
		return fmt.Sprint(number, mark, " ", tone, " ", note)
	}
	want := []string{
		line(7, editor.NoMark, ui.Red, "expected 120, actual 130"), line(1, editor.MarkCross, ui.Red, ""),
		line(3, editor.MarkCheck, ui.Faint, ""), line(5, editor.MarkCross, ui.Red, ""), line(9, editor.MarkPlay, ui.Muted, ""),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func texts(lines []line) (all []string) {
	for _, each := range lines {
		all = append(all, strings.TrimSpace(each.text()))
	}
	return all
}

func TestAFailureHasADiffAndLinks(t *testing.T) {
	lines := detailsOf(someTests()[2])
	want := []string{"Expected 120", "Actual 130", "Values differ", "Stack", "a.cs:7 Till.Rows", "at System.Invoke()", "Output", "counted"}
	if diff := cmp.Diff(want, texts(lines)); diff != "" {
		t.Fatal(diff)
	}
	if marked, link := lines[1].cells[2], lines[4]; marked.Text != "3" || marked.Tone != ui.Red || link.file != "/a.cs" || link.line != 7 {
		t.Errorf("the difference is %+v, and the link %+v", marked, link)
	}
	got := texts(diffLines(testrun.Comparison{Expected: `"a\nb\\n\nc"`, Actual: `"a\nB\r\nc"` + "\nmore"}))
	if diff := cmp.Diff([]string{`"a`, `Expected b\\n`, `Actual B\r`, `c"`, "Actual more"}, got); diff != "" {
		t.Error(diff)
	}
}
