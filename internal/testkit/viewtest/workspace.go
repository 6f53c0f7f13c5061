package viewtest

import (
	"fmt"
	"maps"
	"testing"

	"flightdeck/internal/testkit/rig"
)

// Program makes a workspace that holds one console project, App/App.csproj, and
// the given files. The project needs no package, so it builds offline.
func Program(t *testing.T, files map[string]string) string {
	t.Helper()
	all := map[string]string{
		"nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
		"App/App.csproj": fmt.Sprintf(`<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>`+
			`<TargetFramework>net%d.0</TargetFramework></PropertyGroup></Project>`, rig.SDK(t).Major()),
	}
	maps.Copy(all, files)
	return rig.Dir(t, all)
}
