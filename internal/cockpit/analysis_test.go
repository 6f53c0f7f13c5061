package cockpit_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

const bareLibrary = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
</PropertyGroup></Project>`

func awaitAnalysisState(t *testing.T, c *cockpit.Cockpit, state roslyn.State) {
	t.Helper()
	rig.Await(t, "the analysis to be "+string(state), func() (roslyn.Status, bool) {
		status := c.Analysis.Status.Get()
		return status, status.State == state
	})
}

func awaitCompilerProblems(t *testing.T, c *cockpit.Cockpit, want ...string) {
	t.Helper()
	rig.Await(t, "Problems to hold "+strings.Join(want, ", "), func() (got []string, _ bool) {
		for _, d := range c.Problems.From(language.ProblemSource) {
			got = append(got, c.Rel(d.File)+" "+d.ID)
		}
		slices.Sort(got)
		return got, slices.Equal(got, want)
	})
}

func TestAnalysisFollowsTheWorkspace(t *testing.T) {
	rig.Slow(t)
	c := open(t, rig.Dir(t, map[string]string{
		"nuget.config":   "<configuration><packageSources><clear /></packageSources></configuration>",
		"global.json":    `{"sdk": {"version": "3.1.100"}}`,
		"All.slnx":       `<Solution><Project Path="Lib/Lib.csproj" /></Solution>`,
		"Lib/Lib.csproj": bareLibrary, "New/New.csproj": bareLibrary,
		"Lib/A.cs": "class A { public static void Run() { } }",
		"Lib/B.cs": "class B { void Use() => A.Run(); }",
		"New/C.cs": "class C : Missing { }",
	}))
	rig.Must(t, c.Analysis.Start())
	awaitAnalysisState(t, c, roslyn.Degraded)
	if alerts := c.Alerts.Get(); len(alerts) != 1 || !strings.Contains(alerts[0].Text, "Install that SDK") {
		t.Errorf("want one alert with the fix, got %v", alerts)
	}
	rig.Write(t, c.Abs("global.json"), "{}")
	awaitAnalysisState(t, c, roslyn.Ready)
	if alerts := c.Alerts.Get(); len(alerts) > 0 {
		t.Errorf("the alert outlives its cause: %v", alerts)
	}

	rig.Must(t, c.Documents.ApplyEdit(documents.Edit{File: "Lib/A.cs", Line: 1, Column: 34, Text: "Absent times"}))
	awaitCompilerProblems(t, c, "Lib/A.cs CS0246", "Lib/B.cs CS7036")

	rig.Write(t, c.Abs("All.slnx"), `<Solution><Project Path="Lib/Lib.csproj" /><Project Path="New/New.csproj" /></Solution>`)
	awaitCompilerProblems(t, c, "Lib/A.cs CS0246", "Lib/B.cs CS7036", "New/C.cs CS0246")

	c.Documents.Close("Lib/A.cs")
	awaitCompilerProblems(t, c, "New/C.cs CS0246")
}

func TestAnalysisRunsNothingUntilItMay(t *testing.T) {
	before := len(proc.Children())
	dir := rig.Dir(t, map[string]string{"Lib.csproj": bareLibrary})
	untrusted := openWith(t, cockpit.Options{Path: dir, GUI: true})
	if _, err := untrusted.Analysis.Structure(t.Context()); host.Code(err) != "untrusted" {
		t.Errorf("in an untrusted folder: %v", err)
	}
	if _, err := open(t, t.TempDir()).Analysis.Structure(t.Context()); host.Code(err) != "no_project" {
		t.Errorf("in an empty folder: %v", err)
	}
	if open(t, dir).Analysis.Started() || len(proc.Children()) > before {
		t.Error("something was started")
	}

	for _, name := range []string{"DOTNET_ROOT", "PATH", "XDG_DATA_HOME"} {
		t.Setenv(name, filepath.Join(dir, "nowhere"))
	}
	c := open(t, dir)
	if _, err := c.Analysis.Structure(t.Context()); host.Code(err) != "sdk_missing" {
		t.Errorf("without an SDK: %v", err)
	}
	if !slices.ContainsFunc(c.Alerts.Get(), func(a host.Alert) bool { return strings.Contains(a.Text, "flightdeck setup") }) {
		t.Errorf("no alert gives the fix: %v", c.Alerts.Get())
	}
}
