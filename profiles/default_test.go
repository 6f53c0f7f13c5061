package profiles_test

import (
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/testkit/rig"
	"flightdeck/profiles"
)

const (
	script     = "#:property Nullable=disable\nConsole.WriteLine(1);\n"
	oneProfile = `{"profiles": {"http": {"commandName": "Project", "commandLineArgs": "first"}}}`
)

func TestFileAppsAreProfilesAndChangeNoOtherID(t *testing.T) {
	s := newScene(t, files{
		settings: oneProfile, "api.cs": script, "http.cs": script, "seed.cs": script, "seed.run.json": oneProfile,
	})
	s.expect("*http: first", "api.cs:", "http.cs:", "seed/http: first")
	if got := s.profile("./seed.cs"); got.ID != "seed/http" || got.Project != "seed.cs" {
		t.Errorf("the app's path names %+v", got)
	}
	named := profiles.Store{Solution: workspace.Load(filepath.Join(rig.Dir(t, files{"a.cs": script, "b.cs": script}), "b.cs"), "")}
	s.expectOf(named.Load(profiles.Catalog{}), "a:", "*b:")
}

func TestTheServerOfABrowserClientIsTheDefault(t *testing.T) {
	const client = `<Project Sdk="Microsoft.NET.Sdk.BlazorWebAssembly"/>`
	s := newScene(t, files{
		"A/Client.csproj": client, "A/Properties/launchSettings.json": oneProfile, settings: oneProfile,
		"Host/Host.csproj": `<Project Sdk="Microsoft.NET.Sdk.Web"><ItemGroup><ProjectReference Include="../A/Client.csproj"/></ItemGroup></Project>`,
	})
	s.expect("Client/http: first", "Api/http: first", "*Host:")
	s.write("Host/Host.csproj", library)
	s.expect("Client/http: first", "*Api/http: first")
	s.write("Api/Api.csproj", library)
	s.write(settings, "{}")
	s.expect("*http: first")
}

func TestAnAppHostIsTheDefault(t *testing.T) {
	for name, appHost := range map[string]string{
		"Z/Z.csproj": `<Project Sdk="Aspire.AppHost.Sdk/13.0.0"/>`,
		"Y/Z.csproj": `<Project Sdk="Microsoft.NET.Sdk"><Sdk Name="Aspire.AppHost.Sdk" Version="9.0.0"/><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup></Project>`,
		"X/Z.csproj": `<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup><IsAspireHost>true</IsAspireHost></PropertyGroup></Project>`,
		"Z.cs":       "#:sdk Aspire.AppHost.Sdk@13.0.0\nDistributedApplication.CreateBuilder(args).Build().Run();\n",
	} {
		if catalog := newScene(t, files{settings: oneProfile, name: appHost}).load(); catalog.Active != "Z" {
			t.Errorf("with %s, the default is %q", name, catalog.Active)
		}
	}
}

func TestALaunchNamesTheFaultInTheLaunchSettingsThatItFollows(t *testing.T) {
	for broken, want := range map[string]string{
		"{\n\"profiles\": {\n]": "launchSettings.json:3: ",
		"{\"profiles\": {\"http\": {\"commandName\": \"Project\",\n\"environmentVariables\": 3}}}": "launchSettings.json:2: ",
	} {
		for _, imported := range []bool{true, false} {
			s := newScene(t, files{settings: oneProfile})
			if imported {
				_, err := s.store().Import("", "")
				rig.Must(t, err)
			}
			good := s.load()
			s.write(settings, broken)
			catalog := s.store().Load(good)
			profile, err := catalog.Find("")
			rig.Must(t, err)
			plan, err := catalog.Plan(dotnet.SDK{}, profile, dotnet.Target{RunCommand: "app"}, nil)
			rig.Must(t, err)
			if len(plan.Warnings) != 1 || !strings.Contains(plan.Warnings[0], want) {
				t.Errorf("imported is %v, and the warnings are %q; want %q", imported, plan.Warnings, want)
			}
		}
	}
}

func TestASolutionWithNoProgramNamesTheOthers(t *testing.T) {
	s := newScene(t, files{"Tests.slnx": "<Solution/>", "Api/Api.slnx": `<Solution><Project Path="Api.csproj"/></Solution>`})
	_, err := s.load().Find("")
	expectError(t, err, profiles.CodeActiveMissing, "Api/Api.slnx")
}
