package scaffold

import (
	"path/filepath"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestANewProjectTakesTheCentralVersions(t *testing.T) {
	project := func(first, second string) string {
		return "\ufeff<Project>\r\n<ItemGroup><PackageReference Include=\"xunit\"" + first + " />\r\n" +
			`<PackageReference Include="Other" PrivateAssets="all" ` + second + "=\"6.0.4\" /></ItemGroup></Project>"
	}
	made := project(` Version="2.9.3"`, "Version")
	dir := rig.Dir(t, map[string]string{
		"central/Directory.Packages.props": `<Project><PropertyGroup><ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally>
			</PropertyGroup><ItemGroup><PackageVersion Include="xUnit" Version="2.0.0" /></ItemGroup></Project>`,
		"central/T/T.csproj": made, "plain/T.csproj": made,
	})
	for file, want := range map[string]string{"central/T/T.csproj": project("", "VersionOverride"), "plain/T.csproj": made} {
		rig.Must(t, SuitCentralVersions(filepath.Join(dir, file)))
		if got := rig.Read(t, filepath.Join(dir, file)); got != want {
			t.Errorf("%s is %q, want %q", file, got, want)
		}
	}
}
