package profiles_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/testkit/rig"
	"flightdeck/profiles"
)

const handWritten = `# Team profiles
version = 1
active_profile = 'a'   # ask before changing
owner = "platform"

# The usual one
[profiles.a]
program_args = "--seed 1"  # a string on purpose
project = 'Api\Api.csproj'
colour = "blue"

[profiles.a.env]
KEEP = 1
DROP = "x"

[profiles.b]
project = "Api/Api.csproj"
`

func TestChangesKeepAHandWrittenFile(t *testing.T) {
	s := newScene(t, files{tomlFile: handWritten, settings: `{"profiles": {"other": {"commandName": "Project"}}}`})
	s.change("a", func(form *profiles.Form) {
		form.ID, form.Args, form.Env, form.LaunchBrowser = "main one", `--seed "2 3"`, "KEEP=1\nNEW=\"a\\nb\"", true
	})
	rig.Must(t, s.store().Delete("b"))
	id, err := s.store().Add(profiles.Profile{ID: "main one", Project: "Api/Api.csproj"})
	rig.Must(t, err)
	const want = `# Team profiles
version = 1
active_profile = "main one"   # ask before changing
owner = "platform"

# The usual one
[profiles."main one"]
program_args = "--seed \"2 3\""  # a string on purpose
project = 'Api\Api.csproj'
colour = "blue"
launch_browser = true

[profiles."main one".env]
KEEP = 1
NEW = "a\nb"

[profiles."main one 2"]
project = "Api/Api.csproj"
configuration = "Debug"
`
	if diff := cmp.Diff(want, s.read(tomlFile)); diff != "" || id != "main one 2" || s.load().Importable != 1 {
		t.Error(id, diff)
	}
	clash := s.profile(id)
	clash.ID = "main one"
	expectError(t, s.store().Save(s.profile(id), clash), profiles.CodeInvalid, "already")
}

// launchSettingsOf writes Project profiles, each given as "name args [NAME=value]".
func launchSettingsOf(specs ...string) string {
	var members []string
	for _, spec := range specs {
		words := append(strings.Fields(spec), "V=0")
		name, value, _ := strings.Cut(words[2], "=")
		members = append(members,
			fmt.Sprintf(`%q: {"commandName": "Project", "commandLineArgs": %q, "environmentVariables": {%q: %q}}`,
				words[0], words[1], name, value))
	}
	return `{"profiles": {` + strings.Join(members, ",") + "}}"
}

func TestUntouchedProfilesFollowLaunchSettings(t *testing.T) {
	s := newScene(t, files{
		settings: launchSettingsOf("plain 1", "edited 1", "byHand 1", "renamed 1", "deleted 1", "removed 1", "mine 1"),
	})
	s.change("edited", func(form *profiles.Form) { form.Args = "my" })
	s.change("renamed", func(form *profiles.Form) { form.ID = "new name" })
	s.change("mine", func(form *profiles.Form) { form.Env = "MINE=1" })
	rig.Must(t, s.store().Delete("deleted"))
	s.write(tomlFile, strings.Replace(s.read(tomlFile), "[profiles.byHand]\n",
		"[profiles.byHand]\nworking_directory = 'here'\n", 1))
	s.write(settings, launchSettingsOf("plain 2 V=2", "edited 2 V=2", "byHand 2", "renamed 2", "deleted 2", "added 2"))
	want := []string{"*plain: 2 V=2", "edited: my V=2", "byHand: 2 here V=0", "new name: 2 V=0", "mine: 1 MINE=1", "added: 2 V=0"}
	s.expect(want...)

	before := s.read(tomlFile)
	rig.Must(t, s.store().Use("edited"))
	if got := s.read(tomlFile); got != strings.Replace(before, `"plain"`, `"edited"`, 1) {
		t.Errorf("use changed more than active_profile:\n%s", got)
	}
	rig.Must(t, s.store().Use("plain"))

	result, err := s.store().Import("", "")
	rig.Must(t, err)
	want = append(want, "deleted: 2 V=0")
	s.expect(want...)
	if !slices.Equal(result.Added, []string{"deleted"}) {
		t.Errorf("added %q", result.Added)
	}
	rig.Must(t, os.Remove(filepath.Join(s.dir, settings)))
	s.expect(want...)
	s.write("Cli/Cli.csproj", web)
	s.expect(append(want, "Cli:")...)
}

func TestImportReplacesNothing(t *testing.T) {
	s := newScene(t, files{
		tomlFile: handWritten, settings: launchSettingsOf("a 1",
			"c 1"), "elsewhere.json": launchSettingsOf("d 1"), "broken.json": "{\n\n]",
	})
	for range 2 {
		result, err := s.store().Import("", "")
		if err != nil || len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0].Reason, `different profile "a"`) {
			t.Errorf("got %+v, %v", result, err)
		}
		_, err = s.store().Import(filepath.Join(s.dir, "elsewhere.json"), "")
		rig.Must(t, err)
	}
	s.write(settings, launchSettingsOf("a 2", "c 2"))
	s.expect("*a: --seed 1 DROP=x KEEP=1", "b:", "c: 2 V=0", "d: 1 V=0")
	if !strings.HasPrefix(s.read(tomlFile), handWritten) {
		t.Errorf("the file's own text changed:\n%s", s.read(tomlFile))
	}
	_, err := s.store().Import(filepath.Join(s.dir, "broken.json"), "")
	expectError(t, err, "", "broken.json:3: ")
	s.write("Cli/Cli.csproj", web)
	_, err = s.store().Import(filepath.Join(s.dir, "elsewhere.json"), "")
	expectError(t, err, profiles.CodeUnresolved, "--project")
}

func TestMigration(t *testing.T) {
	const startup, content = ".cascade-ide/startup-project.json", `{"StartupProjectRelativePath": "Api\\Api.csproj"}`
	s := newScene(t, files{startup: "{\n\"StartupProjectRelativePath\": 3}", "Aa/Cli.csproj": web})
	s.expect("Cli:", "Api:", startup+":2: StartupProjectRelativePath must be the path of a project")
	s.write(startup, content)
	s.expect("*Default:")
	const want = "version = 1\nactive_profile = \"Default\"\n\n[profiles.Default]\nproject = " +
		"\"Api/Api.csproj\"\nconfiguration = \"Debug\"\n"
	if s.read(tomlFile) != want || s.read(startup) != content {
		t.Errorf("wrote %q", s.read(tomlFile))
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	const writers = 8
	s := newScene(t, files{settings: launchSettingsOf("a 1")})
	before := s.profile("a")
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			after := before
			after.Env = map[string]string{"V": "0", fmt.Sprint("W", i): "1"}
			_, added := s.store().Add(profiles.Profile{ID: "new", Project: "Api/Api.csproj"})
			if saved := s.store().Save(before, after); added != nil || saved != nil {
				t.Error(added, saved)
			}
		})
	}
	all.Wait()
	if catalog := s.load(); len(catalog.Profiles) != writers+1 || len(s.profile("a").Env) != writers+1 {
		t.Errorf("got %q", outline(catalog))
	}
}

func TestExportReadsBackTheSame(t *testing.T) {
	s := newScene(t, files{tomlFile: `active_profile = "Api/b"
		[profiles.a]
		project = "Api/Api.csproj"
		configuration = "Release"
		[profiles."Api/b"]
		project = "Api/Api.csproj"
		program_args = ["", 'a "b" \', "<&>"]
		working_directory = "data"
		application_urls = ["http://a:1", "http://b:2"]
		launch_browser = true
		launch_url = "x"
		env = { A = "%HOME%" }`})
	content, remarks, err := s.load().Export("")
	rig.Must(t, err)
	again := newScene(t, files{settings: string(content)})
	if got := again.profile(""); got.ID != "b" || !got.Same(s.profile("")) || len(remarks) != 1 ||
		!strings.Contains(remarks[0], "-c Release") {
		t.Errorf("%s gave %+v, with %q", content, got, remarks)
	}
}
