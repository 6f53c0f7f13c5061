package packagesview_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/feedtest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/packagesview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func project(framework, references string) string {
	return "<Project Sdk=\"Microsoft.NET.Sdk\">\r\n  <PropertyGroup><TargetFramework>" + framework + "</TargetFramework></PropertyGroup>\r\n" +
		"  <ItemGroup>\r\n" + references + "  </ItemGroup>\r\n</Project>\r\n"
}

func solution(names ...string) string {
	content := "Microsoft Visual Studio Solution File, Format Version 12.00\n"
	var configurations string
	for i, name := range names {
		id := fmt.Sprintf("{00000000-0000-0000-0000-%012d}", i+1)
		content += fmt.Sprintf("Project(\"{FAE04EC0-301F-11D3-BF4B-00C04F79EFBC}\") = \"%s\", \"%[1]s/%[1]s.csproj\", \"%s\"\nEndProject\n", name, id)
		configurations += id + ".Debug|Any CPU.ActiveCfg = Debug|Any CPU\n" + id + ".Debug|Any CPU.Build.0 = Debug|Any CPU\n"
	}
	return content + "Global\nGlobalSection(SolutionConfigurationPlatforms) = preSolution\nDebug|Any CPU = Debug|Any CPU\nEndGlobalSection\n" +
		"GlobalSection(ProjectConfigurationPlatforms) = postSolution\n" + configurations + "EndGlobalSection\nEndGlobal\n"
}

// show opens the tab over a cockpit with no windows of its own, which loads no Roslyn.
func show(t *testing.T, dir string, trusted bool) *viewtest.Screen {
	c, err := cockpit.Open(cockpit.Options{Path: dir, Trusted: trusted})
	rig.Must(t, err)
	t.Cleanup(c.Close)
	s := viewtest.PFD(t, c, func(w *pfd.Window) { packagesview.Add(w, c.Packages) })
	s.Run("view.packages")
	return s
}

func expectFile(t *testing.T, dir, name, want string) {
	t.Helper()
	if got := rig.Read(t, filepath.Join(dir, name)); got != want {
		t.Errorf("%s holds\n%q, not\n%q", name, got, want)
	}
}

func framework(t *testing.T) string { return fmt.Sprintf("net%d.0", rig.SDK(t).Major()) }

func TestAVulnerablePackageIsShownAndUpdated(t *testing.T) {
	rig.Slow(t)
	feed := feedtest.Server(t,
		feedtest.Package{ID: "Acme.Text", Version: "1.0.0", Vulnerable: true}, feedtest.Package{ID: "Acme.Text", Version: "1.1.0"},
		feedtest.Package{ID: "Acme.Data", Version: "1.0.0", Needs: "Acme.Text"}, feedtest.Package{ID: "Acme.Data", Version: "2.0.0"})
	before := project(framework(t), "    <PackageReference Include='Acme.Data' Version='1.0.0'/>\r\n")
	dir := rig.Dir(t, map[string]string{"nuget.config": feedtest.Config(t, feed), "A/A.csproj": before})
	s := show(t, dir, true)
	s.AwaitText("1 package is outdated. The feeds report 1 vulnerable package.")
	s.AwaitText("VULNERABLE | Acme.Text | 1.0.0 | high severity | indirectly in A | IN THE SOLUTION | Acme.Data | 1.0.0 | → 2.0.0 | A")
	s.Click("Update All")
	s.Answer("Update 1 package")
	s.AwaitText("Acme.Data is at 2.0.0 now")
	s.AwaitNoText("VULNERABLE")
	expectFile(t, dir, "A/A.csproj", strings.Replace(before, "1.0.0", "2.0.0", 1))
}

func TestAnUntrustedFolderRunsNothing(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	dir := rig.Dir(t, map[string]string{"nuget.config": rig.NoFeeds, "A/A.csproj": project(framework(t), "")})
	s := show(t, dir, false)
	s.AwaitText("waits until this folder is trusted")
	s.Click("Refresh")
	s.AwaitText("That would run this folder's code")
	if _, err := os.Stat(filepath.Join(dir, "A", "obj")); err == nil {
		t.Error("the project was restored")
	}
}

func TestLongCentralPackagesAreAddedUpdatedAndRemoved(t *testing.T) {
	rig.OnlyLong(t)
	roots := append(filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES")), rig.SDK(t).Root)
	for _, root := range roots {
		sdk, err := dotnet.At(root)
		rig.Must(t, err)
		t.Run(sdk.Version, func(t *testing.T) {
			t.Setenv("DOTNET_ROOT", root)
			manageCentrally(t, fmt.Sprintf("net%d.0", sdk.Major()))
		})
	}
}

func manageCentrally(t *testing.T, target string) {
	folder := feedtest.Folder(t,
		feedtest.Package{ID: "Acme.Text", Version: "1.0.0"}, feedtest.Package{ID: "Acme.Text", Version: "1.2.0"},
		feedtest.Package{ID: "Acme.Text", Version: "1.10.0", Framework: "net99.0"}, feedtest.Package{ID: "Acme.Text", Version: "2.0.0-beta"})
	server := feedtest.Server(t, feedtest.Package{ID: "Acme.Data", Version: "1.0.0", Vulnerable: true})
	const text, data = "    <PackageReference Include=\"Acme.Text\"/>\r\n", "    <PackageReference Include=\"Acme.Data\" />\r\n"
	central := func(version, more string) string {
		return "\ufeff<Project>\r\n  <PropertyGroup>\r\n    <ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally>\r\n" +
			"    <TextVersion>" + version + "</TextVersion>\r\n  </PropertyGroup>\r\n  <ItemGroup>\r\n" + more +
			"    <PackageVersion Include=\"Acme.Text\"\r\n        Version=\"$(TextVersion)\"/>\r\n  </ItemGroup>\r\n</Project>\r\n"
	}
	const props, centralData = "Directory.Packages.props", "    <PackageVersion Include=\"Acme.Data\" Version=\"1.0.0\" />\r\n"
	dir := rig.Dir(t, map[string]string{
		"nuget.config": feedtest.Config(t, folder, server), props: central("1.0.0", ""), "Shop.sln": solution("A", "B"),
		"A/A.csproj": project(target, text), "B/B.csproj": project(target, ""),
	})
	s := show(t, dir, true)
	s.AwaitText("Acme.Text | 1.0.0 | → 1.10.0 | A")

	s.Press("Enter")
	s.Answer("Update to")
	s.AwaitText("Nothing was changed")
	s.AwaitText("NU1202")
	expectFile(t, dir, props, central("1.0.0", ""))

	s.Run("packages.update")
	s.Answer("Text")
	s.AwaitText("1.2.0 | feed1")
	s.Answer("1.2.0")
	s.AwaitText("Acme.Text is at 1.2.0 now")
	s.Press("Enter")
	s.Answer("Another Project")
	s.Answer("B")
	s.AwaitText("Added Acme.Text 1.2.0")
	expectFile(t, dir, props, central("1.2.0", ""))

	s.Type("--data")
	s.AwaitText("IN THE FEEDS | Acme.Data | 1.0.0 | All about Acme.Data | feed2")
	s.Press("Enter")
	s.AwaitText("1.0.0 | feed2")
	s.Press("Enter")
	s.Answer("All 2")
	s.AwaitText("Added Acme.Data 1.0.0")
	for range len("--data") {
		s.Press("Backspace")
	}
	s.AwaitText("Acme.Data | 1.0.0 | high severity | A, B")
	expectFile(t, dir, props, central("1.2.0", centralData))
	expectFile(t, dir, "A/A.csproj", project(target, data+text))

	s.Run("packages.remove")
	s.Answer("Data")
	s.AwaitText("All 2 projects")
	s.Answer("All 2")
	s.AwaitText("Removed Acme.Data")
	expectFile(t, dir, "A/A.csproj", project(target, text))

	s.Click("Prereleases: Off")
	s.AwaitText("→ 2.0.0-beta")
	rig.Write(t, filepath.Join(dir, props), central("9.0.0", centralData))
	s.AwaitText("This list may be incomplete")
	s.AwaitText("Acme.Text | 9.0.0 (not restored) | A, B")
	s.Run("packages.update")
	s.Answer("Text")
	s.AwaitText("1.0.0 | feed1")
	s.Answer("1.0.0")
	s.AwaitText("Acme.Text is at 1.0.0 now")
	expectFile(t, dir, props, central("1.0.0", centralData))
}
