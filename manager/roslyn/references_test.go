package roslyn_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text/search"
	"flightdeck/manager/roslyn"
)

// expectRoslynsReferences compares the callers of each member of some files, which we search for by name, with what Roslyn's
// own search finds. Roslyn also lists comments, nameof, and the uses of the member's relatives, which are no calls of it.
func (w *workbench) expectRoslynsReferences(files ...string) {
	t, members, calls := w.t, 0, 0
	for _, file := range files {
		for _, member := range must(w.Outline(t.Context(), file)) {
			if !slices.Contains([]string{"method", "property", "event"}, member.Kind) || strings.HasPrefix(member.Name, "operator") {
				continue
			}
			ours, roslyns := placesOf(must(w.Callers(t.Context(), member.Start()))), must(w.References(t.Context(), member.Start()))
			for _, use := range roslyns {
				isCall := !use.Declaration && use.To == member.Symbol.Symbol && !strings.HasPrefix(use.Text, "///") &&
					!strings.Contains(use.Text, "nameof(")
				if place := placesOf([]roslyn.Reference{use})[0]; isCall && !slices.Contains(ours, place) {
					t.Errorf("%s lacks the caller %s: %s", member.Symbol.Symbol, place, use.Text)
				}
			}
			for _, place := range ours {
				if !slices.Contains(placesOf(roslyns), place) {
					t.Errorf("Roslyn does not know the caller %s of %s", place, member.Symbol.Symbol)
				}
			}
			members, calls = members+1, calls+len(ours)
		}
	}
	if calls == 0 {
		t.Error("no call was compared")
	}
	t.Logf("%d calls of %d members were compared", calls, members)
}

func TestCallersAreRoslynsOwn(t *testing.T) {
	rig.Slow(t)
	w := solution(t)
	w.set("Stray.cs", "class Stray { void A() => B(); void B() { } }")
	w.expectRoslynsReferences(pricing, stores, "Stray.cs")
}

// TestLongCallersInARepository takes every tenth C# file of the solution that FLIGHTDECK_REPOSITORY names, or else of the demo.
func TestLongCallersInARepository(t *testing.T) {
	rig.OnlyLong(t)
	path, step := os.Getenv("FLIGHTDECK_REPOSITORY"), 10
	if path == "" {
		path, step = rig.Demo(t), 1
	}
	root := must(workspace.Locate(path))
	var files, projects []string
	for i, file := range search.Files(t.Context(), root) {
		if filepath.Ext(file) == ".csproj" {
			projects = append(projects, file)
		} else if filepath.Ext(file) == ".cs" && i%step == 0 {
			files = append(files, file)
		}
	}
	w := open(t, root, roslyn.Options{Projects: func(context.Context) ([]string, error) { return projects, nil }})
	if len(w.types()) == 0 {
		t.Fatalf("no project of %v was loaded", projects)
	}
	w.expectRoslynsReferences(files...)
}
