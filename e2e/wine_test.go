package e2e

import (
	"bytes"
	"debug/pe"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tc-hib/winres"
	"github.com/tc-hib/winres/version"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
	"flightdeck/internal/testkit/winetest"
)

// wine is a desk on which the Windows package has been unpacked and set up, in an empty profile.
type wine struct {
	*desk
	exe, com string
}

func TestThePackageUnderWine(t *testing.T) {
	archive := winetest.Package(t)
	d := newDesk(t, 2)
	t.Setenv("DISPLAY", d.display)
	winetest.Boot(t)()
	d.env = append(append(os.Environ(), "FYNE_SCALE=1"), winetest.WithLanguages(t)...)
	folder := winetest.Unpack(t, archive)
	w := wine{d, filepath.Join(folder, "flightdeck.exe"), filepath.Join(folder, "flightdeck.com")}
	w.shell(0, "setup")
	for name, part := range map[string]func(wine){
		"executable": inspectExecutable, "tour": tourAndMend, "console": answerAConsoleProgram, "WinForms": clickAWinFormsButton,
		"keyboard": typeInAShellAndWithAltGr,
	} {
		t.Run(name, func(t *testing.T) {
			own := *d
			own.t = t
			part(wine{&own, w.exe, w.com})
		})
	}
}

// shell runs a subcommand as a shell would find it, and returns what it has printed.
func (w wine) shell(status int, arguments ...string) string {
	w.t.Helper()
	stdout, stderr, got := winetest.Run(w.t, winetest.WithSDK(w.t), w.com, arguments...)
	if got != status {
		w.t.Fatalf("flightdeck %q exited with %d:\n%s%s", arguments, got, stdout, stderr)
	}
	return stdout + stderr
}

// workspace gives an empty folder on drive C, by its path here and by its path there.
func (w wine) workspace(name string) (dir, onC string) {
	dir = filepath.Join(winetest.DriveC(), name)
	rig.Must(w.t, os.RemoveAll(dir))
	return dir, `C:\` + name
}

// open is start, and waits for the solution to be loaded.
func (w wine) open(dir, onC string) *app {
	a := w.start(dir, onC)
	a.awaitState("analysis", "ready")
	return a
}

// start starts the executable as the desktop does, and joins an agent to it.
func (w wine) start(dir, onC string) *app {
	a := &app{desk: w.desk, dir: dir, process: uitest.Start(w.t, w.command("wine", w.exe, onC, "--trust"))}
	w.t.Cleanup(func() {
		if w.t.Failed() {
			w.keep(filepath.Base(w.t.Name()) + "-failed")
		}
	})
	a.pfd = rig.Await(w.t, "the PFD window", func() (window, bool) { return w.find("PFD") })
	a.Client = agenttest.Connect(w.t, &mcp.CommandTransport{Command: w.command("wine", w.exe, "mcp", "--project", onC)})
	a.awaitState("gui", "true")
	a.Call("clear_breakpoints", nil) // a profile that is kept has those of the last run
	w.focus(a.pfd)
	return a
}

// close closes the PFD, and waits until no .NET program is left.
func (w wine) close(a *app) {
	w.run("wmctrl", "-i", "-c", a.pfd.id)
	rig.Await(w.t, "every process to end", func() (string, bool) {
		listed, _, _ := winetest.Run(w.t, nil, filepath.Join(winetest.DriveC(), "windows/system32/wbem/wmic.exe"), "process", "get", "name")
		listed = strings.ReplaceAll(listed, "\x00", "")
		_, open := w.find("PFD")
		return listed, !open && strings.Contains(listed, "wmic.exe") && !strings.Contains(listed, "Shop.")
	})
}

func inspectExecutable(w wine) {
	t := w.t
	for file, want := range map[string]uint16{w.exe: pe.IMAGE_SUBSYSTEM_WINDOWS_GUI, w.com: pe.IMAGE_SUBSYSTEM_WINDOWS_CUI} {
		content := rig.Read(t, file)
		program, err := pe.NewFile(strings.NewReader(content))
		rig.Must(t, err)
		if got := program.OptionalHeader.(*pe.OptionalHeader64).Subsystem; got != want || strings.Contains(content, rig.Repo("cmd")) {
			t.Errorf("%s has the subsystem %d, or holds paths of this machine", file, got)
		}
	}
	resources, err := winres.LoadFromEXE(strings.NewReader(rig.Read(t, w.exe)))
	rig.Must(t, err)
	_, err = resources.GetIcon(winres.Name("GLFW_ICON"))
	rig.Must(t, err)
	if manifest := resources.Get(winres.RT_MANIFEST, winres.ID(1), winres.LCIDDefault); !bytes.Contains(manifest, []byte("permonitorv2")) {
		t.Errorf("the manifest is %s", manifest)
	}
	about, err := version.FromBytes(resources.Get(winres.RT_VERSION, winres.ID(1), winres.LCIDDefault))
	rig.Must(t, err)
	stated := about.Table().GetMainTranslation()[version.ProductVersion]
	if printed := strings.TrimSpace(w.shell(0, "--version")); printed != "flightdeck version "+stated {
		t.Errorf("the program prints %q, and its file says %q", printed, stated)
	}
	if report := w.shell(2, "profiles", "--nope"); !strings.Contains(report, "unknown flag") {
		t.Errorf("wrong usage printed %q", report)
	}
}

// tourAndMend follows Getting started, and then mends the bug by hot reload.
func tourAndMend(w wine) {
	const pricing = demoPricing
	dir, onC := w.workspace("Dëmo Shop")
	w.shell(0, "demo", onC, "--no-open")
	rig.MoveToFreePorts(w.t, dir)
	a := w.open(dir, onC)
	a.takeTheTour("wine")

	a.goTo(pricing, "var total = 0m")
	a.key("F9", "F5")
	a.Await("get_cockpit_state", nil, "state", "stopped")
	a.awaitState("line", strconv.Itoa(a.lineOf(pricing, "var total = 0m")))
	a.Call("clear_breakpoints", nil)
	a.retype(pricing, "var discount = BulkDiscount(line, total);", "var discount = BulkDiscount(line, price);")
	a.key("F5")
	a.Await("search_output", args{"pattern": `To pay +364\.80`}, "data.match_count", "2")
	a.keep("wine-reload")
	a.Call("save_file", args{"file": pricing})
	w.close(a)
}

func answerAConsoleProgram(w wine) {
	dir, onC := w.workspace("Asker")
	const program = "System.Console.Write(\"Name? \");\nvar name = System.Console.ReadLine();\n" +
		"System.Console.WriteLine($\"Hello, {name}! Redirected: {System.Console.IsInputRedirected}\");\n" +
		"System.Threading.Thread.Sleep(-1);\n"
	for name, content := range map[string]string{"Asker.csproj": rig.ConsoleProject(w.t), "nuget.config": rig.NoFeeds, "Program.cs": program} {
		rig.Write(w.t, filepath.Join(dir, name), content)
	}
	a := w.open(dir, onC)
	a.goTo("Program.cs", "Hello")
	a.key("F9", "F5")
	a.Await("search_output", args{"pattern": `Name\?`}, "data.match_count", "1")
	a.Call("send_input", args{"text": "Zoe\n"})
	a.Await("wait_for_stop", nil, "state", "stopped")
	a.expectLocal("name", "Zoe")
	a.key("F5")
	a.Await("search_output", args{"pattern": `Hello, Zoe! Redirected: False`}, "data.match_count", "1")
	a.keep("wine-console")
	rig.Eventually(w.t, "Ctrl+C in the terminal to end the program", func() bool {
		a.key("ctrl+c")
		return a.Call("get_cockpit_state", nil).Text("state") == "terminated"
	})
	if source := rig.Read(w.t, filepath.Join(dir, "Program.cs")); source != program {
		w.t.Errorf("the source has become %q", source)
	}
	w.close(a)
}

func typeInAShellAndWithAltGr(w wine) {
	dir, onC := w.workspace("Keys")
	// Wine has no PowerShell, and gives the child of a pseudo-console no standard handles, so this shell opens its own.
	for name, content := range map[string]string{
		"shell.cmd": "@cmd.exe <CONIN$ >CONOUT$ 2>&1\r\n", "notes.txt": "", "idle.js": "setInterval(() => {}, 1000);",
		".vscode/launch.json": `{"configurations": [{"name": "idle", "type": "node", "program": "idle.js"}]}`,
	} {
		rig.Write(w.t, filepath.Join(dir, name), content)
	}
	w.env = append(slices.Clone(w.env), "SHELL="+onC+`\shell.cmd`)
	a := w.start(dir, onC)
	a.awaitMore("the shell's prompt", "ink", 100, func() { a.key("ctrl+grave") })
	a.typeText("cd >where.txt\r")
	rig.Await(w.t, "the shell's folder", func() (string, bool) {
		folder, _ := os.ReadFile(filepath.Join(dir, "where.txt"))
		return string(folder), strings.TrimSpace(string(folder)) == onC
	})
	a.keep("wine-shell")

	altGr := winetest.Build(w.t, "build", "./internal/testkit/winetest/altgr")
	a.Call("start_service", args{"name": "idle"})
	a.Await("list_services", nil, "data.services.0.state", "running")
	a.goTo("notes.txt", "")
	winetest.Run(w.t, nil, altGr)
	a.awaitState("unsaved", `["notes.txt"]`)
	a.Call("list_services", nil).Expect(w.t, "data.services.0.state", "running")
	winetest.Run(w.t, nil, altGr, "left")
	a.Await("list_services", nil, "data.services.0.state", "stopped")
	a.Call("save_file", args{"file": "notes.txt"})
	if typed := rig.Read(w.t, filepath.Join(dir, "notes.txt")); typed != "ś" {
		w.t.Errorf("AltGr+S and Ctrl+Alt+S have typed %q", typed)
	}
	w.close(a)
}

func clickAWinFormsButton(w wine) {
	dir, onC := w.workspace("Form")
	for name, content := range map[string]string{
		"nuget.config": rig.NoFeeds,
		"Form.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>WinExe</OutputType>` +
			`<TargetFramework>net10.0-windows</TargetFramework><UseWindowsForms>true</UseWindowsForms></PropertyGroup></Project>`,
		"Program.cs": `using System.Windows.Forms;
var button = new Button { Text = "Order", Dock = DockStyle.Fill };
button.Click += (sender, click) =>
{
    button.Text = "Ordered";
};
var form = new Form { Text = "Order form", Controls = { button } };
form.Shown += (_, _) => System.Console.WriteLine("shown");
Application.Run(form);
`,
	} {
		rig.Write(w.t, filepath.Join(dir, name), content)
	}
	a := w.open(dir, onC)
	a.Call("add_breakpoint", args{"file": "Program.cs", "line": a.lineOf("Program.cs", "Ordered")})
	a.Call("debug_launch", nil).Expect(w.t, "data.app_type", "gui")
	a.Await("search_output", args{"pattern": "^shown"}, "data.match_count", "1")
	origin := a.Call("ui_take_screenshot", nil).At("data.origin")
	a.Call("ui_click_at", args{"x": origin.Int("x") + 140, "y": origin.Int("y") + 140})
	a.Await("wait_for_stop", nil, "state", "stopped").Expect(w.t, "location.line", strconv.Itoa(a.lineOf("Program.cs", "Ordered")))
	a.Call("evaluate_expression", args{"expression": "((Button)sender).Text"}).Expect(w.t, "data.result", `"Order"`)
	a.keep("wine-winforms")
	a.Call("stop_debug", nil)
	w.close(a)
}
