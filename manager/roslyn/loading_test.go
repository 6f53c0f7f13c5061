package roslyn_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

const (
	noFeeds = "<configuration><packageSources><clear /></packageSources></configuration>"
	library = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
		<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
	</PropertyGroup></Project>`
)

func (w *workbench) types() []string {
	nodes := must(w.Structure(w.t.Context())).Nodes
	return each(slices.DeleteFunc(nodes, func(n graph.Node) bool { return n.Kind != graph.Type }),
		func(n graph.Node) string { return n.Label })
}

func (w *workbench) awaitTypes(want ...string) {
	w.t.Helper()
	rig.Await(w.t, fmt.Sprint("the types to be ", want), func() ([]string, bool) {
		got := w.types()
		return got, slices.Equal(got, want)
	})
}

// errorsInCode leaves out the faults of project files.
func (w *workbench) errorsInCode() []string {
	return slices.DeleteFunc(w.errors(""), func(found string) bool { return !strings.Contains(found, ".cs:") })
}

func (w *workbench) counted(at roslyn.Position) []string {
	return each(must(w.Member(w.t.Context(), at)).Errors, func(d roslyn.Diagnostic) string { return d.ID })
}

func TestDamagedSolutionGivesTheBestMapPossible(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	w := open(t, unpack(t, t.TempDir(), "damaged.txtar"), roslyn.Options{})
	status := w.await(roslyn.Degraded)
	holds(t, status.Problem, "global.json asks for SDK 3.1.100, which is not installed", "Install that SDK", "more in Problems")
	holds(t, strings.Join(each(status.Faults, func(f roslyn.Fault) string {
		return fmt.Sprintf("%s:%d %s %s", filepath.Base(f.File), f.Line, f.ID, f.Message)
	}), "\n"),
		"Broken.csproj:5 MSB4025 Broken could not be loaded", "Future has no reference pack for net99.0",
		"Old has no reference pack for net6.0", "Unrestored.csproj:3 NU1100 Unable to resolve 'Absent.Package",
		"Orphan references Gone/Gone.csproj")

	same(t, w.types(), "Broken", "Future", "Old", "Orphan", "Sound", "Plain", "Unrestored")
	for _, name := range []string{"Broken", "Future", "Orphan", "Unrestored"} {
		at := w.at(name+"/"+name+".cs", "void Run")
		same(t, each(w.flow(at, roslyn.Limits{}).Nodes[1:3], func(n graph.Node) string { return n.Symbol }),
			"Sound.Work", "System.IO.File.Delete")
		same(t, w.counted(at))
	}
	// A substitute reference pack hides no errors, so an error that was there from the start is real.
	same(t, w.errorsInCode(), "Old/Old.cs:4 CS0029")
	holds(t, w.check("").Withheld, "are hidden in Broken, Future and 2 more projects", "stands in for that of Old")
	holds(t, w.check("Unrestored/Plain.cs").Withheld, "are hidden in Unrestored.")
	same(t, []string{w.check("Sound/Sound.cs").Withheld}, "")

	// An error that the missing package cannot cause is shown, both in a file that is changed on disk and in a new one.
	w.rewrite("Unrestored/Unrestored.cs", "File.Delete", `int n = "x"; File.Delete`)
	w.write("Unrestored/Added.cs", "class Added : Absent.Base\n{\n  protected override void Run() => Inherited();\n}\n"+
		"class Other { int Run() => totl + \"\".Extent; }")
	same(t, w.errorsInCode(), "Old/Old.cs:4 CS0029", "Unrestored/Added.cs:5 CS0103", "Unrestored/Added.cs:5 CS1061",
		"Unrestored/Unrestored.cs:3 CS0029")
	w.rewrite("Unrestored/Unrestored.cs", `int n = "x"; `, "")

	same(t, w.counted(w.edit("Unrestored/Unrestored.cs", "Sound.Work();", "\nSound.Work(‸1); Absent.Other more;")), "CS1501")
	same(t, w.counted(w.edit("Unrestored/Plain.cs", "string", "‸Strng")), "CS0246")

	rig.Write(t, filepath.Join(w.root, "Broken", "Broken.csproj"), library)
	rig.Eventually(t, "the mended project to lose its fault", func() bool {
		return !slices.ContainsFunc(w.await(roslyn.Degraded).Faults, func(f roslyn.Fault) bool {
			return strings.Contains(f.Message, "Broken")
		})
	})
}

func TestFilesChangedOutside(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	root := rig.Dir(t, map[string]string{
		"nuget.config": noFeeds, "Lib/Lib.csproj": library, "Lib/A.cs": "class A { }", "Lib/Sub/B.cs": "class B { }",
	})
	path := func(name string) string { return filepath.Join(root, "Lib", name) }
	first := open(t, root, roslyn.Options{})
	first.await(roslyn.Ready)
	first.Close()

	w := open(t, root, roslyn.Options{})
	w.awaitTypes("A", "B")
	if w.said("Reading") {
		t.Error("an unchanged project was put to MSBuild again")
	}

	rig.Must(t, os.Remove(path("A.cs")))
	rig.Write(t, path("A.cs"), "class A2 { }\n#if EXTRA\nclass Extra { }\n#endif")
	rig.Write(t, path("New/Deep/C.cs"), "class C { }")
	rig.Must(t, os.Rename(path("Sub"), filepath.Join(t.TempDir(), "Sub")))
	w.awaitTypes("A2", "C")

	w.set("Lib/New/Deep/C.cs", "class Unsaved { }")
	rig.Write(t, path("Lib.csproj"),
		strings.Replace(library, "<PropertyGroup>", "<PropertyGroup><DefineConstants>EXTRA</DefineConstants>", 1))
	w.awaitTypes("A2", "Extra", "Unsaved")
	w.Close()

	for _, file := range must(filepath.Glob(filepath.Join(root, ".cache", "projects", "*"))) {
		rig.Must(t, os.Truncate(file, 500))
	}
	rig.Must(t, os.RemoveAll(path("obj")))
	open(t, root, roslyn.Options{}).awaitTypes("A2", "C", "Extra")
}

func TestEverySupportedSDK(t *testing.T) {
	rig.Slow(t)
	roots := filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES"))
	if len(roots) == 0 {
		t.Fatal("FLIGHTDECK_TEST_RUNTIMES names no older SDK; `make test` sets it")
	}
	for _, root := range roots {
		t.Setenv("DOTNET_ROOT", root)
		w := open(t, unpack(t, t.TempDir(), "solution.txtar"), roslyn.Options{})
		same(t, w.errors(""))
		golden(t, "callees.golden", sketch(w.flow(w.at(pricing, "store.Save"), roslyn.Limits{Depth: 3})))
		at := w.edit(pricing, saving, "_ = new StringBuilder‸();")
		holds(t, w.fixes(at)[0].Title, "using System.Text;")
		holds(t, w.accept(at, w.completion(at, "StringBuilder")), "using System.Text;\n")
		w.Close()
	}
}
