package cockpit_test

import (
	"path/filepath"
	"slices"
	"testing"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

func TestANewFileBasedAppBecomesAProfile(t *testing.T) {
	c := openFolder(t, map[string]string{"A/A.csproj": webProject, "eng/seed.cs": "Console.WriteLine(1);\n"})
	edit := documents.Edit{
		File: c.Abs("eng/seed.cs"), Line: 1, Column: 1, EndLine: 1, EndColumn: 1, Text: "#:property Nullable=disable\n",
	}
	rig.Must(t, c.Documents.ApplyEdit(edit))
	rig.Must(t, c.Documents.SaveAll())
	awaitProfile(t, c, "seed", "")
}

func TestASolutionWithNothingToRunOffersThoseBelowIt(t *testing.T) {
	const solution = `<Solution><Project Path="P.csproj"/></Solution>`
	c := openFolder(t, map[string]string{
		"Tests.slnx":     `<Solution><Project Path="tests/T.csproj"/></Solution>`,
		"tests/T.csproj": `<Project Sdk="MSTest.Sdk/3.6.0"/>`,
		"a/A.slnx":       solution, "a/P.csproj": webProject, "b/B.slnx": solution, "b/P.csproj": webProject,
	})
	if alert, _ := alertWith(c, "Tests has no program to run"); len(alert.Choices) != 2 {
		t.Fatalf("the alerts are %+v", c.Alerts.Get())
	}
	answerAlert(t, c, "b/B.slnx")
	awaitProfile(t, c, "P", "")
	if _, still := alertWith(c, "no program to run"); still || c.Solution.Get().Name != "B" {
		t.Errorf("%s is open, and the alerts are %+v", c.Solution.Get().Name, c.Alerts.Get())
	}
}

func TestAFileBasedAppIsCompletedMappedAndDebugged(t *testing.T) {
	rig.Slow(t)
	dir := rig.Dir(t, map[string]string{
		"nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
		"other.cs":     "#:property PublishAot=false\nConsole.WriteLine(0);\n",
		"tally.cs": "#!/usr/bin/env dotnet\n#:property PublishAot=false\n" +
			"Console.WriteLine(Count(args));\nstatic int Count(string[] words) => words.Length;\n",
	})
	c, ctx := open(t, filepath.Join(dir, "tally.cs")), t.Context()
	at, err := c.Analysis.Position(ctx, "tally.cs", 3, len("Console.W")+1)
	rig.Must(t, err)
	completions, err := c.Analysis.Complete(ctx, at)
	rig.Must(t, err)
	if !slices.ContainsFunc(completions.Items, func(item roslyn.Completion) bool { return item.Label == "WriteLine" }) {
		t.Errorf("the completions are %v", completions.Items)
	}
	flow, err := c.Flow.At(ctx, c.Abs("tally.cs"), 3, 0, "")
	rig.Must(t, err)
	if !slices.ContainsFunc(flow.Nodes, func(node graph.Node) bool { return node.Label == "Count" }) {
		t.Errorf("the map is %+v", flow.Nodes)
	}

	c.Debug.Breakpoints.Toggle(c.Abs("tally.cs"), 4)
	_, err = c.Run.Launch(ctx, run.Request{})
	rig.Must(t, err)
	if state := awaitPause(t, c.Debug.Main(), 4); state.Title != "tally" {
		t.Errorf("F5 has started %s", state.Title)
	}
}
