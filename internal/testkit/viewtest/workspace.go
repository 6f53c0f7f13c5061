package viewtest

import (
	"maps"
	"testing"

	"flightdeck/internal/testkit/rig"
)

// Program makes a workspace that holds one console project, App/App.csproj, and
// the given files. The project needs no package, so it builds offline.
func Program(t *testing.T, files map[string]string) string {
	t.Helper()
	all := map[string]string{"nuget.config": rig.NoFeeds, "App/App.csproj": rig.ConsoleProject(t)}
	maps.Copy(all, files)
	return rig.Dir(t, all)
}
