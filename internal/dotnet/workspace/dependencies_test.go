package workspace_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/testkit/rig"
)

func TestAProjectShowsItsDependenciesAndLinkedFiles(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"All.slnx": `<Solution><Project Path="App/App.csproj" /></Solution>`,
		"Directory.Packages.props": `<Project><PropertyGroup><V>4.1.0</V></PropertyGroup><ItemGroup>
			<PackageVersion Include="Serilog" Version="$(V)" /><PackageVersion Include="Dapper" Version="1.0.0" /></ItemGroup></Project>`,
		"Directory.Build.props": `<Project><ItemGroup><PackageReference Include="Unwanted" />
			<Compile Include="$(MSBuildThisFileDirectory)Version.cs" Link="Properties\Info.cs" />
			<None Include="$(MSBuildThisFileDirectory)Version.cs" Visible="false" /></ItemGroup></Project>`,
		"App/App.csproj": `<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>
			<PackageReference Include="serilog" /><PackageReference Include="Dapper" VersionOverride="2.1.0" />
			<PackageReference Remove="Unwanted" /><PackageReference Include="Never" Condition="'a' == 'b'" />
			<ProjectReference Include="..\Core\Core.csproj" /><FrameworkReference Include="Microsoft.AspNetCore.App" />
			<Compile Include="..\Shared\**\*.cs" Exclude="..\Shared\Old.cs" LinkBase="Common" />
			<Compile Remove="../Shared/**/Gone.cs" /><Compile Include="..\Missing.cs" />
			<Content Include="..\Shared\*.txt"><Link>%(Filename).copy%(Extension)</Link></Content>
			</ItemGroup></Project>`,
		"App/Program.cs": "", "App/Properties/launchSettings.json": "{}", "Version.cs": "",
		"Shared/A.cs": "", "Shared/Old.cs": "", "Shared/Deep/B.cs": "", "Shared/Deep/Gone.cs": "", "Shared/notes.txt": "",
	})
	var got []string
	for _, row := range workspace.Load(dir, "").Tree(func(n workspace.Node) bool { return n.Kind != workspace.NodeGroup }) {
		got = append(got, strings.Repeat(" ", row.Depth)+strings.TrimSpace(row.Name+" "+row.Detail))
		if row.Name == "Info.cs" && !strings.HasSuffix(row.Path, "Version.cs") {
			t.Errorf("the link opens %s", row.Path)
		}
	}
	want := []string{
		"App", " Dependencies", "  Core project", "  Dapper 2.1.0", "  serilog 4.1.0", "  Microsoft.AspNetCore.App framework",
		" Common link", "  Deep link", "   B.cs link", "  A.cs link", " Properties", "  Info.cs link", "  launchSettings.json",
		" App.csproj", " notes.copy.txt link", " Program.cs", "Other files",
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}
