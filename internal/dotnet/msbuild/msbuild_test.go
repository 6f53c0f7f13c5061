package msbuild_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/testkit/rig"
)

func project(body string) string { return `<Project Sdk="Microsoft.NET.Sdk">` + body + `</Project>` }

func TestReadFollowsImportsAndProperties(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"Directory.Build.props": `<Project><PropertyGroup><Root>$(MSBuildThisFileDirectory)</Root></PropertyGroup>
			<Import Project="eng\common.props" Condition="Exists('eng\switch')"/></Project>`,
		"eng/common.props": `<Project><PropertyGroup><Stamp>$(BUILD_ID)</Stamp></PropertyGroup></Project>`,
		"src/Directory.Build.props": `<Project>
			<Import Project="$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))"/></Project>`,
		"src/App/App.csproj": project(`<PropertyGroup><Flavour>a</Flavour><Flavour Condition="'$(Configuration)'=='Release'">b</Flavour></PropertyGroup>
			<ItemGroup><ProjectReference Include="..\Lib\Lib.csproj"/><Compile Include="$(Root)shared\**\*.cs;$(Root)$(Flavour).cs"/>
			<Reference Include="X"><HintPath>..\..\x%20y.dll</HintPath></Reference><Using Include="$(Unknown)"/></ItemGroup>`),
		"src/Lib/Lib.csproj": project(""),
	})
	read, err := new(msbuild.Reader).Read(filepath.Join(dir, "src", "App", "App.csproj"))
	rig.Must(t, err)
	if !slices.Contains(read.Files, filepath.Join(dir, "eng", "common.props")) || len(read.Gaps) > 0 {
		t.Errorf("it read %q, with the gaps %q", read.Files, read.Gaps)
	}
	want := []string{dir + `/shared\**\*.cs`, dir + "/a.cs", dir + "/b.cs"}
	if got := read.Includes("Compile"); !slices.Equal(got, slices.Insert(want, 2, want[0])) {
		t.Errorf("it compiles %q, want each of %q", got, want)
	}
}

func FuzzProject(f *testing.F) {
	f.Add(project(`<PropertyGroup><A Condition="'$(A)'==''">$(A)$(A)x</A></PropertyGroup><Choose><When Condition="Exists('a')">
		<ItemGroup><None Include="$([MSBuild]::NormalizePath('a','$(A)'))/**/*.x" /></ItemGroup></When></Choose>`))
	file := filepath.Join(f.TempDir(), "App.csproj")
	f.Fuzz(func(t *testing.T, text string) {
		rig.Must(t, os.WriteFile(file, []byte(text), 0o600))
		if read, err := new(msbuild.Reader).Read(file); err == nil && read.Files[0] != file {
			t.Fatal("the project file is not the first that was read")
		}
	})
}
