package e2e

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/testkit/packaged"
	"flightdeck/internal/testkit/rig"
)

// Parts of the PFD, as it opens on the first monitor.
var (
	flowArea      = image.Rect(915, 110, 1275, 850)
	editorArea    = image.Rect(215, 100, 900, 570)
	variablesArea = image.Rect(215, 640, 610, 855)
	alertArea     = image.Rect(0, 868, 700, 894)
	modeArea      = image.Rect(840, 25, 1150, 60)
	// efbArea leaves out the foot of the MFD, which counts the minutes.
	efbArea = image.Rect(monitorWidth+5, 70, 2*monitorWidth-5, 855)
)

// job names the places in a solution at which the main job is done.
type job struct {
	dir, profile, settings, port, route string
	file                                string
	// The cursor visits a line in each of two members; the breakpoint goes on the second.
	firstLine, firstScope, line, scope string
	local, value                       string
	// changed says that the solution differs from its last commit.
	changed bool
}

// It runs from the Linux package, as a new user has it.
func TestMainJobOnTheDemo(t *testing.T) {
	d, dir := newDesk(t, 2), rig.Dir(t, nil)
	d.installPackage()
	d.run(d.program, "demo", dir, "--no-open")
	mainJob(d, job{
		dir: dir, profile: "Shop.Api/http", settings: "src/Shop.Api/Properties/launchSettings.json", port: "5180",
		route: "/orders/sample",
		file:  "src/Shop.Core/Pricing.cs", firstLine: "return total - discount", firstScope: "Shop.Core.Pricing.ApplyDiscount",
		line: "await stock.Reserve", scope: "Shop.Core.Pricing.Total", local: "order", value: "Order 1042",
	})
	// The same on samples/aspnetapp of dotnet/dotnet-docker, where a checkout is at hand.
	if sample := os.Getenv("FLIGHTDECK_ASPNETAPP"); sample != "" {
		t.Run("aspnetapp", func(t *testing.T) {
			dir := rig.Dir(t, nil)
			rig.Must(t, os.CopyFS(dir, os.DirFS(sample)))
			mainJob(newDesk(t, 2), job{
				dir: dir, profile: "http", settings: "aspnetapp/Properties/launchSettings.json", port: "5032",
				route: "/Environment",
				file:  "aspnetapp/EnvironmentInfo.cs", firstLine: "return 0;", firstScope: "aspnetapp.EnvironmentInfo.GetBestValue",
				line: "MemoryUsage = GetBestValue", scope: "aspnetapp.EnvironmentInfo.EnvironmentInfo",
				local: "memoryLimitPaths", value: "4",
			})
		})
	}
}

// The program is the fixture's own, with a web server around it.
func TestLongMainJobOnASolutionWithPackages(t *testing.T) {
	rig.OnlyLong(t)
	s := packaged.New(t)
	const settings = "src/App/Properties/launchSettings.json"
	s.Replace(t, "src/App/App.csproj", "Microsoft.NET.Sdk", "Microsoft.NET.Sdk.Web")
	s.Replace(t, "src/App/Program.cs", "var total = Prices.Total(3);\nPrint(\"total\", total);\n", "")
	s.Replace(t, "src/App/Program.cs", "static void Print", `var web = WebApplication.Create(args);
web.MapGet("/total", () => Prices.Total(3));
web.Run();

static void Print`)
	rig.Write(t, s.Path(settings), `{"profiles": {"http": {"commandName": "Project", "applicationUrl": "http://localhost:5190"}}}`)
	mainJob(newDesk(t, 2), job{
		dir: s.Dir, profile: "http", settings: settings, port: "5190", route: "/total",
		file: "src/Core/Prices.cs", firstLine: "=> total / 10", firstScope: "Core.Prices.Discount",
		line: "return total;", scope: "Core.Prices.Total", local: "total", value: "30", changed: true,
	})
}

func mainJob(d *desk, j job) {
	t := d.t
	port, settings := strconv.Itoa(rig.FreePort(t)), filepath.Join(j.dir, j.settings)
	rig.Write(t, settings, strings.NewReplacer(j.port, port, `"launchBrowser": true`,
		`"launchBrowser": false`).Replace(rig.Read(t, settings)))
	a := d.open(j.dir)
	a.awaitOn("PFD", 0)
	a.awaitOn("MFD", 1)

	a.awaitTone("the trust prompt", alertArea, "amber")
	mapArea := image.Rect(efbArea.Min.X, efbArea.Min.Y, efbArea.Min.X+900, efbArea.Max.Y)
	a.awaitTone("the EFB's projects, before anything is compiled", mapArea, "ink")
	outline := a.shot(mapArea)
	a.palette("Trust This Folder")
	a.awaitState("analysis", "ready")
	rig.Eventually(t, "the EFB", func() bool { return a.Call("get_cockpit_state", nil).Int("data.mfd_revision") > 0 })
	a.Call("get_solution_map", nil)
	a.awaitChange("the EFB's types", outline)
	if j.changed {
		a.awaitTone("the EFB's marks of the change", mapArea, "green")
	}
	efbRevision := a.Call("get_cockpit_state", nil).Text("data.mfd_revision")

	a.goTo(j.file, j.firstLine)
	a.Await("get_semantic_map", nil, "data.scope", j.firstScope)
	a.awaitTone("the flow map", flowArea, "ink")
	flow, efb := a.shot(flowArea), a.shot(efbArea)
	a.goTo(j.file, j.line)
	a.Await("get_semantic_map", nil, "data.scope", j.scope)
	a.awaitChange("the flow map to follow the cursor", flow)

	a.typeThroughModes()
	if now := a.Call("get_cockpit_state", nil).Text("data.mfd_revision"); now != efbRevision ||
		!bytes.Equal(a.shot(efbArea).Pix, efb.Pix) {
		t.Fatalf("the EFB redrew: revision %s became %s", efbRevision, now)
	}

	a.key("F9")
	a.useProfile(j.profile)
	a.key("F5")
	a.Await("search_output", args{"pattern": "^ +Now listening on: http://localhost:" + port}, "data.match_count", "1")
	answered := make(chan error, 1)
	go func() { answered <- get("http://localhost:" + port + j.route) }()
	a.Await("wait_for_stop", nil, "state", "stopped").Expect(t, "reason", "breakpoint", "location.file", j.file,
		"location.line", strconv.Itoa(a.lineOf(j.file, j.line)))
	a.expectLocal(j.local, j.value)
	a.awaitTone("the locals", variablesArea, "keyword")
	a.awaitTone("the execution point in the editor", editorArea, "magenta")
	a.awaitTone("the execution point on the map", flowArea, "magenta")
	a.keep(filepath.Base(t.Name()))

	a.key("F9", "F5")
	rig.Must(t, <-answered)
	a.quit()
}

// goTo opens a file at the line that holds text, from the keyboard.
func (a *app) goTo(file, text string) {
	a.t.Helper()
	a.key("ctrl+p")
	a.typeText(file)
	a.key("Return")
	a.awaitState("file", file)
	line := strconv.Itoa(a.lineOf(file, text))
	a.key("ctrl+g")
	a.typeText(line)
	a.key("Return")
	a.awaitState("line", line)
}

// typeThroughModes types its way into Echelon, into Combat, and back.
func (a *app) typeThroughModes() {
	a.t.Helper()
	const mistake = " _ = 1 / 0;"
	a.key("End")
	rig.Eventually(a.t, "typing to give Echelon", func() bool {
		a.key("space", "BackSpace", "space", "BackSpace")
		return a.Call("get_cockpit_state", nil).Text("data.mode") == "echelon"
	})
	a.typeText(mistake)
	a.awaitState("mode", "combat").Expect(a.t, "roslyn_profile", "DeepScan")
	a.awaitTone("the squiggle", editorArea, "red")
	rig.Eventually(a.t, "the annunciator to show Combat", func() bool {
		return a.count(modeArea, "red")+a.count(modeArea, "amber") > 0
	})
	a.key(slices.Repeat([]string{"BackSpace"}, len(mistake))...)
	a.awaitState("mode", "auto_focus")
}

func (a *app) expectLocal(name, value string) {
	a.t.Helper()
	scope := a.Call("get_scopes", nil).Int("data.0.variablesReference")
	locals := a.Call("get_variables", args{"variables_reference": scope})
	for _, local := range locals.List("data") {
		if local.Text("name") == name && strings.Contains(local.Text("value"), value) {
			return
		}
	}
	a.t.Fatalf("no local %s with %s in %s", name, value, locals)
}

func get(url string) error {
	response, err := (&http.Client{Timeout: rig.Patience}).Get(url)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, body)
	}
	return nil
}
