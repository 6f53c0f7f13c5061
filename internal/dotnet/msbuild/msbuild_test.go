package msbuild_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/testkit/rig"
)

func project(body string) string { return `<Project Sdk="Microsoft.NET.Sdk">` + body + `</Project>` }

func TestInputsFollowImportsPropertiesAndReferences(t *testing.T) {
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
	in := new(msbuild.Reader).Inputs(filepath.Join(dir, "src", "App", "App.csproj"))
	if in.Unprovable != "" || !in.Mentioned["build_id"] {
		t.Fatalf("unprovable %q, mentioned %v", in.Unprovable, in.Mentioned)
	}
	for name, among := range map[string][]string{
		"eng/common.props": in.Definitions, "eng/switch": in.Definitions, "src/Lib/Directory.Build.targets": in.Definitions, "global.json": in.Definitions,
		"a.cs": in.Files, "b.cs": in.Files, "x y.dll": in.Files, "src/Lib/Lib.csproj": in.Projects, "src/Lib/obj": in.Generated,
	} {
		if !slices.Contains(among, filepath.Join(dir, name)) {
			t.Errorf("%s is not among %q", name, among)
		}
	}
	if !slices.Contains(in.Trees, msbuild.Tree{Dir: filepath.Join(dir, "shared"), Suffix: ".cs"}) {
		t.Errorf("the wildcard is not among %v", in.Trees)
	}
}

func TestWhatMayReadAnythingIsUnprovable(t *testing.T) {
	for body, want := range map[string]string{
		`<Target Name="Stamp" BeforeTargets="Build"><Exec Command="date"/></Target>`: "steps of its own (Stamp)",
		`<Target Name="AfterBuild"/>`:                                                          "steps of its own",
		`<PropertyGroup><PreBuildEvent>make</PreBuildEvent></PropertyGroup>`:                   "steps of its own",
		`<PropertyGroup><V>$([System.DateTime]::Now)</V></PropertyGroup>`:                      "calls System.DateTime::Now",
		`<PropertyGroup><V>$([System.IO.File]::ReadAllText('v'))</V></PropertyGroup>`:          "calls System.IO.File::ReadAllText",
		`<PropertyGroup><AssemblyVersion>1.0.*</AssemblyVersion></PropertyGroup>`:              "from the time",
		`<Import Project="$(Elsewhere)x.props"/>`:                                              "imports $(Elsewhere)x.props",
		`<ItemGroup><Compile Include="../$(Configuration)/*.cs"/></ItemGroup>`:                 "only MSBuild can tell",
		`<ItemGroup Condition="Exists('$(Elsewhere)')"/>`:                                      "only MSBuild can tell",
		`<ItemGroup><ProjectReference Include="../Gone/Gone.csproj"/></ItemGroup>`:             "Gone.csproj cannot be read",
		`<Sdk Name="Aspire.AppHost.Sdk" Version="9.0.0"/>`:                                     "uses the SDK Aspire.AppHost.Sdk",
		`<Target Name="Npm" AfterTargets="ComputeFilesToPublish"><Exec Command="x"/></Target>`: "",
		`<PropertyGroup Condition="$([MSBuild]::IsOSPlatform('Linux'))"/>`:                     "",
	} {
		dir := rig.Dir(t, map[string]string{"App/App.csproj": project(body)})
		got := new(msbuild.Reader).Inputs(filepath.Join(dir, "App", "App.csproj")).Unprovable
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func FuzzProject(f *testing.F) {
	f.Add(project(`<PropertyGroup><A Condition="'$(A)'==''">$(A)$(A)x</A></PropertyGroup><Choose><When Condition="Exists('a')">
		<ItemGroup><None Include="$([MSBuild]::NormalizePath('a','$(A)'))/**/*.x" /></ItemGroup></When></Choose>`))
	file := filepath.Join(f.TempDir(), "App.csproj")
	f.Fuzz(func(t *testing.T, text string) {
		rig.Must(t, os.WriteFile(file, []byte(text), 0o600))
		if in := new(msbuild.Reader).Inputs(file); !slices.Contains(in.Definitions, file) {
			t.Fatal("the project file is not an input")
		}
	})
}
