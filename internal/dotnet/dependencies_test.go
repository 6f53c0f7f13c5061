package dotnet_test

import (
	"slices"
	"testing"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/testkit/rig"
)

func TestBuildDependenciesAreBuiltFirst(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	s := newSite(t, rig.SDK(t), map[string]string{
		"Directory.Build.props": sharedProps(""),
		"Addon/Addon.csproj":    projectOf("<OutDir>../addons</OutDir>", ""),
		"Addon/Lib.cs":          libraryOf("first"),
		"App/App.csproj":        projectOf("<OutputType>Exe</OutputType>", ""),
		"App/Program.cs": `var addon = System.Reflection.Assembly.LoadFrom(AppContext.BaseDirectory + "../../../../addons/Addon.dll");
			Console.WriteLine(addon.GetType("Lib").GetMethod("Word").Invoke(null, null));`,
		"New.slnx": `<Solution><Project Path="Addon/Addon.csproj"/>
			<Project Path="App/App.csproj"><BuildDependency Project="Addon\Addon.csproj"/></Project></Solution>`,
		"Old.sln": `Microsoft Visual Studio Solution File, Format Version 12.00
			Project("{9A19103F}") = "App", "App\App.csproj", "{A1}"
				ProjectSection(ProjectDependencies) = postProject
					{b2} = {b2}
				EndProjectSection
			EndProject
			Project("{9A19103F}") = "Addon", "Addon\Addon.csproj", "{B2}"
			EndProject`,
		"Only.slnf": `{"solution": {"path": "Old.sln", "projects": ["App\\App.csproj"]}}`,
	})
	for _, solution := range []string{"Old.sln", "Only.slnf", "New.slnx"} {
		s.BuildFirst = workspace.Load(s.path(solution), "").BuildFirst
		if got := s.BuildFirst(s.request.Project); !slices.Equal(got, []string{s.path("Addon/Addon.csproj")}) {
			t.Fatalf("%s has the build dependencies %q", solution, got)
		}
	}
	s.expect("nothing", false, "first")
	s.expectBuilt("Addon", "App")
	s.expect("no change", true, "first")
	s.write("Addon/Lib.cs", libraryOf("second"))
	s.expect("an edit of the add-on", false, "second")
	s.expectBuilt("Addon")
}
