package dotnet_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/packaged"
	"flightdeck/internal/testkit/rig"
)

func packagedSite(t *testing.T, s *packaged.Solution) *site {
	return siteAt(t, rig.SDK(t), s.Dir, s.App)
}

// expectValue builds and runs the program, and checks the start of one of the values that it prints.
func (s *site) expectValue(after, name, want string) {
	s.Helper()
	outcome, printed := s.buildAndRun(after)
	if got := packaged.Values(printed)[name]; !strings.HasPrefix(got, want) {
		s.Fatalf("after %s: %s is %q, want %q; skipped: %v\n%s", after, name, got, want, outcome.Skipped, s.output)
	}
}

func (s *site) expectSkipped(after string) {
	s.Helper()
	if outcome, _ := s.buildAndRun(after); !outcome.Skipped {
		s.Fatalf("after %s, MSBuild ran:\n%s", after, s.output)
	}
}

func TestPackagesNeverLeaveABinaryStale(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	depot := packaged.New(t)
	depot.Replace(t, "Directory.Build.props", "<Store>", "<UseArtifactsOutput>true</UseArtifactsOutput><Store>")
	s := packagedSite(t, depot)
	s.expectValue("nothing", "total", "30")
	s.expectSkipped("no change")
	for _, step := range []struct{ change, name, want string }{
		{"edit a library", "total", "33"}, // only a condition in Directory.Build.props refers to it
		{"add a tag", "version", "1.12.0"},
		{"pack a version again", "text", "1.0.0 repacked"},
		{"restore a newer floating version", "text", "1.1.0"},
	} {
		packaged.Named(t, step.change).Apply(t, depot)
		s.expectValue(step.change, step.name, step.want)
		s.expectSkipped(step.change + " and a build")
	}
}

// A twin of the workspace gets the same changes, and only dotnet run ever builds the twin.
func TestSeededChangesRunAsUnderDotnetRun(t *testing.T) {
	rig.OnlyLong(t)
	t.Parallel()
	const seed = 15
	count := 2
	if rig.Long() {
		count = 2 * len(packaged.All())
	}
	depot, twin := packaged.New(t), packaged.New(t)
	s := packagedSite(t, depot)
	_, printed := s.buildAndRun("nothing")
	first := packaged.Values(printed)
	first["version"], _, _ = strings.Cut(first["version"], "+")
	if !maps.Equal(first, map[string]string{
		"total": "30", "customer": "Ada", "fields": "Customer,Note0", "platform": "any", "rules": "Prices",
		"text": "1.0.0", "data": "engine", "native": "True", "greeting": "hello 0", "orders": "True", "flavor": "plain",
		"company": "Depot 0", "version": "1.0.0", "banner": "banner 0", "settings": "settings 0",
	}) || strings.Contains(s.output.String(), "warning") {
		t.Fatalf("at first it prints:\n%s\n%s", printed, s.output)
	}
	twin.Restore(t)
	for _, change := range packaged.Series(seed, count) {
		change.Apply(t, depot)
		change.Apply(t, twin)
		want, failure := twin.Dotnet(t, "run", "--project", twin.App)
		if (failure != nil) != change.Breaks || !strings.Contains(want, change.Diagnostic) {
			t.Fatalf("%q does not do what it says: %v\n%s", change.Name, failure, want)
		}
		if change.Breaks {
			_, err := s.Build(t.Context(), s.request)
			failed, ok := errors.AsType[*dotnet.BuildError](err)
			same := func(d dotnet.Diagnostic) bool { return d.ID == change.Diagnostic }
			if !ok || !slices.ContainsFunc(failed.Diagnostics, same) {
				t.Fatalf("after %q: got %v, and dotnet run says:\n%s", change.Name, err, want)
			}
			continue
		}
		_, got := s.buildAndRun(change.Name)
		if !maps.Equal(packaged.Values(got), packaged.Values(want)) {
			t.Fatalf("after %q it prints:\n%s\nand under dotnet run:\n%s\n%s", change.Name, got, want, s.output)
		}
		t.Logf("after %q: %s", change.Name, s.output)
	}
}
