package cockpit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
	"flightdeck/profiles"
)

const webProject = `<Project Sdk="Microsoft.NET.Sdk.Web"/>`

func alertWith(c *cockpit.Cockpit, text string) (host.Alert, bool) {
	alerts := c.Alerts.Get()
	if i := slices.IndexFunc(alerts, func(a host.Alert) bool { return strings.Contains(a.Text, text) }); i >= 0 {
		return alerts[i], true
	}
	return host.Alert{}, false
}

func awaitProfile(t *testing.T, c *cockpit.Cockpit, id, summary string) {
	t.Helper()
	rig.Await(t, "profile "+id+" with "+summary, func() (any, bool) {
		profile, err := c.Profiles.Get().Find(id)
		return c.Profiles.Get(), err == nil && profile.Summary() == summary
	})
}

func TestOutsideEditsOfProfilesAppearLive(t *testing.T) {
	c := open(t, rig.Dir(t, map[string]string{"A/A.csproj": webProject}))
	rig.Write(t, c.Abs("A/Properties/launchSettings.json"),
		`{"profiles": {"x": {"commandName": "Project", "commandLineArgs": "1"}}}`)
	awaitProfile(t, c, "x", "1")
	const good = "active_profile = 'y'\n[profiles.y]\nproject = 'A/A.csproj'\nprogram_args = '2'\n"
	rig.Write(t, c.Profiles.Get().File, good)
	awaitProfile(t, c, "", "2")
	rig.Write(t, c.Profiles.Get().File, good+"[oops\n")
	alert := rig.Await(t, "the fault", func() (host.Alert, bool) { return alertWith(c, ".cascade-ide/launch-profiles.toml:5: ") })
	awaitProfile(t, c, "", "2")
	if alert.Line != 5 || c.Problems.Get()[0].Line != 5 {
		t.Errorf("got %+v and %+v", alert, c.Problems.Get())
	}
	rig.Write(t, c.Profiles.Get().File, strings.Replace(good, "'2'", "'3'", 1))
	awaitProfile(t, c, "", "3")
	if _, still := alertWith(c, "launch-profiles.toml"); still {
		t.Error("the alert outlived the fault")
	}
}

func TestASolutionIsChosenOnce(t *testing.T) {
	solution := func(name string) string {
		return `<Solution><Project Path="` + name + "/" + name + `.csproj"/></Solution>`
	}
	dir := rig.Dir(t, map[string]string{
		"A.slnx": solution("A"), "B.slnx": solution("B"), "A/A.csproj": webProject, "B/B.csproj": webProject,
	})
	c := open(t, dir)
	if _, err := launchNothing(t, c); host.Code(err) != "active_profile_missing" ||
		!strings.Contains(err.Error(), "A.slnx, B.slnx") {
		t.Errorf("a launch guessed: %v", err)
	}
	alert, _ := alertWith(c, "several solutions")
	rig.Must(t, alert.Choices[1].Run())
	awaitProfile(t, c, "B", "")
	if later := open(t, dir).Solution.Get().Name; later != "B" {
		t.Errorf("the next run opens %q", later)
	}
	rig.Write(t, c.Abs("B.slnx"), solution("A"))
	awaitProfile(t, c, "A", "")
}

func TestBuildCommands(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	c := open(t, rig.Dir(t, map[string]string{
		"nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
		"S.slnx":       `<Solution><Project Path="A/A.csproj"/><Project Path="Gone/Gone.csproj"/></Solution>`,
		"A/A.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
			<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>`,
		"A/P.cs": "int unused = 1;\n",
	}))
	builder, reported := c.Build, func() (ids string) {
		for _, d := range c.Problems.From(build.ProblemSource) {
			ids += d.Severity + " " + d.ID + " " + c.Rel(d.File) + ";"
		}
		return ids
	}
	stopCancelling := builder.Printed.SubscribeInline(func(string) { builder.Cancel() })
	if _, err := launchNothing(t, c); host.Code(err) != "cancelled" {
		t.Fatalf("a cancelled build gave %v", err)
	}
	stopCancelling()
	plan := prepare(t, c)
	prepare(t, c)
	if reported() != "warning CS0219 A/P.cs;" || !strings.Contains(c.Output.Text(host.CategoryBuild), "A.csproj is up to date") {
		t.Errorf("Problems has %q after:\n%s", reported(), c.Output.Text())
	}
	for _, verb := range []dotnet.Verb{dotnet.VerbClean, dotnet.VerbRestore, dotnet.VerbRebuild} {
		rig.Must(t, builder.Solution(t.Context(), verb))
		if _, err := os.Stat(plan); (err == nil) != (verb == dotnet.VerbRebuild) {
			t.Errorf("after %s: %v", verb, err)
		}
	}
	rig.Must(t, c.Documents.ApplyEdit(documents.Edit{
		File: c.Abs("A/P.cs"), Line: 2, Column: 1, EndLine: 2, EndColumn: 1, Text: "nope();",
	}))
	if _, err := launchNothing(t, c); host.Code(err) != "build_failed" || !strings.Contains(reported(), "error CS0103 A/P.cs;") {
		t.Errorf("an unsaved error gave %v, and Problems has %q", err, reported())
	}
}

// prepare prepares the active profile, and returns its assembly.
func prepare(t *testing.T, c *cockpit.Cockpit) string {
	t.Helper()
	plan, err := launchNothing(t, c)
	rig.Must(t, err)
	return plan.Assembly
}

func TestExplorerChangesFiles(t *testing.T) {
	c := open(t, rig.Dir(t, map[string]string{
		"S.slnx": `<Solution><Project Path="A/A.csproj"/></Solution>`, "A/A.csproj": webProject, "A/Old.cs": "old",
	}))
	explorer, project := c.Explorer, c.Abs("A")
	explorer.Start()
	await := func(want string) {
		t.Helper()
		rig.Await(t, "the rows "+want, func() (got string, _ bool) {
			for _, row := range explorer.Get() {
				if row.Kind != workspace.NodeGroup {
					got += row.Name + " "
				}
			}
			return got, got == want
		})
	}
	rig.Must(t, explorer.CreateFile(project, "Models/New.cs"))
	await("A Models New.cs A.csproj Old.cs ")
	rig.Must(t, c.Documents.ApplyEdit(documents.Edit{
		File: c.Abs("A/Models/New.cs"), Line: 1, Column: 1, EndLine: 1, EndColumn: 1, Text: "unsaved",
	}))
	rig.Must(t, explorer.Rename(c.Abs("A/Models"), "Types"))
	rig.Write(t, c.Abs("A/Outside.cs"), "")
	await("A Types New.cs A.csproj Old.cs Outside.cs ")
	if moved, _ := c.Documents.Lookup(c.Abs("A/Types/New.cs")); !strings.HasPrefix(moved.Text.String(), "unsavednamespace A.Models;") {
		t.Errorf("the buffer did not follow: %+v", moved)
	}
	for i, refusal := range []struct {
		code string
		err  error
	}{
		{"already_exists", explorer.CreateFile(project, "Old.cs")}, {
			"already_exists", explorer.Rename(c.Abs("A/Outside.cs"), "Old.cs"),
		},
		{"invalid_name", explorer.CreateFolder(project, "../../out")}, {"invalid_name", explorer.CreateFile(project, " ")},
		{"invalid_name", explorer.Rename(c.Abs("A/Types"), "Types/In")}, {"in_solution", explorer.Delete(project)},
	} {
		if refusal.err == nil || host.Code(refusal.err) != refusal.code {
			t.Errorf("refusal %d: got %v, want %s", i, refusal.err, refusal.code)
		}
	}
	rig.Must(t, explorer.Delete(c.Abs("A/Types")))
	await("A A.csproj Old.cs Outside.cs ")
	if rig.Read(t, filepath.Join(project, "Old.cs")) != "old" {
		t.Error("a refused change touched a file")
	}
}

// launchNothing takes the active profile through the launch pipeline, with a program that does nothing in its place.
func launchNothing(t *testing.T, c *cockpit.Cockpit) (*profiles.Plan, error) {
	return c.Run.LaunchInTerminal(t.Context(), run.Target{}, func(*exec.Cmd, *profiles.Plan) (*proc.Process, error) {
		return proc.Start(exec.Command("true"))
	})
}
