package dotnet_test

import (
	"os"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

// printsMetadata is a program that prints the values of its AssemblyMetadata items.
const printsMetadata = `using System.Reflection;
	Console.WriteLine(string.Join(" ", Assembly.GetExecutingAssembly().GetCustomAttributes<AssemblyMetadataAttribute>()
		.OrderBy(data => data.Key).Select(data => data.Value)));`

// This test is not parallel, since it sets environment variables.
func TestWhatMSBuildLookedForCountsAsAnInput(t *testing.T) {
	rig.Slow(t)
	s := newSite(t, rig.SDK(t), map[string]string{
		"Directory.Build.props": sharedProps("<Copyright>$([System.DateTime]::Now.Year)</Copyright>"),
		"App/Program.cs": printsMetadata + `
			Console.WriteLine(new System.Resources.ResourceManager("App.Texts", typeof(Program).Assembly).GetString("Logo"));`,
		"App/Texts.resx": `<root><data name="Logo" type="System.Resources.ResXFileRef, System.Windows.Forms">
			<value>..\assets\logo.txt;System.String, mscorlib, Version=4.0.0.0;utf-8</value></data></root>`,
		"assets/logo.txt": "logo1", "App/note.txt": "note1", "App/shop.db": "",
		"App/App.csproj": projectOf("<OutputType>Exe</OutputType>", `
			<Import Project="../extra/*.props"/>
			<ItemGroup>
				<AssemblyMetadata Include="b" Value="on" Condition="Exists('../switch')"/>
				<AssemblyMetadata Include="c" Value="$(SHOP_FLAVOR)" Condition="'$(SHOP_FLAVOR)' != ''"/>
			</ItemGroup>
			<Target Name="ReadNote" BeforeTargets="GetAssemblyAttributes">
				<ReadLinesFromFile File="note.txt"><Output TaskParameter="Lines" PropertyName="Note"/></ReadLinesFromFile>
				<ItemGroup><AssemblyMetadata Include="a" Value="$(Note)"/></ItemGroup>
			</Target>`),
	})
	s.expect("nothing", false, "note1\nlogo1")
	for _, leftover := range []string{"App/run.log", "App/shop.db", "App/shop.db-wal", "App/obj/x.json", "Other/O.cs"} {
		s.write(leftover, "left by a run")
	}
	t.Setenv("SHOP_TOKEN", "no project reads this")
	s.expect("changes that no build sees", true, "note1\nlogo1")
	s.write("App/note.txt", "note2")
	s.expect("an edit of a file that a target reads", false, "note2\nlogo1")
	s.write("assets/logo.txt", "logo2")
	s.expect("an edit of a file that a .resx links", false, "note2\nlogo2")
	s.write("switch", "")
	s.expect("a new file that a condition asks for", false, "note2 on\nlogo2")
	s.write("extra/more.props", `<Project><ItemGroup><AssemblyMetadata Include="d" Value="more"/></ItemGroup></Project>`)
	s.expect("a new file that an import's wildcard finds", false, "note2 on more\nlogo2")
	t.Setenv("SHOP_FLAVOR", "mint")
	s.expect("a new environment variable", false, "note2 on mint more\nlogo2")
	s.expect("no change", true, "note2 on mint more\nlogo2")
}

func TestWhatMayReadAnythingIsAlwaysBuilt(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	s := newSite(t, rig.SDK(t), map[string]string{"Directory.Build.props": sharedProps(""), "App/Program.cs": printsMetadata})
	inTarget := func(steps string) string {
		return `<Target Name="Stamp" BeforeTargets="GetAssemblyAttributes">` + steps + `</Target>`
	}
	const show = `<ItemGroup><AssemblyMetadata Include="a" Value="@(Word->Count())"/></ItemGroup>`
	for reason, elements := range map[string]string{
		"the target Stamp runs Exec": inTarget(`<Exec Command="ls ../words" ConsoleToMSBuild="true">
			<Output TaskParameter="ConsoleOutput" ItemName="Word"/></Exec>` + show),
		"the target Stamp looks for files": inTarget(`<ItemGroup><Word Include="../words/*"/></ItemGroup>` + show),
		"looks for the files $(Words)": `<PropertyGroup><Words>../words/*</Words></PropertyGroup>` +
			inTarget(`<ItemGroup><Word Include="$(Words)"/></ItemGroup>`+show),
		"calls System.IO.File::ReadAllText": `<ItemGroup>
			<AssemblyMetadata Include="a" Value="$([System.IO.File]::ReadAllText('../count'))"/></ItemGroup>`,
	} {
		s.write("App/App.csproj", projectOf("<OutputType>Exe</OutputType>", elements))
		rig.Must(t, os.RemoveAll(s.path("words")))
		s.write("words/a", "")
		s.write("count", "1")
		s.expect(reason, false, "1")
		s.write("words/b", "")
		s.write("count", "2")
		s.expect(reason, false, "2")
		if !strings.Contains(s.output.String(), reason) {
			t.Errorf("the output does not say %q:\n%s", reason, s.output)
		}
	}
}

func TestOnlyWhatAnEditReachesIsBuilt(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	refersTo := func(name string) string {
		return `<ItemGroup><ProjectReference Include="../` + name + `/` + name + `.csproj"/></ItemGroup>`
	}
	s := newSite(t, rig.SDK(t), map[string]string{
		"Directory.Build.props": sharedProps(""),
		"Base/Base.csproj":      projectOf("", ""),
		"Base/Base.cs":          `public static class Base { public const int Constant = 1; public static int Method() => 2; }`,
		"Middle/Middle.csproj":  projectOf("", refersTo("Base")),
		"Middle/Middle.cs":      `public static class Middle { public static string Both() => $"{Base.Constant} {Base.Method()}"; }`,
		// Without transitive references, the program gets Base from the copy in Middle's folder.
		"App/App.csproj": strings.Replace(projectOf("<DisableTransitiveProjectReferences>true</DisableTransitiveProjectReferences>",
			refersTo("Middle")), "Microsoft.NET.Sdk", "Microsoft.NET.Sdk.Web", 1),
		"App/Program.cs": `Console.WriteLine(Middle.Both());`,
	})
	edit := func(old, replacement string) {
		s.write("Base/Base.cs", strings.Replace(rig.Read(t, s.path("Base/Base.cs")), old, replacement, 1))
	}
	s.expect("nothing", false, "1 2")
	edit("=> 2", "=> 3")
	s.expect("an edit inside a method", false, "1 3")
	s.expectBuilt("Base")
	edit("Constant = 1", "Constant = 4")
	s.expect("an edit of a constant", false, "4 3")
	s.expectBuilt("Base", "Middle")
	edit("=> 3", "=> new[] { 5 }.Sum()")
	s.expect("the first use of another assembly", false, "4 5")
	s.expectBuilt("Base", "Base", "Middle", "App")
	s.expect("no change", true, "4 5")
}

// The target stands for a person who saves a file just after the compiler has read it.
func TestASaveDuringTheBuildIsBuiltNextTime(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	s := newSite(t, rig.SDK(t), map[string]string{
		"Directory.Build.props": sharedProps(""),
		"App/Program.cs":        "Console.WriteLine(Lib.Word());", "App/Lib.cs": libraryOf("early"), "late": libraryOf("late"),
		"App/App.csproj": projectOf("<OutputType>Exe</OutputType>", `
			<Target Name="Save" AfterTargets="CoreCompile">
				<Exec Command="[ -f ../late ] || exit 0; cat ../late > Lib.cs; rm ../late; touch @(IntermediateAssembly)"/>
			</Target>`),
	})
	s.expect("nothing", false, "early")
	s.expect("a save during the build", false, "late")
}

func TestAFileBasedAppIsBuilt(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	s := newSite(t, rig.SDK(t), map[string]string{})
	s.request.Project = s.path("tally.cs")
	for _, word := range []string{"first", "second"} {
		s.write("tally.cs", "#:property PublishAot=false\nConsole.WriteLine(\""+word+"\");\n")
		if target := s.expect(word, false, word); target.RunCommand == "" {
			t.Errorf("got %+v", target)
		}
	}
}
