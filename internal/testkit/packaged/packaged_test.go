package packaged_test

import (
	"maps"
	"strings"
	"testing"

	"flightdeck/internal/testkit/packaged"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The tests that use the fixture rely on what it says of itself, so dotnet run checks that here.
func TestSeededChangesDoWhatTheySay(t *testing.T) {
	s := packaged.New(t)
	output, err := s.Dotnet(t, "run", "--project", s.App)
	got := packaged.Values(output)
	got["version"], _, _ = strings.Cut(got["version"], "+")
	want := map[string]string{
		"total": "30", "customer": "Ada", "fields": "Customer,Note0", "platform": "any", "rules": "Prices",
		"text": "1.0.0", "data": "engine", "native": "True", "greeting": "hello 0", "orders": "True", "flavor": "plain",
		"company": "Depot 0", "version": "1.0.0", "banner": "banner 0", "settings": "settings 0",
	}
	if err != nil || !maps.Equal(got, want) || strings.Contains(output, "warning") {
		t.Fatalf("dotnet run: %v\n%s", err, output)
	}
	if !rig.Long() {
		return
	}
	for _, change := range packaged.All() {
		change.Apply(t, s)
		output, err := s.Dotnet(t, "run", "--project", s.App)
		if (err != nil) != change.Breaks || !strings.Contains(output, change.Diagnostic) {
			t.Fatalf("after %q, dotnet run: %v\n%s", change.Name, err, output)
		}
	}
}
