package roslyn_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

func TestProjectsAreCompiledAsTheirBuildsAre(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	w := open(t, unpack(t, filepath.Join(t.TempDir(), "a b (1) $x, é"), "references.txtar"), roslyn.Options{})
	same(t, w.errors(""))
	same(t, []string{w.check("").Withheld}, "")
	same(t, w.types(), "Rate", "Desk", "OnlyFormer", "Rate", "Use")
	_, err := os.Stat(filepath.Join(w.root, "Made", "installed"))
	if err == nil {
		t.Error("a target that generates no code was run")
	}

	t.Log("Made gets neither the Windows build of Both, nor the reference that Both keeps private.")
	w.set("Made/Wrong.cs", "class Wrong { int A() => Tax.Rate.Registry();\nobject B() => typeof(OnlyFormer); }")
	same(t, w.errors(""), "Made/Wrong.cs:1 CS0117", "Made/Wrong.cs:2 CS0246")
	w.set("Made/Wrong.cs", "")

	t.Log("An error in a framework that no project refers to fails the build too.")
	w.edit("Both/Rate.cs", "Cookie() => Percent()", `Cookie() => ""`)
	same(t, w.errors("Both/Rate.cs"), "Both/Rate.cs:8 CS0029")
	holds(t, w.check("").Diagnostics[0].Message, "-browser]")
	w.edit("Both/Rate.cs", `Cookie() => ""`, "Cookie() => Percent()")
	w.apply(must(w.Rename(t.Context(), w.at("Both/Rate.cs", "Percent"), "Share")).Edits)
	same(t, w.errors(""))

	t.Log("Generated code follows a resource, a file that a target reads, and the files that a wildcard finds.")
	w.rewrite("Made/Texts.resx", `"Hello"`, `"Welcome"`)
	same(t, w.errors(""), "Made/Use.cs:3 CS0117")
	w.write("edition.txt", "Work")
	same(t, w.errors(""), "Made/Use.cs:3 CS0117", "Made/Use.cs:4 CS0117")
	w.set("Made/Use.cs", "class Use { object[] All() => new object[] { Made.Texts.Welcome, Edition.Work, new Users() }; }")
	same(t, w.errors(""), "Made/Use.cs:1 CS0246")
	w.write("tables/Users.table", "")
	same(t, w.errors(""))
	_, err = w.Rename(t.Context(), w.at("Made/Use.cs", "Users"), "People")
	holds(t, err.Error(), "Tables.g.cs, which the build generates")
}

func TestOwnGeneratorsAreBuiltUnasked(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	w := open(t, unpack(t, t.TempDir(), "generators.txtar"), roslyn.Options{})
	same(t, w.errors(""))
	w.await(roslyn.Ready)
	if !w.said("Building Gen") {
		t.Error("the progress did not tell of the build")
	}

	t.Log("A file that uses a generated member is checked again when the member goes.")
	w.edit("App/Model.cs", "age", "years")
	same(t, w.errors("App/Program.cs"), "App/Program.cs:3 CS1061")
	w.edit("App/Model.cs", "years", "age")

	t.Log("Analyzers and the checks of a whole project fail a build too.")
	const more = "class More\n{\nvoid Banned() { }\nint unused;\nvoid Again() { try { } catch (System.Exception e) { " +
		"throw e; } }\n}"
	w.set("App/More.cs", more)
	same(t, w.errors(""), "App/More.cs:3 OWN1", "App/More.cs:4 CS0169", "App/More.cs:5 CA2200")
	w.set("App/More.cs", "\n"+more)
	quick := must(w.QuickDiagnostics(t.Context(), "App/More.cs"))
	if !slices.ContainsFunc(quick, func(d roslyn.Diagnostic) bool { return d.ID == "OWN1" && d.Line == 4 }) {
		t.Errorf("the analyzer's error did not move with its line: %v", quick)
	}
	w.set("App/More.cs", "")
	w.edit("App/Program.cs", "Main", "Start")
	same(t, w.errors(""), "App/App.csproj:1 CS5001")
	w.edit("App/Program.cs", "Start", "Main")

	t.Log("A generator that does not build is a fault, and the next version that builds is used.")
	w.rewrite("Gen/Gen.cs", "ToUpperInvariant()", "ToUpperInvariant(1)")
	same(t, w.errors(""), "Gen/Gen.cs:13 CS1501", "Gen/Gen.csproj:1 ")
	holds(t, w.await(roslyn.Degraded).Problem, "Gen, which other projects need built, does not build (CS1501")
	w.rewrite("Gen/Gen.cs", "ToUpperInvariant(1)", `Insert(0, "The")`)
	same(t, w.errors(""), "App/Program.cs:3 CS1061")
	w.await(roslyn.Ready)
}

func TestErrorsOfTheFrameworksGenerators(t *testing.T) {
	rig.Slow(t)
	w := solution(t)
	w.set("Data/Bad.cs", "using System.Text.RegularExpressions;\npartial class Bad { [GeneratedRegex(\"(\")]\nprivate "+
		"static partial Regex Open(); }")
	same(t, w.errors("Data/Bad.cs"), "Data/Bad.cs:2 SYSLIB1042", "Data/Bad.cs:3 CS8795")
	w.set("Data/Bad.cs", "")
	w.set("Web/Home.razor", "<h1>Shop</h1>\n<p>@missing</p>")
	same(t, w.errors(""), "Web/Home.razor:2 CS0103")
}

func TestFileBasedApp(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	root := rig.Dir(t, map[string]string{
		"nuget.config": noFeeds, "Lib/Lib.csproj": library,
		"Lib/Sums.cs": "public static class Sums { public static void Add() { System.IO.File.Delete(\"\"); } }",
		"other.cs":    "this is no part of the app",
		"tally.cs": "#!/usr/bin/env dotnet\n#:sdk Microsoft.NET.Sdk.Web\n#:property PublishAot=false\n#:project Lib/Lib.csproj\n" +
			"var app = WebApplication.Create(args);\nSums.Add();\n#if STRICT\nint n = \"x\";\n#endif\n",
	})
	w := open(t, root, roslyn.Options{Projects: projectsAt(root, "tally.cs")})
	same(t, w.errors(""))
	w.await(roslyn.Ready)
	nodes := w.flow(w.at("tally.cs", "Sums.Add"), roslyn.Limits{}).Nodes
	if !slices.ContainsFunc(nodes, func(n graph.Node) bool { return n.Symbol == "Sums.Add" }) {
		t.Errorf("the map lacks the call: %v", nodes)
	}
	same(t, w.types(), "Sums", "Program")

	w.rewrite("tally.cs", "#:project", "#:property DefineConstants=STRICT\n#:project")
	same(t, w.errors(""), "tally.cs:9 CS0029")
	w.rewrite("tally.cs", "#:project", "#:package Absent.Package@1.0.0\n#:project")
	same(t, w.errors(""), "tally.cs:5 NU1100", "tally.cs:10 CS0029")
	w.rewrite("tally.cs", "#:package", "#:parcel")
	holds(t, w.check("tally.cs").Diagnostics[0].Message, "Unrecognized directive 'parcel'")
	w.rewrite("tally.cs", "#:parcel Absent.Package@1.0.0\n", "")
	same(t, w.errors(""), "tally.cs:9 CS0029")
	w.completion(w.edit("tally.cs", "Sums.Add();", "app.MapG‸"), "MapGet")
}
