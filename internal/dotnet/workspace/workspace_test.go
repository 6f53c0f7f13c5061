package workspace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

const (
	library = `<Project Sdk="Microsoft.NET.Sdk"/>`
	web     = `<Project Sdk="Microsoft.NET.Sdk.Web"/>`
	console = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>
		<ItemGroup><ProjectReference Include="..\Lib\Lib.fsproj"/></ItemGroup></Project>`
	sln = `Microsoft Visual Studio Solution File, Format Version 12.00
Project("{2150E333-8FDC-42A3-9474-1A3956D46DE8}") = "src", "src", "{F1}"
	ProjectSection(SolutionItems) = preProject
		README.md = README.md
	EndProjectSection
EndProject
Project("{9A19103F}") = "Café App", "SRC\café app\App.CSPROJ", "{A1}"
EndProject
Project("{9A19103F}") = "Gone", "src\Gone\Gone.csproj", "{A2}"
EndProject
Project("{8BC9CEB8}") = "Native", "Native\Native.vcxproj", "{A3}"
EndProject
Global
	GlobalSection(NestedProjects) = preSolution
		{a1} = {f1}
	EndGlobalSection
EndGlobal
`
)

func slnx(projects ...string) string {
	return `<Solution><Project Path="` + strings.Join(projects, `"/><Project Path="`) + `"/></Solution>`
}

// outline shows a solution as its file, then a line for each project and problem.
func outline(dir string, s *workspace.Solution) []string {
	lines := []string{"root " + store.Display(dir, s.Root) + ", file " + store.Display(dir, s.File)}
	for _, p := range s.Projects {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(p.Folder, store.Display(dir, p.File), p.Kind,
			p.Unavailable)), " "))
	}
	for _, problem := range s.Problems {
		lines = append(lines, strings.TrimPrefix(problem.Error(), dir+"/"))
	}
	return lines
}

func TestLoad(t *testing.T) {
	type files = map[string]string
	for name, c := range map[string]struct {
		files        files
		path, chosen string
		want         []string
	}{
		"sln from Windows": {files{"S.sln": sln, "src/Café App/App.csproj": web}, "", "", []string{
			"root ., file S.sln", "src src/Café App/App.csproj web", "src/Gone/Gone.csproj library the project file is missing",
			"Native/Native.vcxproj library .vcxproj projects are not supported",
			`S.sln:9: project "Gone": src/Gone/Gone.csproj does not exist`,
		}},
		"slnx beside its sln": {
			files{
				"S.sln": sln, "S.slnx": `<solution><Folder Name="/a/b/"><project path="W\W.vbproj"/></Folder></solution>`, "W/W.vbproj": web,
			}, "", "",
			[]string{"root ., file S.slnx", "a/b W/W.vbproj web"},
		},
		"filter in a subfolder": {
			files{
				"S.slnx": slnx("A/A.csproj", "B/B.csproj"), "A/A.csproj": web, "B/B.csproj": web,
				"eng/F.slnf": `{"Solution": {"path": "..\\S.slnx", "projects": ["B\\B.csproj",]}}`,
			},
			"eng/F.slnf", "", []string{"root ., file eng/F.slnf", "B/B.csproj web"},
		},
		"lone project": {files{"App/App.csproj": console, "Lib/Lib.fsproj": library, "W/W.csproj": web},
			"App/App.csproj", "", []string{
				"root App, file App/App.csproj", "App/App.csproj console", "Lib/Lib.fsproj library",
			}},
		"bare folder": {
			files{"a/b/W.csproj": web, "a/b/obj/X.csproj": web, ".hidden/Y.csproj": web}, "", "", []string{
				"root ., file ", "a/b/W.csproj web",
			},
		},
		"solution in a subfolder": {
			files{"src/S.slnx": slnx("W/W.csproj"), "src/W/W.csproj": web}, "", "", []string{
				"root ., file src/S.slnx", "src/W/W.csproj web",
			},
		},
		"sample in a subfolder": {files{"sample/S.slnx": slnx("S.csproj"), "sample/S.csproj": web, "W/W.csproj": web},
			"", "", []string{
				"root ., file ", "W/W.csproj web", "sample/S.csproj web",
			}},
		"several": {files{
			"A.slnx": slnx("A/A.csproj"), "B.slnx": slnx("B/B.csproj", "A/A.csproj"), "A/A.csproj": web, "B/B.csproj": web,
		}, "", "", []string{
			"root ., file ", "A/A.csproj web", "B/B.csproj web",
			"A.slnx: there are several solutions here (A.slnx, B.slnx); the projects of all are open until you choose " +
				"one, as with -w A.slnx",
		}},
		"one chosen": {
			files{"A.slnx": slnx("A/A.csproj"), "B.slnx": slnx("B/B.csproj"), "B/B.csproj": web}, "", "B.slnx", []string{
				"root ., file B.slnx", "B/B.csproj web",
			},
		},
		"broken project": {files{"W.csproj": "<Project>\n<PropertyGroup>\n</Project>"}, "", "", []string{
			"root ., file ", "W.csproj library the project file cannot be read: not valid XML: " +
				"element <PropertyGroup> closed by </Project>",
			"W.csproj:3: not valid XML: element <PropertyGroup> closed by </Project>",
		}},
		"deep slnx": {files{"S.slnx": "<Solution>\n" + strings.Repeat("<Folder>", 100_000)}, "", "", []string{
			"root ., file S.slnx", "S.slnx:2: is nested too deeply: the limit is 200 levels",
		}},
		"huge sln": {
			files{"S.sln": strings.Repeat("#", store.MaxSize+1)}, "", "", []string{
				"root ., file S.sln", "S.sln: is too large: the limit is 8 MB",
			},
		},
		"cut sln": {files{"S.sln": "\nProject(\"{A}\") = \"W\", \"W.cs"}, "", "", []string{
			"root ., file S.sln", `S.sln:2: a project line must read Project("{type}") = "name", "path", "{id}"`,
		}},
	} {
		dir := rig.Dir(t, c.files)
		if diff := cmp.Diff(c.want,
			outline(dir, workspace.Load(filepath.Join(dir, c.path), filepath.Join(dir, c.chosen)))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSymlinksGiveEachProjectOnce(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"repo/z/W.csproj": web, "outside/O.csproj": web})
	for link, target := range map[string]string{
		"repo/alias": "z", "repo/loop": ".", "repo/up": "..", "repo/out": "../outside", "door": "repo",
	} {
		rig.Must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	want := []string{"root repo, file ", "repo/z/W.csproj web", "repo/out/O.csproj web"}
	if diff := cmp.Diff(want, outline(dir, workspace.Load(filepath.Join(dir, "door"), ""))); diff != "" {
		t.Error(diff)
	}
}

func TestWhichProjectsRun(t *testing.T) {
	exe := func(condition string) string {
		return `<PropertyGroup Condition="` + condition + `"><outputtype> exe </outputtype></PropertyGroup>`
	}
	for _, c := range []struct {
		sdk, body, props string
		settings, want   bool
	}{
		{sdk: "Microsoft.NET.Sdk", settings: true},
		{sdk: "Microsoft.NET.Sdk.Worker", want: true},
		{sdk: "Microsoft.NET.Sdk.Web", body: "<PropertyGroup><OutputType>Library</OutputType></PropertyGroup>", settings: true},
		{sdk: "Microsoft.NET.Sdk", body: "<!--" + exe("") + "-->"},
		{sdk: "Microsoft.NET.Sdk", body: exe("'$(Configuration)'=='Debug'"), props: "<PropertyGroup/>", want: true},
		{sdk: "Microsoft.NET.Sdk", props: exe(""), want: true},
		{sdk: "Microsoft.NET.Sdk", props: exe("'$(MSBuildProjectName)' == 'P'"), want: true},
		{sdk: "Microsoft.NET.Sdk", props: exe("'$(MSBuildProjectName)' == 'Q'"), settings: true},
		{sdk: "Microsoft.NET.Sdk", props: exe("$(MSBuildProjectName.EndsWith('.Tests'))")},
		{sdk: "Company.Sdk/1.0.0", settings: true, want: true},
		{sdk: "Company.Sdk/1.0.0"},
	} {
		files := map[string]string{
			"P/P.csproj":            `<Project Sdk="` + c.sdk + `">` + c.body + "</Project>",
			"Directory.Build.props": "<Project>" + c.props + "</Project>",
		}
		if c.settings {
			files["P/properties/launchsettings.json"] = "{}"
		}
		if got := workspace.Load(rig.Dir(t, files), "").Projects[0].Runnable; got != c.want {
			t.Errorf("%+v: runnable is %v", c, got)
		}
	}
}

func TestTree(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"S.sln": sln, "README.md": "", "docs/a.md": "", "src/Café App/App.csproj": web,
		"src/Café App/b.cs": "", "src/Café App/A.cs": "", "src/Café App/obj/x.cs": "", "src/Café App/Models/M.cs": "",
	})
	solution := workspace.Load(dir, "")
	show := func(isOpen func(workspace.Node) bool) (rows string) {
		for _, node := range solution.Tree(isOpen) {
			rows += strings.Repeat(">", node.Depth) + node.Name + "|"
		}
		return rows
	}
	for want, isOpen := range map[string]func(workspace.Node) bool{
		"src|>Café App|>>Models|>>>M.cs|>>A.cs|>>App.csproj|>>b.cs|>README.md|Gone|Native|Other files|": solution.Leads(filepath.Join(dir, "src/Café App/Models/M.cs")),
		"src|Gone|Native|Other files|>docs|>>a.md|>README.md|>S.sln|":                                   solution.Leads(filepath.Join(dir, "docs/a.md")),
	} {
		if got := show(isOpen); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// This test reads the solutions of public repositories in place, if the machine has them.
func TestCorpus(t *testing.T) {
	files, _ := filepath.Glob(rig.Repo("..", "shared", "corpus", "solutions", "*.sln*"))
	for _, file := range files {
		solution, text := workspace.Load(file, ""), rig.Read(t, file)
		want := map[string]int{
			".sln":  strings.Count(text, "\nProject(") - strings.Count(text, `Project("{2150E333`),
			".slnx": strings.Count(text, "<Project "), ".slnf": strings.Count(text, "proj\""),
		}[filepath.Ext(file)]
		if filepath.Ext(file) != ".slnLaunch" && len(solution.Projects) != want {
			t.Errorf("%s: %d projects, want %d", file, len(solution.Projects), want)
		}
		for _, problem := range solution.Problems {
			if filepath.Ext(file) != ".slnLaunch" && (!strings.HasSuffix(problem.Message, "does not exist") || problem.Line == 0) {
				t.Errorf("%v", &problem)
			}
		}
	}
}

func FuzzSolution(f *testing.F) {
	f.Add(uint8(0), sln)
	f.Add(uint8(1), `<Solution><Folder Name="/a/"><File Path="x"/><Project Path="W.csproj"/></Folder></Solution>`)
	f.Add(uint8(2), `{"solution": {"path": "S.sln", "projects": ["W.csproj"]}}`)
	f.Add(uint8(3), `[{"Name": "n", "Projects": [{"Path": "W.csproj", "Action": "Start"}]}]`)
	dir := rig.Dir(f, map[string]string{"W.csproj": web, "S.sln": sln})
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		file := filepath.Join(dir, []string{"F.sln", "F.slnx", "F.slnf", "S.slnLaunch"}[kind%4])
		rig.Must(t, os.WriteFile(file, []byte(text), 0o600))
		solution := workspace.Load(file, "")
		solution.Tree(func(node workspace.Node) bool { return node.Path == "" })
		for _, problem := range solution.Problems {
			if problem.File == "" || problem.Message == "" {
				t.Fatalf("a problem lacks its file or cause: %+v", problem)
			}
		}
	})
}
