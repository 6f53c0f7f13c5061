package profiles_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/testkit/rig"
	"flightdeck/profiles"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	web      = `<Project Sdk="Microsoft.NET.Sdk.Web"/>`
	library  = `<Project Sdk="Microsoft.NET.Sdk"/>`
	tomlFile = ".cascade-ide/launch-profiles.toml"
	settings = "Api/Properties/launchSettings.json"
)

type files = map[string]string

// scene is a workspace that has the web project Api/Api.csproj.
type scene struct {
	*testing.T
	dir string
}

func newScene(t *testing.T, more files) scene {
	t.Helper()
	s := scene{t, rig.Dir(t, more)}
	s.write("Api/Api.csproj", web)
	return s
}

func (s scene) write(name, content string) { rig.Write(s, filepath.Join(s.dir, name), content) }

func (s scene) read(name string) string { return rig.Read(s, filepath.Join(s.dir, name)) }

func (s scene) store() profiles.Store { return profiles.Store{Solution: workspace.Load(s.dir, "")} }

func (s scene) load() profiles.Catalog { return s.store().Load(profiles.Catalog{}) }

func (s scene) profile(id string) profiles.Profile {
	s.Helper()
	profile, err := s.load().Find(id)
	rig.Must(s, err)
	return profile
}

func (s scene) change(id string, change func(*profiles.Form)) {
	s.Helper()
	before := s.profile(id)
	form := before.Form()
	change(&form)
	after, err := before.Edited(form)
	rig.Must(s, err)
	rig.Must(s, s.store().Save(before, after))
}

// expect compares the catalog with a line for each profile, skipped profile and problem.
func (s scene) expect(want ...string) {
	s.Helper()
	s.expectOf(s.load(), want...)
}

func (s scene) expectOf(catalog profiles.Catalog, want ...string) {
	s.Helper()
	if diff := cmp.Diff(want, outline(catalog.Shown(s.dir))); diff != "" {
		s.Error(diff)
	}
}

func outline(catalog profiles.Catalog) []string {
	var lines []string
	for _, p := range catalog.Profiles {
		line := strings.Join(strings.Fields(p.ID+": "+p.Summary()+" "+p.WorkingDirectory+" "+
			strings.Join(profiles.EnvLines(p.Env), " ")), " ")
		if p.ID == catalog.Active {
			line = "*" + line
		}
		lines = append(lines, line)
	}
	for _, skipped := range catalog.Skipped {
		lines = append(lines, "skipped "+skipped.Name+": "+skipped.Reason)
	}
	for _, problem := range catalog.Problems {
		lines = append(lines, problem.Error())
	}
	return lines
}

func expectError(t *testing.T, err error, code, text string) {
	t.Helper()
	coded, _ := err.(interface{ ErrorCode() string })
	if err == nil || !strings.Contains(err.Error(), text) || (code != "" && (coded == nil || coded.ErrorCode() != code)) {
		t.Errorf("got %v, want %s with %q", err, code, text)
	}
}
