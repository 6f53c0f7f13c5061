package roslyn_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/packaged"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

func openPackaged(t *testing.T, s *packaged.Solution) *workbench {
	return open(t, s.Dir, roslyn.Options{Projects: projectsAt(s.Dir, "src/*/*.csproj")})
}

func TestSolutionWithPackages(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	const prices, program = "src/Core/Prices.cs", "src/App/Program.cs"
	s := packaged.New(t)
	w := openPackaged(t, s)
	same(t, w.errors("")) // The suppressor takes back the warning in Ledger.cs.
	w.await(roslyn.Ready)
	if !w.said("Restoring 3 projects") {
		t.Error("the progress did not tell of the restore")
	}
	calls := each(w.flow(w.at(prices, "var each"), roslyn.Limits{}).Nodes, func(n graph.Node) string { return n.Symbol })
	holds(t, strings.Join(calls, " "), "Acme.Sources.Guard.Positive", "Core.Prices.Discount")

	w.expectRoslynsReferences(prices, "src/App/Ledger.cs")

	t.Log("A package's source file is not the user's.")
	same(t, w.types(), "Ledger", "Program", "Prices")
	_, err := w.Rename(t.Context(), w.at(prices, "Positive"), "AboveZero")
	holds(t, fmt.Sprint(err), "Guard.cs, which belongs to the package acme.sources")
	_, err = w.Format(t.Context(), roslyn.Span{File: must(w.Definition(t.Context(), w.at(prices, "Positive")))[0].File})
	holds(t, fmt.Sprint(err), "belongs to the package")

	t.Log("A suppressed warning is no error where warnings are errors.")
	s.Replace(t, "src/App/App.csproj", "<Store>", "<TreatWarningsAsErrors>true</TreatWarningsAsErrors><Store>")
	same(t, w.errors(""))
	same(t, w.counted(w.at("src/App/Ledger.cs", "Orders")))
	s.Replace(t, "src/App/App.csproj", "<TreatWarningsAsErrors>true</TreatWarningsAsErrors>", "")

	t.Log("Generators, targets and analyzers of packages report at their inputs, and the reports go with their causes.")
	for name, want := range map[string]string{
		"break a generator's input": "words/Phrases.words:1 ACME100",
		"break a proto file":        "protos/order.proto:1 PROTO1",
		"offend the analyzer":       "src/App/Ledger.cs:9 ACME001",
	} {
		packaged.Named(t, name).Apply(t, s)
		same(t, w.errors(""), want)
		packaged.Named(t, "undo: "+name).Apply(t, s)
	}
	same(t, w.errors(""))

	t.Log("Generated code follows its input with no request, and after a restart.")
	s.Replace(t, "protos/order.proto", "customer", "buyer")
	rig.Eventually(t, "the old name to be an error", func() bool { return len(must(w.KnownDiagnostics(t.Context()))) == 2 })
	w.Close()
	s.Replace(t, "protos/order.proto", "buyer", "client")
	rig.Must(t, os.RemoveAll(s.Packages))
	w = openPackaged(t, s)
	w.set(program, strings.ReplaceAll(w.read(program), "Customer", "Client"))
	same(t, w.errors(""))

	t.Log("NuGet's errors are at the project file's line, in its own words.")
	s.Replace(t, "Directory.Packages.props", `"Acme.Native" Version="1.0.0"`, `"Acme.Native" Version="9.0.0"`)
	same(t, w.errors(""), fmt.Sprintf("src/App/App.csproj:%d NU1102", rig.LineOf(t, s.App, "Acme.Native")))
	holds(t, w.await(roslyn.Degraded).Problem, "NU1102 Unable to find package Acme.Native", "Nearest version: 1.0.0")
	holds(t, w.check("").Withheld, "hidden in App.")
}

func TestDowngradeAndLatePackage(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	s := packaged.New(t)
	uses := func(version, more string) string {
		return strings.Replace(library, "</Project>",
			"<ItemGroup>"+more+"\n<PackageReference Include=\"Acme.Text\" Version=\""+version+"\" /></ItemGroup></Project>", 1)
	}
	root := filepath.Join(s.Dir, "..", "other")
	rig.Write(t, filepath.Join(root, "nuget.config"), rig.Read(t, s.Path("nuget.config")))
	rig.Write(t, filepath.Join(root, "Lib", "Lib.csproj"), uses("1.1.0", ""))
	rig.Write(t, filepath.Join(root, "Top", "Top.csproj"), uses("1.0.0", `<ProjectReference Include="../Lib/Lib.csproj" />`))
	rig.Write(t, filepath.Join(root, "Top", "Top.cs"), "class Top { int Name() => Acme.Text.Edition.Name(); }")
	w := open(t, root, roslyn.Options{})
	holds(t, w.await(roslyn.Degraded).Problem, "NU1102")

	s.Publish(t, packaged.Newer)
	rig.Eventually(t, "the package to be found by itself", func() bool {
		return strings.Contains(w.await(roslyn.Degraded).Problem, "NU1605")
	})
	same(t, w.errors(""), "Top/Top.cs:1 CS0029", "Top/Top.csproj:4 NU1605")
	holds(t, w.check("Top/Top.csproj").Diagnostics[0].Message, "Detected package downgrade: Acme.Text from 1.1.0 to 1.0.0")
}

// feed serves the fixture's Acme.Data as a NuGet server does. If trouble holds a handler, that handler answers instead.
func feed(t *testing.T, s *packaged.Solution, trouble *atomic.Pointer[http.HandlerFunc]) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch handler := trouble.Load(); {
		case handler != nil:
			(*handler)(w, r)
		case r.URL.Path == "/index.json":
			_, _ = fmt.Fprintf(w, `{"version":"3.0.0","resources":[{"@id":"http://%s/flat/","@type":"PackageBaseAddress/3.0.0"}]}`, r.Host)
		case r.URL.Path == "/flat/acme.data/index.json":
			_, _ = fmt.Fprint(w, `{"versions":["1.0.0"]}`)
		default:
			http.ServeFile(w, r, filepath.Join(s.Feed, "Acme.Data.1.0.0.nupkg"))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/index.json"
}

func TestFeedInTrouble(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status int // 0 for no answer at all
		alert  []string
	}{
		"down":            {http.StatusServiceUnavailable, []string{"NU1301", "tried again by itself"}},
		"wants a sign-in": {http.StatusUnauthorized, []string{"401", "Sign in with"}},
		"silent":          {0, []string{"has had no answer from"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var trouble atomic.Pointer[http.HandlerFunc]
			mended := make(chan struct{})
			trouble.Store(new(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if c.status != 0 {
					w.WriteHeader(c.status)
					return
				}
				select {
				case <-mended:
					http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
				case <-r.Context().Done():
				}
			})))
			address := feed(t, packaged.New(t), &trouble)
			root := rig.Dir(t, map[string]string{
				"nuget.config": `<configuration><packageSources><clear /><add key="team" value="` + address +
					`" allowInsecureConnections="true" />` +
					`</packageSources><config><add key="globalPackagesFolder" value=".packages" /></config></configuration>`,
				"Lib/Lib.csproj": strings.Replace(library, "</Project>",
					`<ItemGroup><PackageReference Include="Acme.Data" Version="1.0.0" /></ItemGroup></Project>`, 1),
				"Lib/Lib.cs": "class Lib { string Name() => Acme.Data.Engine.Name(); }",
			})
			w := open(t, root, roslyn.Options{})
			holds(t, w.await(roslyn.Degraded).Problem, append(c.alert, address)...)
			same(t, w.types(), "Lib")
			same(t, w.errorsInCode())
			holds(t, w.check("").Withheld, "hidden in Lib.")

			trouble.Store(nil)
			close(mended)
			w.await(roslyn.Ready)
			same(t, w.errors(""))
		})
	}
}

var buildMessage = regexp.MustCompile(`(?m)^(\S.*?)(?:\((\d+),[\d,]+\))? ?: (error|warning) (\w+):`)

// built lists what dotnet build reports, as "file:line severity id". NuGet gives its messages no line.
func built(t *testing.T, dir, file string) []string {
	cmd := rig.SDK(t).Command("build", file, "-tl:off", "-v:q", "-nodeReuse:false", "-p:UseSharedCompilation=false")
	cmd.Dir = dir
	printed, _ := cmd.CombinedOutput() // The build fails when there are errors.
	output := string(printed)
	var found []string
	for _, match := range buildMessage.FindAllStringSubmatch(output, -1) {
		found = append(found, fmt.Sprintf("%s:%s %s %s", filepath.ToSlash(must(filepath.Rel(dir, match[1]))), match[2],
			match[3], match[4]))
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// shown lists the editor's diagnostics in the form of built.
func (w *workbench) shown() []string {
	return slices.Sorted(slices.Values(each(w.check("").Diagnostics, func(d roslyn.Diagnostic) string {
		if strings.HasPrefix(d.ID, "NU") {
			return fmt.Sprintf("%s: %s %s", d.File, d.Severity, d.ID)
		}
		return fmt.Sprintf("%s:%d %s %s", d.File, d.Line, d.Severity, d.ID)
	})))
}

// After each change the editor is asked first, so that it cannot rely on anything that the build generated or restored.
func TestSeededChangesGiveTheBuildsErrors(t *testing.T) {
	rig.OnlyLong(t)
	t.Parallel()
	changes := packaged.Series(1, len(packaged.All()))
	if !rig.Long() {
		// The short form takes the first changes that cause a diagnostic, each with its repair.
		changes = slices.DeleteFunc(changes, func(change packaged.Change) bool {
			return change.Diagnostic == "" && !strings.HasPrefix(change.Name, "undo: ")
		})[:4]
	}
	s := packaged.New(t)
	w := openPackaged(t, s)
	w.await(roslyn.Ready)
	for _, change := range changes {
		t.Log(change.Name)
		change.Apply(t, s)
		shown := w.shown()
		holds(t, strings.Join(shown, "\n"), change.Diagnostic)
		same(t, shown, built(t, s.Dir, s.File)...)
	}
}

func TestLongTheSDKsRulesThatAreErrorsByDefaultGiveTheBuildsErrors(t *testing.T) {
	rig.OnlyLong(t)
	t.Parallel()
	root := unpack(t, t.TempDir(), "rules.txtar")
	reported := built(t, root, "All.proj")
	for _, broken := range []string{
		"ByAssembly/Use.cs:3 error CA2252", "ByProject/Use.cs:3 error CA2252", "Shift.cs:5 error CA1856", "error SYSLIB1042",
	} {
		holds(t, strings.Join(reported, "\n"), broken)
	}
	same(t, open(t, root, roslyn.Options{Projects: projectsAt(root, "src/*/*.csproj")}).shown(), reported...)
}
