package workspace_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

const (
	markedApp   = "#:property Nullable=disable\nConsole.WriteLine(1);\n"
	unmarkedApp = "using System.Text;\nConsole.WriteLine(1);\n"
)

func TestWhichFilesAreApps(t *testing.T) {
	for text, want := range map[string]bool{
		markedApp:   true,
		unmarkedApp: true,
		"\ufeff#!/usr/bin/env dotnet\r\nreturn 3;":                                true,
		"/* a\nlicence */\n#:sdk Microsoft.NET.Sdk.Web\n":                         true,
		"using var file = File.OpenRead(args[0]);":                                true,
		"using Pair = (int, int);\nusing static System.Math;\nrecord.Add(1);":     true,
		"namespace N;\nclass P { public static async Task<int> Main() => 0; }":    true,
		"using System;\n// Main() is elsewhere.\npublic static class Helpers { }": false,
		"#:package Humanizer@2.14.1\n[Serializable]\nclass Included { }":          false,
		"global using System.Text;\n[assembly: CLSCompliant(true)]\n":             false,
		"Notes that are not code.":                                                false,
		"":                                                                        false,
	} {
		if got := len(workspace.Load(rig.Dir(t, map[string]string{"a.cs": text}), "").Projects) == 1; got != want {
			t.Errorf("%q is an app: %v", text, got)
		}
	}
}

func TestFileApps(t *testing.T) {
	type files = map[string]string
	for name, c := range map[string]struct {
		files files
		path  string
		want  []string
	}{
		"several in a folder": {
			files{"a.cs": unmarkedApp, "b.cs": "#:sdk Microsoft.NET.Sdk.Web@10.0\n" + unmarkedApp, "c.cs": "class C;"}, "",
			[]string{"root ., file ", "a.cs console", "b.cs web"},
		},
		"beside a solution": {
			files{
				"S.slnx": slnx("W/W.csproj"), "W/W.csproj": web, "W/Program.cs": markedApp, "Lib/Lib.csproj": library,
				"docs/snippet.cs": unmarkedApp, "eng/seed.cs": "#:project ../Lib\n" + unmarkedApp,
				"eng/tool.cs": unmarkedApp, "eng/tool.run.json": "{}",
			}, "",
			[]string{
				"root ., file S.slnx", "W/W.csproj web", "eng/seed.cs console", "eng/tool.cs console", "Lib/Lib.csproj library",
			},
		},
		"beside a project": {
			files{"W.csproj": web, "Program.cs": unmarkedApp, "scripts/seed.cs": markedApp}, "",
			[]string{"root ., file ", "W.csproj web", "scripts/seed.cs console"},
		},
		"named": {
			files{"a.cs": unmarkedApp, "far/W.csproj": web}, "a.cs", []string{"root ., file ", "a.cs console"},
		},
		"a reference to nothing": {
			files{"a.cs": "// A script.\n#:project Gone\n" + unmarkedApp}, "",
			[]string{
				"root ., file ", "a.cs console",
				"a.cs:2: #:project Gone must name a project file, or a folder that has exactly one",
			},
		},
	} {
		dir := rig.Dir(t, c.files)
		solution := workspace.Load(filepath.Join(dir, c.path), "")
		if diff := cmp.Diff(c.want, outline(dir, solution)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if owner, owned := solution.ProjectOf(filepath.Join(dir, "c.cs")); owned && owner.FileBased() {
			t.Errorf("%s: %s owns its neighbour", name, owner.File)
		}
	}
}

func TestSolutionsBelowTheTopOneAreOffered(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"Tests.slnx": slnx("T/T.csproj"), "T/T.csproj": library,
		"a/A.slnx": slnx("A.csproj"), "a/A.csproj": web, "b/deep/B.slnx": slnx("B/B.csproj"), "b/deep/B/B.csproj": web,
	})
	want := []string{filepath.Join(dir, "Tests.slnx"), filepath.Join(dir, "a/A.slnx"), filepath.Join(dir, "b/deep/B.slnx")}
	for chosen, open := range map[string]string{"": want[0], want[2]: want[2]} {
		solution := workspace.Load(dir, chosen)
		if !slices.Equal(solution.Choices, want) || solution.File != open || solution.Dir != filepath.Dir(open) {
			t.Errorf("with %q chosen, %s is open in %s, of %v", chosen, solution.File, solution.Dir, solution.Choices)
		}
	}
}

func TestADocumentOpensInItsSolution(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"one/.git/HEAD": "", "one/src/S.slnx": slnx("Core/Core.csproj"), "one/src/Core/Core.csproj": library,
		"one/src/Core/Deep/Service.cs": "class S;", "one/src/notes.md": "", "one/src/eng/seed.cs": markedApp,
		"two/A.slnx": slnx("A/A.csproj"), "two/B.slnx": slnx("B/B.csproj"), "two/A/A.csproj": web, "two/B/B.csproj": web,
		"two/B/Program.cs": unmarkedApp, "two/Stray/Stray.csproj": web, "two/Stray/x/Y.cs": "class Y;",
		"lone/tally.cs": markedApp,
	})
	for _, c := range []struct{ document, familiar, chosen, want string }{
		{document: "one/src/Core/Deep/Service.cs", want: "one/src"},
		{document: "one/src/Core/Deep/Service.cs", familiar: "one", want: "one"},
		{document: "one/src/Core/Deep/Service.cs", familiar: "two", want: "one/src"},
		{document: "one/src/notes.md", want: "one/src"},
		{document: "one/src/eng/seed.cs", want: "one/src"},
		{document: "two/B/Program.cs", want: "two"},
		{document: "two/B/Program.cs", chosen: "two/A.slnx", want: "two/B.slnx"},
		{document: "two/Stray/x/Y.cs", familiar: "two", want: "two/Stray"},
		{document: "lone/tally.cs", want: "lone/tally.cs"},
	} {
		familiar := []string{filepath.Join(dir, "nowhere")}
		if c.familiar != "" {
			familiar = append(familiar, filepath.Join(dir, c.familiar))
		}
		got := workspace.Enclosing(filepath.Join(dir, c.document), familiar, func(string) string {
			return filepath.Join(dir, c.chosen)
		})
		if store.Display(dir, got) != c.want {
			t.Errorf("%+v: opens %s", c, got)
		}
	}
}

func FuzzFileApp(f *testing.F) {
	f.Add(markedApp)
	f.Add("#!x\n#:project ../a\n#:sdk\n#:property OutputType\n/* */ using A = B; class C { static void Main() {} }")
	file := filepath.Join(rig.Dir(f, nil), "a.cs")
	f.Fuzz(func(t *testing.T, text string) {
		rig.Must(t, os.WriteFile(file, []byte(text), 0o600))
		for _, problem := range workspace.Load(file, "").Problems {
			if problem.File == "" || problem.Message == "" {
				t.Fatalf("a problem lacks its file or cause: %+v", problem)
			}
		}
	})
}
