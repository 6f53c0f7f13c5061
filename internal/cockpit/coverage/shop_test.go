package coverage_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/testframework"
	"flightdeck/internal/testkit/viewtest"
)

func TestMain(m *testing.M) { rig.Main(m) }

const pricing, cart, caches, testsFile = "Shop/Pricing.cs", "Shop/Cart.cs", "Shop/Caches.cs", "Tests/Tests.cs"

// shop is testdata/shop.txtar in a cockpit, with an agent.
type shop struct {
	*cockpit.Cockpit
	agent *agenttest.Client
}

func openShop(t *testing.T) *shop {
	archive, err := txtar.ParseFile("testdata/shop.txtar")
	rig.Must(t, err)
	const server = "Microsoft.AspNetCore.TestHost/Microsoft.AspNetCore.TestHost.csproj"
	project := testframework.Project(t, testframework.Platform, "../Shop/Shop.csproj", "../"+server)
	files := map[string]string{
		"Shop/Shop.csproj":   testframework.Library(),
		server:               strings.Replace(testframework.Library(), "</PropertyGroup>", "<DebugType>none</DebugType></PropertyGroup>", 1),
		"Tests/Tests.csproj": regexp.MustCompile(`<Compile .*/>`).ReplaceAllString(project, ""),
		"Directory.Build.props": "<Project><PropertyGroup><Nullable>annotations</Nullable><RunAnalyzers>false</RunAnalyzers>" +
			"</PropertyGroup></Project>",
		"Shop/Long.cs": "namespace Shop;\npublic static class Long\n{\n    public static int Count()\n    {\n        int count = 0;\n" +
			strings.Repeat("        count++;\n", 1500) + "        return count;\n    }\n}\n",
	}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	c := viewtest.TrustedCockpit(t, rig.Dir(t, files))
	return &shop{c, agenttest.Join(t, agenttest.NewServer(c))}
}

// output gives the path of a file beside the built tests.
func (s *shop) output(name string) string {
	return filepath.Join(filepath.Dir(s.Tests.Get().Tests[0].Assembly), name)
}

// while runs some work with a file beside the built tests, which makes some of them behave differently.
func (s *shop) while(t *testing.T, name string, work func()) {
	rig.Write(t, s.output(name), "")
	work()
	rig.Must(t, os.Remove(s.output(name)))
}

func (s *shop) run(t *testing.T, request tests.Request) tests.Report {
	t.Helper()
	report, err := s.Tests.Run(t.Context(), request)
	rig.Must(t, err)
	return report
}

// replace changes a file on disk, and returns a function that changes it back.
func (s *shop) replace(t *testing.T, file, old, now string) (undo func()) {
	t.Helper()
	before := rig.Read(t, s.Abs(file))
	if !strings.Contains(before, old) {
		t.Fatalf("%s lacks %q", file, old)
	}
	return s.write(t, file, strings.Replace(before, old, now, 1))
}

func (s *shop) write(t *testing.T, file, content string) (undo func()) {
	before := rig.Read(t, s.Abs(file))
	rig.Write(t, s.Abs(file), content)
	return func() { rig.Write(t, s.Abs(file), before) }
}

// methods names the methods of the tests that match, in order and each once.
func methods(all []*tests.Test, match func(*tests.Test) bool) string {
	var names []string
	for _, test := range all {
		if match(test) {
			names = append(names, test.Method)
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func failed(test *tests.Test) bool { return test.State == tests.Failed }

// ordinary leaves out the skipped test, and the one that looks at the assemblies and so depends on everything.
func ordinary(test *tests.Test) bool {
	return test.Method != "SeesNoProbes" && test.Method != "Skipped"
}

// outdated lists the tests afresh, and names the outdated ones.
func (s *shop) outdated(t *testing.T) string {
	t.Helper()
	all, err := s.Tests.List(t.Context())
	rig.Must(t, err)
	return s.short(methods(all, func(test *tests.Test) bool { return ordinary(test) && test.Outdated }))
}

// short gives "all" for the names of all tests.
func (s *shop) short(names string) string {
	if names == methods(s.Tests.Get().Tests, ordinary) {
		return "all"
	}
	return names
}

// failAlone names the tests that fail when all of them run without Flightdeck.
func (s *shop) failAlone(t *testing.T) string {
	printed, err := rig.SDK(t).Command(s.output("Tests.dll"), "alone").Output()
	rig.Must(t, err)
	return strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(string(printed)))), " ")
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}
