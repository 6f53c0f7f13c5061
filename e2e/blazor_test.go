package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

// newFile makes a file beside the one in the editor.
func (a *app) newFile(name, path string, line int) {
	a.key("ctrl+n")
	a.submit(name)
	a.awaitCursor(path, line)
}

// typeLines is typeText with the Return key for each line break.
func (a *app) typeLines(text string) { a.typeText(strings.ReplaceAll(text, "\n", "\r")) }

func TestLongABlazorPageIsBuiltWithTheKeyboard(t *testing.T) {
	rig.OnlyLong(t)
	const pages = "Components/Pages/"
	const service, badge, form = pages + "Guests.cs", pages + "Badge.razor", pages + "Party.razor"
	dir := filepath.Join(t.TempDir(), "Site")
	if output, err := exec.Command("dotnet", "new", "blazor", "--empty", "--no-restore", "--no-https", "-o", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	rig.Write(t, filepath.Join(dir, "nuget.config"), rig.NoFeeds)
	rig.Write(t, filepath.Join(dir, "Directory.Build.props"),
		"<Project><PropertyGroup><RequiresAspNetWebAssets>false</RequiresAspNetWebAssets></PropertyGroup></Project>")
	a := newDesk(t, 2).open(dir, "--trust")
	a.awaitState("analysis", "ready")
	a.jump("ctrl+p", "home.razor", pages+"Home.razor", 1)

	a.newFile("Guests.cs", service, 5)
	a.typeLines("prop\tstring\tHost\t = \"Ann\";\nprop\tList<string>\tNames\t = [];\npublic void Invite(string name, bool quietly)\n{\nNames.Ad(name;")
	a.awaitSaved(service, "public string Host { get; set; } = \"Ann\";\n    public List<string> Names { get; set; } = [];\n"+
		"    public void Invite(string name, bool quietly)\n    {\n        Names.Add(name);\n    }")

	a.newFile("Badge.razor", badge, 1)
	a.typeLines("@inject Guests Guests\n<p>@Guests.Host welcomes @Name</p>\n@code {\n[Parameter] prop\tstring?\tName\t")
	a.awaitSaved(badge, "<p>@Guests.Host welcomes @Name</p>\n@code {\n    [Parameter] public string? Name { get; set; }\n}")

	a.newFile("Party.razor", form, 1)
	a.typeLines("@page \"/party\"\n@inject Guests Guests\n<EditForm Model=\"Guests\" OnValidSubmit=\"Add\" FormName=\"party\">\n")
	a.typeLines("<InputText @bind-Value=\"Guests.")
	rig.Eventually(t, "the completion list", a.cardShows)
	a.keep("blazor-completion")
	a.typeLines("Ho\t\" />\n<Bad")
	rig.Eventually(t, "the list of components", a.cardShows)
	a.typeLines("\t Na")
	rig.Eventually(t, "the list of parameters", a.cardShows)
	a.keep("blazor-parameters")
	a.key("Tab")
	a.awaitSaved(form, `<Badge Name=""`)
	a.typeLines("@Guests.Host")
	a.key("End")
	a.typeLines(" />")
	a.key("ctrl+End")
	a.typeLines("\n@code {\nvoid Add()\n{\nif (Guests.Names.Coun< 10)\nGuests.Invi(\"Bo\", true;")
	a.awaitSaved(form, "if (Guests.Names.Count< 10)\n            Guests.Invite(\"Bo\", true);")

	a.jump("ctrl+t", "Host", service, 5)
	a.key("F2")
	a.keep("blazor-rename")
	a.submit("Hostess")
	a.awaitSaved(badge, "@Guests.Hostess welcomes")
	a.awaitSaved(form, "<InputText @bind-Value=\"Guests.Hostess\" />\n    <Badge Name=\"@Guests.Hostess\" />\n</EditForm>")
	a.Await("get_diagnostics", args{}, "data.total", "0")
	a.jump("ctrl+p", "party.razor:10", form, 10)
	rig.Eventually(t, "the flow map", func() bool { return strings.Contains(a.Call("get_semantic_map", nil).String(), "Guests.Invite") })
	a.keep("blazor")
	if output, err := exec.Command("dotnet", "build", dir, "--disable-build-servers").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
	a.quit()
}
