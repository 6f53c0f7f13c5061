package packaged

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"flightdeck/internal/testkit/rig"
)

// Change is something that a person does to the solution, or to what lies around it, between two builds.
type Change struct {
	Name string
	// Diagnostic is the code that a build reports once the change is made, or "" if the change causes none.
	Diagnostic string
	// Breaks says that the diagnostic is an error.
	Breaks bool
	Apply  func(testing.TB, *Solution)
}

// Series returns a seeded series of at least count changes, to be applied in order. Every kind of change comes once
// before any comes again. A change that causes a diagnostic is followed by its repair.
func Series(seed uint64, count int) []Change {
	random := rand.New(rand.NewPCG(seed, 0))
	var series []Change
	for {
		all := kinds()
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for _, kind := range all {
			if len(series) >= count {
				return series
			}
			series = append(series, kind...)
		}
	}
}

// All returns every change once, each repair after its fault.
func All() []Change { return slices.Concat(kinds()...) }

// Named returns the change of this name, and fails the test if there is none.
func Named(t testing.TB, name string) Change {
	t.Helper()
	all := All()
	i := slices.IndexFunc(all, func(change Change) bool { return change.Name == name })
	if i < 0 {
		t.Fatalf("there is no change called %q", name)
	}
	return all[i]
}

func kinds() [][]Change {
	const ledger, ledgerEnd = "src/App/Ledger.cs", "{ get; set; }\n"
	return [][]Change{
		renumber("edit a library", "src/Core/Prices.cs", "var each = "),
		renumber("edit a shared property", "Directory.Build.props", "Depot "),
		renumber("edit a generator's additional file", "words/Phrases.words", "hello "),
		renumber("edit an embedded resource", "src/App/banner.txt", "banner "),
		renumber("edit a copied file", "src/App/settings.txt", "settings "),
		renumber("rename an unused proto field", "protos/order.proto", "string note"),
		toggle("add or remove a source file", "src/Core/Rules/Rounding.cs", "namespace Core;\n\npublic class Rounding;\n"),
		toggle("add or remove an optional import", "acme.local.props",
			"<Project><PropertyGroup><AcmeFlavor>local</AcmeFlavor></PropertyGroup></Project>\n"),
		{{Name: "add a tag", Apply: func(t testing.TB, s *Solution) { s.Git(t, "tag", fmt.Sprintf("1.%d.0", s.nextNumber())) }}},
		{{Name: "commit", Apply: func(t testing.TB, s *Solution) { s.Git(t, "commit", "--allow-empty", "--message", "More") }}},
		{{Name: "clear the package cache", Apply: func(t testing.TB, s *Solution) { rig.Must(t, os.RemoveAll(s.Packages)) }}},
		{{Name: "pack a version again", Apply: func(t testing.TB, s *Solution) {
			s.Publish(t, Repacked)
			rig.Must(t, os.RemoveAll(filepath.Join(s.Packages, "acme.text")))
		}}},
		{{Name: "restore a newer floating version", Apply: func(t testing.TB, s *Solution) {
			s.Publish(t, Newer)
			s.Restore(t, "--force")
		}}},
		fault("mistype a value", "CS0029", true, "src/Core/Prices.cs", "return total;", `return "total";`),
		fault("rename a used proto field", "CS0117", true, "protos/order.proto", "string customer", "string buyer"),
		fault("break a proto file", "PROTO1", true, "protos/order.proto", "message Order", "massage Order"),
		fault("break a generator's input", "ACME100", true, "words/Phrases.words", "Greeting=", "Farewell\nGreeting="),
		fault("ask for a missing version", "NU1102", true, "Directory.Packages.props",
			`"Acme.Native" Version="1.0.0"`, `"Acme.Native" Version="9.0.0"`),
		fault("offend the analyzer", "ACME001", false, ledger, ledgerEnd, ledgerEnd+"\n    public void TemporaryFix() { }\n"),
		fault("add a property that is not suppressed", "CS8618", false, ledger, ledgerEnd,
			ledgerEnd+"\n    public string Owner { get; set; }\n"),
	}
}

// nextNumber returns a number that no earlier change has used, and that the fixture does not start with.
func (s *Solution) nextNumber() int {
	s.edits++
	return 10 + s.edits
}

// renumber gives a new value to the number that follows prefix in a file.
func renumber(name, file, prefix string) []Change {
	return []Change{{Name: name, Apply: func(t testing.TB, s *Solution) {
		old := regexp.MustCompile(prefix + `\d+`).FindString(rig.Read(t, s.Path(file)))
		s.Replace(t, file, old, fmt.Sprint(prefix, s.nextNumber()))
	}}}
}

// toggle removes a file if it is there, and otherwise writes it.
func toggle(name, file, content string) []Change {
	return []Change{{Name: name, Apply: func(t testing.TB, s *Solution) {
		err := os.Remove(s.Path(file))
		if err != nil {
			rig.Write(t, s.Path(file), content)
		}
	}}}
}

// fault makes an edit that causes a diagnostic, and then takes it back.
func fault(name, diagnostic string, breaks bool, file, good, bad string) []Change {
	return []Change{
		{Name: name, Diagnostic: diagnostic, Breaks: breaks, Apply: func(t testing.TB, s *Solution) {
			s.Replace(t, file, good, bad)
		}},
		{Name: "undo: " + name, Apply: func(t testing.TB, s *Solution) { s.Replace(t, file, bad, good) }},
	}
}
