package cockpit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/cockpit/coverage"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/cockpit/hops"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/hypotheses"
	"flightdeck/internal/cockpit/hypotheses/ledger"
	"flightdeck/internal/cockpit/preferences"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/proc"
	"flightdeck/internal/proc/reaper"
	"flightdeck/internal/store"
	"flightdeck/internal/store/charset"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text"
	"flightdeck/internal/text/journal"
	"flightdeck/internal/tracing"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
	"flightdeck/profiles"
)

// These tests open files as users already have them. If one fails, change the
// code and not the sample. The windows' own records are opened in e2e.

var sampleTime = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

func samples(t *testing.T) (dir string) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	return rig.Samples(t, "1", store.ConfigDir())
}

func reads[T any](t *testing.T, what string, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestStoredFilesKeepTheirPlace(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", "/config")
	reads(t, "the personal folder", store.PersonalDir("/gone/Shop"), "/config/flightdeck/workspaces/Shop-caf2f678f56db1a9")
}

func TestStoredDebugging(t *testing.T) {
	dir := samples(t)
	registry := filepath.Join(store.PersonalDir(dir), "processes.json")
	orphans, err := reaper.NewRegistry(registry).List()
	rig.Must(t, err)
	reads(t, "processes", orphans, []reaper.Process{{
		Identity: proc.Identity{Pid: 4194305, Started: 77}, Role: "adapter", Program: "dotnet", Session: "Api",
		Registered: sampleTime, Owner: proc.Identity{Pid: 4194306, Started: 66},
	}})
	rig.Must(t, os.Remove(settings.UserFile())) // which also makes agents read-only

	c := openWith(t, cockpit.Options{Path: dir})
	rig.Eventually(t, "the orphan to be struck off", func() bool { return !strings.Contains(rig.Read(t, registry), "adapter") })
	reads(t, "trusted", c.Trust.Get(), true)
	reads(t, "trust-withheld", host.TrustIsWithheld(dir), true)
	reads(t, "agents-read-only", c.Agents.ReadOnly.Get(), true)
	reads(t, "coverage", c.Coverage.Switches.Get(), coverage.Switches{Hidden: true, Shaded: true, RunAfterSave: true})
	reads(t, "watches", c.Debug.Inspector.Watches.Get(), []string{"total", "items[0]"})
	reads(t, "debug-history", c.Debug.Console.History.Get(), []string{"total * 2", `"é".Length`})
	program := c.Abs("App/Program.cs")
	reads(t, "breakpoints", c.Debug.Breakpoints.Get(), []debug.Breakpoint{
		{ID: "bp-7", Function: "App.Total", Disabled: true},
		{
			ID: "bp-2", File: program, Line: 2, Condition: "total > 1", HitCondition: ">=3", LogMessage: "now {total}",
			Code: "total += 2;",
		},
		{ID: "tp-4", File: program, Line: 3, Trace: "total", Code: "return total;"},
	})
	reads(t, "exceptions", c.Debug.Breakpoints.Exceptions.Get(),
		[]dap.ExceptionFilter{{ID: "all", Condition: "System.FormatException"}})

	evidence := ledger.Evidence{
		Count: ledger.Count{Hits: 9, Matches: 4, Errors: 2}, LastRun: ledger.Count{Hits: 3, Matches: 1}, Error: "no such name",
		Samples: []ledger.Sample{
			{File: "App/Program.cs", Line: 2, Matched: true, Values: map[string]string{"total": "2"}, Error: "timed out"},
		},
	}
	list := c.Hypotheses.List()
	// Only the probe that the person typed may run while agents are read-only.
	reads(t, "typed probes", []bool{list[0].Probes[0].Problem == "", list[0].Probes[1].Problem == ""}, []bool{true, false})
	reads(t, "hypotheses and evidence", list, []hypotheses.Hypothesis{
		{ID: "h1", Text: "The total is counted twice", Status: ledger.Open, Evidence: evidence, Probes: []hypotheses.Probe{
			{
				Probe: ledger.Probe{
					File: "App/Program.cs", Line: 2, Condition: "total > 1", Watch: []string{"total", "args"},
				}, Evidence: evidence,
			},
			{Probe: ledger.Probe{File: "App/Program.cs", Line: 3}},
		}},
		{ID: "h2", Text: "It is rounding", Status: ledger.Rejected},
		{ID: "h3", Text: "It is wrong", Status: ledger.Confirmed},
	}, cmpopts.IgnoreFields(hypotheses.Probe{}, "Problem"), cmpopts.IgnoreUnexported(hypotheses.Probe{}))
	reads(t, "alerts", len(c.Alerts.Get()), 0)
}

func TestStoredLaunchProfiles(t *testing.T) {
	c := open(t, samples(t))
	reads(t, "solution", c.Solution.Get().File, c.Abs("Second.slnx"))
	const app, urls = "App/App.csproj", "https://localhost:7001;http://localhost:5001"
	seed, derived := []string{"--seed", "two words"}, cmpopts.IgnoreFields(profiles.Profile{}, "Name", "Line", "Source", "Note")
	catalog := c.Profiles.Current()
	reads(t, "the active profile", catalog.Active, "own")
	reads(t, "launch-profiles and launch-imports", catalog.Profiles, []profiles.Profile{
		{
			ID: "own", Project: app, Configuration: "Release", Framework: "net9.0", Executable: "tools/run",
			ProgramArgs: seed, WorkingDirectory: "App/data",
			ApplicationURLs: urls, LaunchBrowser: true, LaunchURL: "swagger", Env: map[string]string{
				"A": "1", "Logging:Level": "é",
			},
		},
		{ID: "other-spellings", Project: app, Configuration: "Debug", ProgramArgs: seed, ApplicationURLs: urls},
		{ID: "followed", Project: app, Configuration: "Debug", ProgramArgs: []string{"new"}, ApplicationURLs: "http://localhost:2"},
		{ID: "Tool", Project: "Tool/Tool.csproj", Configuration: "Debug"},
	}, derived)

	rig.Must(t, os.Remove(catalog.File))
	migrated := c.Profiles.Current()
	reads(t, "startup-project", []string{migrated.Active, migrated.Profiles[0].Project}, []string{"Default", "Tool/Tool.csproj"})
}

func TestStoredServices(t *testing.T) {
	c := open(t, samples(t))
	list := c.Services.Current(t.Context())
	api, _ := list.Find("Api")
	worker, _ := list.Find("Worker")
	reads(t, "the services' settings",
		[]any{api.Host, api.ReadyPattern, api.Kind, api.Debug, api.NoPort, worker.Debug, worker.NoPort},
		[]any{"http://127.0.0.1:5001", `up on (\S+)`, "api", false, false, true, true})
	reads(t, "the looks of a renamed service", list.Missing, []system.Missing{{Name: "Old name", RenamedTo: "New name"}})
	reads(t, "projects", list.Added, []string{c.Abs("Tool")})
	reads(t, "the current canvas", list.Canvas, "Shop")
	reads(t, "canvases", list.Canvases, []canvas.Canvas{{Name: "Empty"}, {
		Name: "Shop", Nodes: []canvas.Node{{Service: "Api", X: 10.5, Y: 20}, {Service: "Worker", X: 200, Y: -30}},
		Edges: []canvas.Edge{{From: "Api", To: "Worker"}}, Task: "migrate", TaskOf: c.Root,
	}})
	if snake, _ := list.Find("Snake"); !strings.Contains(fmt.Sprint(snake.Problems), "snake-adapter-of-the-sample") {
		t.Errorf("services.adapters was not read: %v", snake.Problems)
	}
	reads(t, "requests", c.Services.Requests.Get(), []system.Exchange{{
		Request: system.Request{
			Service: "Api", Method: "POST", Path: "/orders?x=1", Headers: map[string]string{"Accept": "text/plain"}, Body: "one",
		},
		URL: "http://127.0.0.1:5001/orders?x=1", At: sampleTime, TraceID: "0af7651916cd43dd8448eb211c80319c", Status: 201,
		Headers: map[string]string{"Location": "/orders/1"}, Body: "made", Cut: true, Duration: 1500 * time.Microsecond,
		Err: "the connection was closed", Masked: true,
	}})
	reads(t, "hops", c.Hops.Settings.Get(), hops.Settings{
		Off: true, NoExecution: true, Redirects: []tracing.Redirect{{From: "Api", Match: "https://pay.example/v1", To: "Worker"}},
	})
}

func TestStoredSecretsOfRequests(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	c := open(t, rig.Samples(t, "2", store.ConfigDir()))
	c.CatchUp(t.Context())
	reads(t, "requests and request-secrets", c.Services.Unmasked(t.Context(), c.Services.Requests.Get()[0].Request), system.Request{
		Service: "Api", Method: "POST", Path: "/login", Headers: map[string]string{"Authorization": "Bearer sample"}, Body: `{"pin":1234}`,
	})
	if alerts := fmt.Sprint(c.Alerts.Get()); strings.Contains(alerts, "keyring") {
		t.Errorf("the person's answer was not read: %s", alerts)
	}
}

func TestStoredSettings(t *testing.T) {
	c := open(t, samples(t))
	reads(t, "debug", c.Debug.Limits(), debug.Settings{
		Adapter: "dncdbg", NetcoredbgPath: "/opt/dncdbg", SourceFileMap: map[string]string{"/build": "/src"},
		EvaluationSeconds: 1.5, TraceSeconds: 2.5, TraceInterval: 3.5, StopWaitSeconds: 4.5, MaxTraceEntries: 11,
		MaxSnapshots: 7, MaxVarsPerSnapshot: 13, MaxOutputBytes: 14000, MaxOutputEntry: 1500, StackTraceDelayMs: 16,
	})
	reads(t, "tests", c.Tests.Settings.Get(), tests.Settings{RunSettings: "ci.runsettings", HangSeconds: 7.5, MaxHosts: 3})
	reads(t, "library_source", []any{c.Libraries.Allowed(), c.Libraries.Servers()}, []any{true, []string{"/symbols"}})
	const ms = time.Millisecond
	config := c.Modes.Get().Config
	tiny, _ := config.Profile("Tiny")
	want, err := manager.Profile{
		ID: "Tiny", Preset: "cause", MaxNodes: 12, Depth: 2, Timeout: 9000 * ms, Debounce: 250 * ms, Declutter: "quiet",
	}.
		With(manager.Keys{Kinds: &[]string{"entry", "call"}, EdgeKinds: &[]string{"call"}})
	rig.Must(t, err)
	reads(t, "a Roslyn profile", tiny, want, cmp.AllowUnexported(want))
	reads(t, "the Manager's times", config.Timing,
		manager.Timing{
			CombatEnter: ms, CombatLeave: 2 * ms, EchelonEdits: 5, EchelonWindow: 3 * ms, EchelonIdle: 4 * ms, MinDwell: 6 * ms,
		})
	reads(t, "modes", config.Modes,
		map[manager.Mode]string{manager.AutoFocus: "Tiny", manager.Combat: "Debug", manager.Echelon: "Flight"})
	editing := manager.Start(config)
	debugging := editing.Step(manager.Switched{To: manager.Debugging}, sampleTime)
	reads(t, "surfaces and ui_modes", []string{
		config.MFD, editing.Profile(manager.PFD).ID, debugging.Profile(manager.PFD).ID,
	}, []string{"Cruise", "Cruise", "DeepScan"})

	_, err = c.Agents.Path("/allowed/file")
	rig.Must(t, err)
	if c.Agents.SetReadOnly(false) == nil {
		t.Error("read_only was not read")
	}
	rig.Write(t, settings.UserFile(), strings.Replace(rig.Read(t, settings.UserFile()), "read_only = true", "", 1))
	rig.Eventually(t, "agents to be let in", func() bool { return !c.Agents.ReadOnly.Get() })
	done, err := c.Agents.Admit(agents.Agent{Connection: 1}, true)
	rig.Must(t, err)
	defer done()
	if _, err := c.Agents.Admit(agents.Agent{Connection: 2}, true); !strings.Contains(fmt.Sprint(err), "77.5 seconds") {
		t.Errorf("session_timeout_seconds was not read: %v", err)
	}
}

func TestStoredSession(t *testing.T) {
	dir := samples(t)
	journals, err := journal.Open(filepath.Join(store.PersonalDir(dir), "unsaved"))
	rig.Must(t, err)
	var origins []journal.Origin
	rig.Must(t, journals.Adopt(func(origin journal.Origin, _ text.Snapshot) bool {
		origins = append(origins, origin)
		return false
	}))
	journals.Close()
	reads(t, "the journal's origin", origins, []journal.Origin{
		{
			File: "/gone/notes.txt", Digest: text.Digest([]byte("on disk")), Encoding: text.Encoding{
				Charset: charset.UTF16LE, BOM: true,
			},
		},
	})

	rig.Must(t, os.Remove(filepath.Join(store.ConfigDir(), "trusted.json"))) // which spares a start of Roslyn
	c := openWith(t, cockpit.Options{Path: dir, GUI: true})
	rig.Eventually(t, "the last session", func() bool { return c.Documents.Restored.Get() != nil })
	unsaved, _ := c.Documents.Lookup("/gone/notes.txt")
	reads(t, "unsaved text", unsaved.Text.String(), "1st é\n2nd\n3rd\n")
	rig.Write(t, c.Abs("App/Greeting.txt"), "\xcf\xf0\xe8\xe2\xe5\xf2")
	greeting, err := c.Documents.Read("App/Greeting.txt")
	rig.Must(t, err)
	reads(t, "a file with a chosen encoding", greeting.Text.String(), "Привет")
	program := c.Abs("App/Program.cs")
	reads(t, "editors", *c.Documents.Restored.Get(), documents.Layout{Active: 1, Panes: []documents.PaneLayout{
		{Tabs: []documents.TabLayout{{File: program, Line: 3, Column: 5, Top: 2}}},
		{
			Active: 1, Tabs: []documents.TabLayout{
				{File: program, Line: 1, Column: 1, Top: 1}, {File: c.Abs("Second.slnx"), Line: 1, Column: 4, Top: 1},
			},
		},
	}})
	reads(t, "efb", c.EFB.Layout.Get(), efb.Layout{
		Open: map[string]bool{"App": true, "Tool": false}, Slots: map[string]layout.Slot{"App": {Row: 2, X: 120.5}},
	})
	recent, err := c.Documents.RecentWorkspaces()
	rig.Must(t, err)
	reads(t, "recent-workspaces", recent, []string{c.Abs("App")})
}

func TestStoredLookOfTheEditor(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	c := open(t, rig.Samples(t, "2", store.ConfigDir()))
	reads(t, "variant", c.Analysis.Variant.Get(), roslyn.Variant{Framework: "net8.0", Configuration: "Release"})
	c = openWith(t, cockpit.Options{Path: samples(t), GUI: true})
	reads(t, "the editor's look", c.Preferences.Editor.Get(), preferences.EditorLook{WordWrap: true})
}
