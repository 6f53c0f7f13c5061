package testrun_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/dotnet/testrun"
)

func TestSplitName(t *testing.T) {
	for name, want := range map[string][2]string{
		"Adds":                             {"", "Adds"},
		"Shop.Till+Nested.Adds":            {"Shop.Till+Nested", "Adds"},
		`Shop.Lanes(1.5).Adds(2,"a.b)")`:   {"Shop.Lanes(1.5)", `Adds(2,"a.b)")`},
		`Shop.Till.Adds("\").", '(', 1.5)`: {"Shop.Till", `Adds("\").", '(', 1.5)`},
		"Shop.Of<System.Int32>.Adds":       {"Shop.Of<System.Int32>", "Adds"},
	} {
		if class, method := testrun.SplitName(name); [2]string{class, method} != want {
			t.Errorf("%s is split into %q and %q", name, class, method)
		}
	}
}

func TestCompare(t *testing.T) {
	for message, want := range map[string]string{
		"Assert.Equal() Failure: Strings differ\n     ↓ (pos 1)\nExpected: \"a\"\r\nActual:   \"b\"\n     ↑ (pos 1)": `"a"|"b"`,
		"  Assert.That(x)\n  Expected: greater than 0\n  But was:  -1\n":                                             "greater than 0|-1",
		"Assertion failed.\n\nexpected: 9\nactual:   3\n\nAssert.AreEqual(9, x)":                                     "9|3",
		"Assert.AreEqual failed. Expected:<a>.\nb>. Actual:<c>. note":                                                "a>.\nb|c",
		"[Assertion Failure] Expected to be equal to \"a\"\nbut received \"b\"\n\nat Assert.That(x)":                 `"a"|"b"`,
		"Expected to be 9, because c(d)\nbut found 3\n\nat Assert.That(x)":                                           "9|3",
		"Expected total to be 4 because it adds, but found 3 (difference of -1).":                                    "4|3",
		"total\n    should be\n4\n    but was\n3":                                                                    "4|3",
		"System.DivideByZeroException : Attempted to divide by zero.":                                                "",
	} {
		got := ""
		if values := testrun.Compare(message); values != nil {
			got = values.Expected + "|" + values.Actual
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", message, got, want)
		}
	}
}

const stack = `at Shop.Till.Split(Int32 total) in /my shop (old)/Till.cs:line 9
1)    at Shop.Tests.Of` + "`1" + `.Nested.Adds[T](T a) in C:\shop\Tests.cs:line 27
   bei Shop.Tests.Till.<>c__DisplayClass1_0.<<Throws>b__0>d.MoveNext() in /Tests.cs:Zeile 3.
--- End of stack trace from previous location ---
   at Shop.Tests.Till+Nested+<Waits>d__4.MoveNext()
   at Shop.Of` + "`1" + `[[System.__Canon, System.Private.CoreLib, Version=10.0.0.0]].Run(System.String)
   at Shop.Tests.Till.Rows()+MoveNext() in /Tests.cs:line 4`

func TestFrames(t *testing.T) {
	var got [][]any
	for _, frame := range testrun.Frames(stack) {
		got = append(got, []any{frame.Method(), frame.File, frame.Line})
	}
	want := [][]any{
		{"Shop.Till.Split", "/my shop (old)/Till.cs", 9}, {"Shop.Tests.Of.Nested.Adds", `C:\shop\Tests.cs`, 27},
		{"Shop.Tests.Till.Throws", "/Tests.cs", 3}, {"", "", 0}, {"Shop.Tests.Till.Nested.Waits", "", 0}, {"Shop.Of.Run", "", 0},
		{"Shop.Tests.Till.Rows", "/Tests.cs", 4},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCrash(t *testing.T) {
	for output, want := range map[string][2]string{
		"noise\nProcess terminated.\non fire\n   at A.B()\n": {"Process terminated. on fire", "   at A.B()"},
		"Stack overflow.\nRepeated 9 times:\n--------------------------------\n   at A.B()\n--------------------------------\n   at A.Test()": {
			"Stack overflow.", "   at A.B()\n   at A.Test()",
		},
		"all is well": {},
	} {
		if cause, stack := testrun.Crash(output); [2]string{cause, stack} != want {
			t.Errorf("%q gives %q and %q", output, cause, stack)
		}
	}
}

const settingsText = `<?xml version="1.0" encoding="utf-16"?>
<RunSettings xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><!-- a comment -->
  <RunConfiguration>
    <ResultsDirectory>.\out</ResultsDirectory><BatchSize>50</BatchSize><TestCaseFilter> A=1&amp;B=2 </TestCaseFilter>
    <EnvironmentVariables><LANE>a &lt; b</LANE></EnvironmentVariables>
  </RunConfiguration>
  <TestRunParameters><Parameter name="url" value="a&quot;b" /></TestRunParameters>
</RunSettings>`

func TestRunSettings(t *testing.T) {
	dir := t.TempDir()
	settings, err := testrun.ParseSettings(filepath.Join(dir, "ci.runsettings"), []byte(settingsText))
	if err != nil {
		t.Fatal(err)
	}
	const variables = "<EnvironmentVariables><LANE>a &lt; b</LANE></EnvironmentVariables>"
	want := "<RunSettings><RunConfiguration><ResultsDirectory>" + filepath.Join(dir, "out") + "</ResultsDirectory>" +
		"<BatchSize>1</BatchSize><TestCaseFilter> A=1&amp;B=2 </TestCaseFilter>" + variables + "</RunConfiguration>" +
		`<TestRunParameters><Parameter name="url" value="a&#34;b"></Parameter></TestRunParameters></RunSettings>`
	if diff := cmp.Diff(
		[]any{want, strings.NewReplacer(variables, "", ">1<", ">50<").Replace(want), "A=1&B=2", map[string]string{"LANE": "a < b"}},
		[]any{settings.ForVSTest(true), settings.ForPlatform(), settings.Filter(), settings.Env()},
	); diff != "" {
		t.Error(diff)
	}
	for text, want := range map[string]string{
		"<RunSettings>\n<A>\n</RunSettings>": "a:3: element <A> closed by </RunSettings>",
		"\n<Project/>":                       "a:2: the outermost element must be RunSettings, not Project",
		"":                                   "a:1: there is no RunSettings element",
	} {
		if _, err := testrun.ParseSettings("a", []byte(text)); err == nil || err.Error() != want {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func FuzzRunSettings(f *testing.F) {
	f.Add(settingsText)
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := testrun.ParseSettings("/a", []byte(text))
		if err != nil {
			return
		}
		again, err := testrun.ParseSettings("/a", []byte(settings.ForVSTest(true)))
		if err == nil && again.ForVSTest(true) != settings.ForVSTest(true) {
			t.Errorf("%q changes when it is written a second time", settings.ForVSTest(true))
		}
	})
}

func FuzzFailures(f *testing.F) {
	f.Add(stack)
	f.Add("Process terminated. Expected: 1\nActual: 2\n   at A.B(\"x.y\")")
	f.Fuzz(func(t *testing.T, text string) {
		for _, frame := range testrun.Frames(text) {
			if !strings.Contains(text, frame.File) || frame.Line < 0 || len(frame.Method()) > len(frame.Function) {
				t.Errorf("the frame %+v is not in the text", frame)
			}
		}
		if class, method := testrun.SplitName(text); !strings.HasPrefix(text, class) || !strings.HasSuffix(text, method) {
			t.Errorf("the name is split into %q and %q", class, method)
		}
		testrun.Compare(text)
		testrun.Crash(text)
		new(testrun.Case).SetNames(text, text)
	})
}
