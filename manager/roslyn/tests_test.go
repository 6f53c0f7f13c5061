package roslyn_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

func TestTestsOfEachFramework(t *testing.T) {
	w := solution(t)
	source := rig.Read(t, "testdata/tests.cs.txt")
	w.set(pricing, source)
	request := roslyn.TestRequest{Projects: []string{filepath.Join(w.root, "Core", "Core.csproj")}}
	list := func() roslyn.TestProject {
		projects := must(w.Tests(t.Context(), request))
		return projects[slices.IndexFunc(projects, func(p roslyn.TestProject) bool { return p.File == request.Projects[0] })]
	}
	project := list()
	var got []string
	for _, class := range project.Classes {
		for _, m := range class.Methods {
			text := fmt.Sprint(class.Type, ".", m.Name, ":", m.Place.Line, " ", m.DeclaringType, " ", m.DisplayName, " ", strings.Join(m.Traits, ","))
			for word, holds := range map[string]bool{" explicit": m.Explicit, " computed": m.ComputesRows} {
				if holds {
					text += word
				}
			}
			got = append(got, strings.Join(strings.Fields(strings.ReplaceAll(text, "Listed.class.", "")), " "))
		}
	}
	slices.Sort(got)
	same(t, got, "Asks.Shared:67 TBase Told", "Heir.Inherited:50 Base`1", "Heir.Overridden:54", "M.Marked:64 Shown",
		"N`1.Named:61 A name Category=Fast explicit", "NotRestored.Unbound:71", "X+Nested.Inside:45",
		"X.Computed:42 Area=Till computed", "X.Derived:39 Own name Area=Till explicit", "X.Inline:41 Area=Till")

	request.Known = []string{project.Version}
	if again := list(); again.Classes != nil {
		t.Error("a listing that the client has was sent again")
	}
	w.set(pricing, strings.Replace(source, "void Derived() { }", "void Derived() {\n}", 1))
	if moved := list(); moved.Classes == nil {
		t.Error("an edit inside a method has moved the tests after it, and the listing is the same")
	}
}
