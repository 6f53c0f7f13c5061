package profiles_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
	"flightdeck/internal/testkit/rig"
	"flightdeck/profiles"
)

func TestSplitArgs(t *testing.T) {
	for line, want := range map[string][]string{
		`"b c"`: {"b c"}, `f\ g`: {`f\`, "g"}, `"h\"i"`: {`h"i`}, `j\\k`: {`j\\k`}, `"l\\"`: {`l\`}, `"q""r"`: {`q"r`}, `""`: {""},
		`'s t'`: {"'s", "t'"}, " \t": {}, `a "b  c`: {"a", "b  c"}, `/x:"a b"c *`: {"/x:a bc", "*"}, "a\r\nb\tc": {
			"a\r\nb", "c",
		}, `\\\"`: {`\"`},
	} {
		if got := profiles.SplitArgs(line); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a \t\n\"\\é")))).Draw(t, "args")
		if got := profiles.SplitArgs(profiles.JoinArgs(args)); !slices.Equal(got, args) {
			t.Fatalf("%q came back as %q", args, got)
		}
	})
}

func TestDiscovery(t *testing.T) {
	s := newScene(t, files{"Lib/Lib.csproj": library, settings: `{
		"iisSettings": {"iisExpress": {"applicationUrl": "http://localhost:81/app", "sslPort": 44300.0}},
		"profiles": {
			"IIS Express": {"commandName": "IISExpress", "environmentVariables": {"A": "1"}},
			"tool": {"commandName": "Executable", "executablePath": "node", "workingDirectory": "..\\web\\"},
			"http": {"commandName": "Project"},
			"http": {"commandName": "Project", "commandLineArgs": "\"a b\"", "applicationUrl": "http://a:1; http://b:2;"},
			"Docker": {"commandName": "Docker"}, "odd": {"commandName": "web"}, "none": {},
			"bad": {"commandName": "Project",
				"launchBrowser": "maybe"}}}`})
	bad := `profile "bad": launchBrowser must be true or false, not "maybe"`
	s.expect("IIS Express: http://localhost:81 https://localhost:44300 A=1", "tool: node web", `*http: "a b" http://a:1 http://b:2`,
		"skipped http: the profile on line 7 has the same name",
		"skipped Docker: commandName Docker needs Visual Studio's container tools",
		"skipped odd: commandName web is not one of Project, Executable and IISExpress", "skipped none: it has no commandName",
		"skipped bad: "+bad, settings+":10: "+bad)
	if note := s.profile("iis express").Note; !strings.Contains(note, "Kestrel") {
		t.Errorf("the note is %q", note)
	}
	_, err := s.load().Find("Docker")
	expectError(t, err, profiles.CodeNotFound, "container tools")
	if _, err := os.Stat(filepath.Join(s.dir, store.SharedFolder)); err == nil {
		t.Error("reading wrote to the workspace")
	}
}

func TestARunFileStandsInForLaunchSettings(t *testing.T) {
	s := newScene(t, files{
		"Cli/Cli.csproj": web, "Cli/Cli.run.json": `{"profiles": {"flat": {"commandName": "Project",
			"remoteDebugEnabled": true, "externalUrlConfiguration": true, "applicationUrl": "http://a:1"}}}`,
		"Both/Both.csproj": web, "Both/Both.run.json": "{", "Both/Properties/launchSettings.json": launchSettingsOf(),
	})
	if note := s.profile("Cli/flat").Note; !strings.Contains(note, "on this machine") ||
		!strings.Contains(note, "applicationUrl applies") {
		t.Errorf("the note is %q", note)
	}
	if problems := s.load().Problems; len(problems) > 0 {
		t.Errorf("a run file beside launchSettings was read: %v", problems)
	}
}

func TestIDsAndTheDefault(t *testing.T) {
	const two = `{"profiles": {"a": {"commandName": "Project"}, "b": {"commandName": "Project"}}}`
	s := newScene(t, files{settings: two, "Aa/Cli.csproj": web, "x/Twin.csproj": web, "y/Twin.csproj": web,
		"Lib/Lib.csproj":                     library,
		"Lib/Properties/launchSettings.json": `{"profiles": {"Lib": {"commandName": "Project"}}}`})
	s.expect("Cli:", "*Api/a:", "Api/b:", "x/Twin.csproj:", "y/Twin.csproj:",
		"skipped Lib: Lib/Lib.csproj is a library, so it builds no program to run")
	s.write("S.slnx", `<Solution><Project Path="Aa/Cli.csproj"/><Project Path="Api/Api.csproj"/></Solution>`)
	s.write("S.slnLaunch", `[{"Name": "Both", "Projects": [{"Path": "Api\\Api.csproj", "Action": "Start", "DebugTarget": "b"}, {"Path": "Aa\\Cli.csproj", "Action": "Start"}]}]`)
	s.expect("Cli:", "Api/a:", "*Api/b:", "skipped Both: it starts 2 projects together, and a launch profile starts one")
}

func TestOutputHasTheContractsShape(t *testing.T) {
	s := newScene(t, files{"src/S.slnx": "<Solution/>", "src/W/W.csproj": web, "src/" + tomlFile: `active_profile = "w"
		[profiles.w]
		project = 'W\W.csproj'
		working_directory = "W/data"`})
	got, err := json.Marshal(s.load().Shown(s.dir))
	rig.Must(t, err)
	const want = `{"active":"w","profiles":[{"id":"w","project":"src/W/W.csproj","configuration":"Debug","program_args":[],"working_directory":"src/W/data",` +
		`"env":{},"application_urls":[],"launch_browser":false,"launch_url":""}],"skipped":[],"problems":[]}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(text)
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"plain": strings.Clone, "BOM": func(text string) string { return "\ufeff" + text },
		"CRLF": strings.NewReplacer("\n", "\r\n").Replace, "CR": strings.NewReplacer("\n", "\r").Replace,
		"Windows-1252": strings.NewReplacer("é", "\xe9").Replace,
		"UTF-16":       utf16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": utf16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, files{
				"S.slnx": save("<?xml version=\"1.0\" encoding=\"utf-16\"?>\n<Solution><!-- é -->\n<Project " +
					"Path=\"Api/Api.csproj\"/></Solution>"),
				settings: save("// é\n{\"Profiles\": {\"é\": {\"COMMANDNAME\": " +
					"\"project\",\n\"EnvironmentVariables\": {\"N\": 1.50, \"B\": true,},},},}"),
			})
			s.write("Api/Api.csproj",
				save("<?xml version=\"1.0\" encoding=\"windows-1252\"?>\n<project sdk=\"microsoft.net.sdk.web\"/>\n"))
			s.expect("*é: B=true N=1.50")
			const toml = "Version = 1\nActive_Profile = 'x' # é\n[Profiles.'é']\nPROJECT = 'api\\api.csproj'\nEnv = " +
				"{ N = 1.50, B = true, }\n"
			s.write(tomlFile, save(toml))
			rig.Must(t, s.store().Use("É"))
			s.expect("*é: B=true N=1.50")
			if got, want := s.read(tomlFile), save(strings.Replace(toml, "'x'", `"é"`, 1)); got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestFaultsKeepTheLastGoodProfiles(t *testing.T) {
	const good = "active_profile = 'a'\n[profiles.a]\nproject = 'Api/Api.csproj'\nprogram_args = 'one'\n"
	s := newScene(t, files{tomlFile: good})
	last := s.load()
	for text, want := range map[string]string{
		good + "oops\n":                           ":5: not valid TOML",
		good + "env = 3\n":                        `:5: profile "a": env must be a set of names and values, not a number`,
		good + "env = { A.B = 'c' }\n":            `:5: profile "a": environment variable A must be a string`,
		"version = 2\n" + good:                    ":1: version 2 is newer",
		"[[profiles]]\nproject = 'a'\n":           ":1: profiles must be tables",
		good + strings.Repeat("#", store.MaxSize): ": is too large",
	} {
		s.write(tomlFile, text)
		got := outline(s.store().Load(last).Shown(s.dir))
		if len(got) != 2 || got[0] != "*a: one" || !strings.HasPrefix(got[1], tomlFile+want) {
			t.Errorf("%.80q: got %q, want %s", text, got, want)
		}
		_, err := s.load().Find("")
		expectError(t, err, "", want)
		if err := s.store().Use("a"); err == nil || s.read(tomlFile) != text {
			t.Errorf("%.80q was written to: %v", text, err)
		}
	}
	s = newScene(t, files{settings: `{"profiles": {"a": {"commandName": "Project"}}}`})
	last = s.load()
	s.write(settings, "{\n,")
	s.expectOf(s.store().Load(last), "*a:", settings+":2: not valid JSON: invalid character ',' at start of value")
}

func TestNoOtherProfileStandsIn(t *testing.T) {
	s := newScene(t, files{
		tomlFile: "active_profile = 'gone'\n[profiles.a]\nproject = 'Api/Api.csproj'\n[profiles.b]\nproject = 'No.csproj'\n",
	})
	s.expect("a:", "b:", tomlFile+`:4: profile "b": No.csproj does not exist`,
		tomlFile+`:1: active_profile names "gone", which is not a profile; choose one of "a", "b"`)
	_, err := s.load().Find("")
	expectError(t, err, profiles.CodeActiveMissing, `"gone"`)
	expectError(t, s.store().Use("c"), profiles.CodeNotFound, `choose one of "a", "b"`)
	rig.Must(t, s.store().Use("b"))
	_, err = s.load().Request(s.profile(""))
	expectError(t, err, profiles.CodeUnresolved, `launch-profiles.toml:4: profile "b": No.csproj does not exist`)
}

// This test reads the launchSettings of public repositories in place, if the machine has them.
func TestCorpus(t *testing.T) {
	invalid := map[string]string{
		"aspnet+IISIntegration+2.json":                  ":30: not valid JSON: unexpected end",
		"GoogleCloudPlatform+cloud-code-samples+1.json": ":30: not valid JSON: it holds a merge conflict",
	}
	corpus, _ := filepath.Glob(rig.Repo("..", "shared", "corpus", "launchSettings", "*.json"))
	for _, file := range corpus {
		s := newScene(t, files{"Api/Properties/x": ""})
		rig.Must(t, os.Symlink(file, filepath.Join(s.dir, settings)))
		catalog := s.load()
		if want := invalid[filepath.Base(file)]; want != "" || len(catalog.Problems) > 0 {
			if want == "" || len(catalog.Problems) != 1 || !strings.Contains(catalog.Problems[0].Error(), want) {
				t.Errorf("%s: got %v, want %q", file, catalog.Problems, want)
			}
			continue
		}
		root, err := keyed.ReadJSON(file)
		rig.Must(t, err)
		for _, written := range root.Get("profiles").Items {
			_, err := catalog.Find(written.Key)
			skipped := slices.ContainsFunc(catalog.Skipped, func(s profiles.Skipped) bool {
				return s.Name == written.Key && s.Reason != ""
			})
			if runs := slices.Contains([]string{"Project", "Executable", "IISExpress"},
				written.Get("commandName").Text); runs != (err == nil) || runs == skipped {
				t.Errorf("%s: %s: %v, skipped %v", file, written.Key, err, skipped)
			}
		}
		_, err = s.store().Import("", "")
		rig.Must(t, err)
		stored := newScene(t, files{tomlFile: s.read(tomlFile)}).load()
		if !slices.EqualFunc(stored.Profiles, catalog.Profiles, profiles.Profile.Same) {
			t.Errorf("%s: writing changed %v to %v", file, catalog.Profiles, stored.Profiles)
		}
	}
}

func FuzzArgs(f *testing.F) {
	f.Add(`a "b""c" d\\\"e "f\\" "`)
	f.Fuzz(func(t *testing.T, line string) {
		args := profiles.SplitArgs(line)
		if again := profiles.SplitArgs(profiles.JoinArgs(args)); !slices.Equal(again, args) {
			t.Fatalf("%q came back as %q", args, again)
		}
	})
}

// Whatever is read from launchSettings must survive being written as TOML.
func FuzzLaunchSettings(f *testing.F) {
	f.Add(`{"iisSettings":{"iisExpress":{"applicationUrl":"http://a/b","sslPort":1}},"profiles":{"a":{"commandName":"IISExpress","commandLineArgs":"x \"y z\"",
		"workingDirectory":"..\\w","environmentVariables":{"A":1}},"b\n":{"commandName":"Executable","executablePath":"x","launchBrowser":true}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		s := newScene(t, files{settings: text})
		before := s.load()
		if _, err := s.store().Import("", ""); err != nil && len(before.Problems) == 0 {
			t.Fatal(err)
		}
		if after := s.load(); !slices.EqualFunc(before.Profiles, after.Profiles, profiles.Profile.Same) {
			t.Fatalf("%+v became %+v", before.Profiles, after.Profiles)
		}
	})
}
