package cockpit_test

import (
	"testing"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/testkit/rig"
)

func TestANewFileBasedAppBecomesAProfile(t *testing.T) {
	c := openFolder(t, map[string]string{"A/A.csproj": webProject, "eng/seed.cs": "Console.WriteLine(1);\n"})
	edit := documents.Edit{File: c.Abs("eng/seed.cs"), Line: 1, Column: 1, EndLine: 1, EndColumn: 1, Text: "#:property Nullable=disable\n"}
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
