package dotnet_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

// site is a workspace with one program, which is built with warm servers.
type site struct {
	*testing.T
	dotnet.Builder
	request dotnet.Request
	output  *strings.Builder // of the last build
}

// newSite makes a workspace whose program is App/App.csproj.
func newSite(t *testing.T, sdk dotnet.SDK, files map[string]string) *site {
	files["nuget.config"] = "<configuration><packageSources><clear/></packageSources></configuration>"
	dir := rig.Dir(t, files)
	return siteAt(t, sdk, dir, filepath.Join(dir, "App", "App.csproj"))
}

func siteAt(t *testing.T, sdk dotnet.SDK, dir, project string) *site {
	servers, output := &dotnet.Servers{}, &strings.Builder{}
	t.Cleanup(servers.Close)
	return &site{
		t, dotnet.Builder{SDK: sdk, Root: dir, Output: output, Servers: servers},
		dotnet.Request{Project: project, Configuration: "Debug"}, output,
	}
}

func (s *site) path(name string) string { return filepath.Join(s.Root, name) }

func (s *site) write(name, content string) { rig.Write(s.T, s.path(name), content) }

func (s *site) buildAndRun(after string) (outcome dotnet.Outcome, printed string) {
	s.Helper()
	s.output.Reset()
	outcome, err := s.Build(s.Context(), s.request)
	if err != nil {
		s.Fatalf("after %s: %v\n%s", after, err, s.output)
	}
	output, err := s.SDK.Command(outcome.Target.Assembly).CombinedOutput()
	if err != nil {
		s.Fatalf("after %s the program fails: %v\n%s", after, err, output)
	}
	return outcome, strings.TrimSpace(string(output))
}

// expect builds, and checks whether MSBuild was skipped and what the program prints.
func (s *site) expect(after string, skipped bool, want string) dotnet.Target {
	s.Helper()
	outcome, printed := s.buildAndRun(after)
	if printed != want || outcome.Skipped != skipped {
		s.Fatalf("after %s: skipped %v, printed %q; want %v and %q\n%s", after, outcome.Skipped, printed, skipped, want, s.output)
	}
	return outcome.Target
}

// expectBuilt checks which projects the last build gave to MSBuild.
func (s *site) expectBuilt(want ...string) {
	s.Helper()
	var built []string
	for line := range strings.Lines(s.output.String()) {
		if name, _, found := strings.Cut(line, " -> "); found {
			built = append(built, strings.TrimSpace(name))
		}
	}
	if !slices.Equal(built, want) {
		s.Fatalf("MSBuild built %q, want %q\n%s", built, want, s.output)
	}
}

// projectOf makes a project file of its properties and of its other elements.
func projectOf(properties, rest string) string {
	return `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>` + bundled + properties + `</PropertyGroup>` + rest + `</Project>`
}

const bundled = "<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>"

func sharedProps(more string) string {
	return `<Project><PropertyGroup><EnableNETAnalyzers>false</EnableNETAnalyzers><ImplicitUsings>enable</ImplicitUsings>` + more + `</PropertyGroup></Project>`
}

func libraryOf(word string) string {
	return `public static class Lib { public static string Word() => "` + word + `"; }`
}

// This one test goes through every kind of change, because each real build takes seconds.
func TestABinaryIsNeverStale(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	s := newSite(t, rig.SDK(t), map[string]string{
		"Directory.Build.props": sharedProps(""), "Lib/Lib.cs": libraryOf("lib1"), "App/data/a.txt": "a1",
		"Lib/Lib.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>` + bundled + `</PropertyGroup></Project>`,
		"App/App.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>` + bundled +
			`</PropertyGroup><ItemGroup>
			<ProjectReference Include="../Lib/Lib.csproj"/><Compile Include="../shared/*.cs"/><None Update="data/**" CopyToOutputDirectory="PreserveNewest"/></ItemGroup></Project>`,
		"App/Program.cs": `var words = new List<string> { Lib.Word() };
			words.AddRange(Directory.GetFiles(Path.Combine(AppContext.BaseDirectory, "data")).Order().Select(File.ReadAllText));
			words.AddRange(typeof(Program).Assembly.GetTypes().Select(t => t.Name).Where(n => n.StartsWith("Extra")));
			#if LOUD
			words.Add("loud");
			#endif
			Console.WriteLine(string.Join(" ", words));`,
	})
	target := s.expect("nothing", false, "lib1 a1")
	s.write("App/app.log", "left by a run")
	s.expect("no change", true, "lib1 a1")
	s.write("Lib/Lib.cs", libraryOf("lib2"))
	s.expect("a changed source of a referenced project", false, "lib2 a1")
	s.expectBuilt("Lib")
	s.expect("no change after a build of one project", true, "lib2 a1")
	s.write("shared/Extra.cs", "class Extra {}")
	s.expect("an added source outside the project", false, "lib2 a1 Extra")
	rig.Must(t, os.Remove(s.path("shared/Extra.cs")))
	s.expect("a deleted source", false, "lib2 a1")
	s.write("App/data/a.txt", "a2")
	s.write("App/data/b.txt", "b1")
	s.expect("changed and added content", false, "lib2 a2 b1")
	s.write("Directory.Build.props", sharedProps("<DefineConstants>LOUD</DefineConstants>"))
	s.expect("changed shared properties", false, "lib2 a2 b1 loud")
	s.write("Lib/Lib.cs", libraryOf("lib3"))
	rig.Must(t, os.Chtimes(s.path("Lib/Lib.cs"), time.Time{}, time.Now().Add(-time.Hour)))
	s.expect("a source put back with an old time, which MSBuild alone would miss", false, "lib3 a2 b1 loud")
	rig.Must(t, os.Remove(filepath.Join(filepath.Dir(target.Assembly), "data", "b.txt")))
	s.expect("a deleted output", false, "lib3 a2 b1 loud")
	s.expect("no change again", true, "lib3 a2 b1 loud")

	s.write("Lib/Lib.cs", "class Lib {\n  int x = \"\"; }")
	for range 2 { // a failed build is never remembered as good
		outcome, err := s.Build(t.Context(), s.request)
		want := "the build of App.csproj failed: Lib/Lib.cs:2: CS0029 Cannot implicitly convert type 'string' to 'int'"
		if _, failed := errors.AsType[*dotnet.BuildError](err); !failed || err.Error() != want ||
			len(outcome.Diagnostics) != 1 || outcome.Diagnostics[0].Column != 11 {
			t.Fatalf("got %v with %+v", err, outcome.Diagnostics)
		}
	}
}

func TestTheTargetComesFromMSBuild(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	sdks := []dotnet.SDK{rig.SDK(t)}
	if roots := filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES")); len(roots) > 0 {
		oldest, err := dotnet.At(roots[0])
		rig.Must(t, err)
		sdks = append(sdks, oldest)
	}
	for _, sdk := range sdks {
		s := newSite(t, sdk, map[string]string{
			"Directory.Build.props": "<Project><PropertyGroup><UseArtifactsOutput>true</UseArtifactsOutput></PropertyGroup></Project>",
			"App/App.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType><AssemblyName>Named é</AssemblyName>
				<Core>net$(BundledNETCoreAppTargetFrameworkVersion)</Core><TargetFrameworks>$(Core)-browser;$(Core)</TargetFrameworks></PropertyGroup></Project>`,
			"App/Program.cs": "#if !DEBUG\nSystem.Console.WriteLine(\"release\");\n#endif",
		})
		s.request.Configuration = "Release"
		target := s.expect("nothing", false, "release")
		if want := s.path("artifacts/bin/App/release_" + target.Framework + "/Named é.dll"); target.Assembly != want ||
			!target.Chosen || strings.Contains(want, "browser") {
			t.Errorf("SDK %s: got %+v, want %s", sdk.Version, target, want)
		}
		s.request.Properties = []string{"TargetName"}
		if got := s.expect("asking for a property", true, "release").Properties["targetname"]; got != "Named é" {
			t.Errorf("SDK %s: TargetName is %q", sdk.Version, got)
		}
		s.request.Framework = "net1.0"
		if _, err := s.Build(t.Context(), s.request); err == nil || !strings.Contains(err.Error(), "does not target net1.0") {
			t.Errorf("SDK %s: got %v", sdk.Version, err)
		}
	}
}

func TestAnAbsentPinnedSDKIsExplained(t *testing.T) {
	t.Parallel()
	s := newSite(t, rig.SDK(t), map[string]string{
		"App/App.csproj": "<Project/>", "global.json": `{"sdk": {"version": "5.0.100", "rollForward": "disable"}}`,
	})
	if _, err := s.Build(t.Context(), s.request); err == nil ||
		!strings.Contains(err.Error(), "global.json: it asks for a .NET SDK that is not installed") {
		t.Fatalf("got %v", err)
	}
}
